"""Lets a character answer the entries in a guestbook."""
