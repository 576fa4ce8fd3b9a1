"""The way in: the offer on the first screen, and opening a teacher's file."""
