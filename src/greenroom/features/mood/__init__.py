"""How a character feels."""
