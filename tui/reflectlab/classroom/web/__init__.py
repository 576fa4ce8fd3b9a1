"""The web server of a class, and its pages."""
