"""Pure checks from an episode's record to findings. `judge` puts them together."""
