"""News, stories and private talk within the cast."""
