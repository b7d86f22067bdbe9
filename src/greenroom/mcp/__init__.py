"""Serves a home to the owner's assistant, over the Model Context Protocol."""
