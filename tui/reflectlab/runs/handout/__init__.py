"""A teacher's tasks, prompts, lessons and recordings, as one file."""
