"""Deciding, once for a whole file, which column holds what."""
