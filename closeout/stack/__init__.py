"""The real servers and our own processes: getting them, starting them, and leaving nothing behind."""
