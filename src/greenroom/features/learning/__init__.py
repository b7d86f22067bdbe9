"""What a character learns from its results and from its owner. Nothing here applies itself."""
