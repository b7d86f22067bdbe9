"""How a character stands with each person."""
