"""The owner's rules for a character's texts."""
