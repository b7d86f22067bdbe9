"""What the owner wants a character to know."""
