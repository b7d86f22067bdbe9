"""Puts a character on Perch, an invented network of short posts."""
