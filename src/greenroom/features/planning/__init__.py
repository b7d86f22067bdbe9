"""Aims, to-dos, pins and lessons."""
