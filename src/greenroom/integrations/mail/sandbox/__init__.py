"""A post office in memory, with people who write to the character."""
