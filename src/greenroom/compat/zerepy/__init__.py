"""ZerePy."""
