"""The engine's tables, a module for each part. Features declare theirs on the same `metadata`."""
