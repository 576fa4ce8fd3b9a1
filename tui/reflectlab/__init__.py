"""Watch a model answer, a critic review it, and a deterministic check grade both."""

__version__ = "0.1.0"
