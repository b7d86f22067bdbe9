"""Compares two wordings of a memory, and picks the line of one that is shown."""

import hashlib
import re
import struct
from collections.abc import Sequence
from functools import lru_cache

from greenroom.core.keywords import terms
from greenroom.core.sentences import sentences
from greenroom.core.text import one_line, words

_FILLER = frozenset("a an the really very just quite so also too actually truly please".split())
_NEGATIONS = frozenset(
    """no not never nor none nobody nothing neither cannot without t hardly unless
    nunca não pas jamais nicht kein keine nie non niet не 不 没 沒 未 안 못""".split()
)
_NEAR = 0.8
_SPEAKER = re.compile(r"(?:.{0,60}?[\s\])])??@?([^\W\d][\w.@-]{0,60})(?: \([^)]{0,60}\))?(?::| said,) ")
_WHEN = re.compile(
    r"""\b(?:yesterday|today|tonight|tomorrow|ago|last|next|recently|lately|just|since|weekend|week|month|year
    |(?:mon|tues|wednes|thurs|fri|satur|sun)day)s?\b""",
    re.IGNORECASE | re.VERBOSE,
)


def packed(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def unpacked(stored: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(stored) // 4}I", stored)


@lru_cache(maxsize=64)  # a step compares its subject with each memory that comes up, and some come up twice
def term_set(text: str) -> frozenset[int]:
    return frozenset(terms(text))


def gist(text: str) -> list[str]:
    """What is left without case, punctuation and filler. Order counts: who did what to whom."""
    return [word for word in words(text) if word not in _FILLER] or [text]


def fingerprint(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(" ".join(gist(text)).encode(), digest_size=8).digest(), signed=True)


def negations(said: Sequence[str]) -> int:
    return sum(word in _NEGATIONS for word in said)


def covers(fuller: str, shorter: str) -> bool:
    """Whether one text says all that another does and little more, so that it can stand for both."""
    long, short = gist(fuller), gist(shorter)
    if len(short) < _NEAR * len(long) or negations(long) != negations(short):
        return False
    rest = iter(long)
    return all(word in rest for word in short)


def speaker(text: str) -> str:
    """The name in a turn such as `Ada: hello`, which a date may precede."""
    found = _SPEAKER.match(text)
    return found[1] if found else ""


def tells_when(text: str) -> bool:
    return bool(_WHEN.search(text))


def asks(text: str) -> bool:
    return any(mark in text for mark in "?？؟")


def asks_when(text: str) -> bool:
    return text.lstrip()[:9].casefold().startswith(("when ", "how long "))


def firsthand(text: str) -> float:
    """From 0 to 1: how far a text is about its writer, and not a courtesy to its reader."""
    said = words(text[:2000])
    own, theirs = (sum(word in person for word in said) for person in (("i", "me", "my", "we", "our"), ("you", "your")))
    return (own + 0.5) / (own + theirs + 1)


def excerpt(text: str, about: str, length: int) -> str:
    """One line of a long text, from the sentence that has most to do with another text."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    wanted, parts = term_set(about), sentences(text)
    start = max(range(len(parts)), key=lambda at: len(wanted.intersection(terms(parts[at]))))
    return one_line(" ".join(parts[start:]), length)
