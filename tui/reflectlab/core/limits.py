"""The most that a run may ask for, on the command line or in the app."""

MOST = {"rounds": 100, "repeat": 1000, "concurrency": 1000}
