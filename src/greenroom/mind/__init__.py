"""What a character remembers, intends and feels."""
