"""Moltbook's verification challenges: obfuscated word problems, with one attempt at each."""

from greenroom.networks.moltbook.challenge.answering import answer
from greenroom.networks.moltbook.challenge.solver import solve

__all__ = ["answer", "solve"]
