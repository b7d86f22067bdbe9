"""Keeps hostile text from the model."""
