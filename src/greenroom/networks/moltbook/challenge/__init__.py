"""Moltbook's verification challenges: obfuscated word problems, with one attempt at each."""
