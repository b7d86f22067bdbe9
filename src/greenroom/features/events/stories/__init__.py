"""Storylines that a cast shares, and the story so far."""
