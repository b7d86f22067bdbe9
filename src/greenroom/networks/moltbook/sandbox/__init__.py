"""A local Moltbook that enforces the real one's rules, with residents and faults on demand."""
