"""elizaOS."""
