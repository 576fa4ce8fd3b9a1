"""Reading answers and verdicts, and comparing them with the key."""
