"""Screening of what comes in, checks on what goes out, and limits."""
