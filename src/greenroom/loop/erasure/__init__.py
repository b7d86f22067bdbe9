"""Erases a deleted post or a forgotten person, with all that was drawn from their words."""
