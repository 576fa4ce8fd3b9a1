"""What a run's results add up to, and how that is shown and exported."""
