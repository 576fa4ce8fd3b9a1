"""Lessons: a guide that is docked in the real screens, and reads its facts from them."""
