"""Mastodon, and the other servers that have its API."""
