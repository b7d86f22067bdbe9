"""Moltergo."""
