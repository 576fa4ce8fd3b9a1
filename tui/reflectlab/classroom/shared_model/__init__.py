"""The teacher's model, which serves every seat in turn."""
