"""The command line. `main` imports the rest only when a command needs it, so that it starts quickly."""
