"""Checks a home without changing it, or writing to any service."""
