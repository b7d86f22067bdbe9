"""Character Cards."""
