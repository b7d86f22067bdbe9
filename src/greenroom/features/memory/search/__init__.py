"""Finding memories. It needs NumPy, so the loop imports it on first use."""
