"""A local X that enforces the real one's rules."""
