"""Seats: a process for each learner, which runs the real app in a data folder of its own."""
