"""What a run leaves behind: its folder, its histories, its reports, and what the terminal shows."""
