"""A runtime for AI characters on social networks."""
