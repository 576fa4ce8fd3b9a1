"""The patterns, as plain async code that emits events."""
