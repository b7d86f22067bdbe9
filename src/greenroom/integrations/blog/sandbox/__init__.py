"""Stand-ins for a blog and for its painters."""
