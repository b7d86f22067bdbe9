"""What the owner is shown. Nothing here writes."""
