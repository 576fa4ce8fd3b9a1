"""Tasks, and where they come from: the store, files and generators."""
