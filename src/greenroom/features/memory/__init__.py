"""What a character remembers, and what a step is reminded of."""
