"""A model that runs on this computer, in a child process."""
