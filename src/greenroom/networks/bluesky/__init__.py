"""Bluesky: posts, threads and answers to those who address the character."""
