"""A module for each group of commands. Each has a Typer `app`, which the main one takes in."""
