"""Streamed text as styled, wrapped rows, at a cost that follows the window and not the text."""
