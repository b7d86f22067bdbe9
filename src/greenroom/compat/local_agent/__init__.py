"""moltbook-local-agent."""
