"""Look-ups through the owner's MCP servers."""
