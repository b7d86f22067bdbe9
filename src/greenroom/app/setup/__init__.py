"""A new home, a new character, a new account."""
