"""Backups, restores, and the move to PostgreSQL."""
