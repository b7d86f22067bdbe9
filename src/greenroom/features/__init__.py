"""The parts of a character, a folder each."""
