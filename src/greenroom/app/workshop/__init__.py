"""Tuning a voice: takes, comparisons, a private chat, and the editing of a character's file."""
