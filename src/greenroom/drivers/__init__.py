"""Thin drivers that call `think` and `deliver` when they are due."""
