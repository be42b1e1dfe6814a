"""What a run leaves behind: its folder, its histories, and what the terminal shows."""
