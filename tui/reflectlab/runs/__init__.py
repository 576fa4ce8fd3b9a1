"""Running tasks, and the log that each run leaves."""
