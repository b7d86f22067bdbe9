"""Forgets a deleted post or a person, with all that was drawn from them."""
