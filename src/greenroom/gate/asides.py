"""Finds asides: what a model says about its task to whoever runs it, before, after or in place of its text."""

import re
from itertools import pairwise, takewhile
from math import log
from typing import NamedTuple

from greenroom.core.patterns import lazy_pattern
from greenroom.core.sentences import sentence_ends
from greenroom.gate.addressee import judge
from greenroom.gate.markup import blanked

_LEANING = -3.0
"""Beside an aside, a sentence that scores above this is taken for more of it."""
_SURE = 1.0
"""What a sentence must score where its place does not speak against it too."""
_APART = -1.0
"""What is enough for doubt in a short paragraph at either end."""
_PLAIN = 0.6
"""What is enough to take off such a paragraph."""
_LENGTH_DISCOUNT = 0.7
_SHORT_PARAGRAPH = 2
_MOST_JUDGED = 12
"""Sentences at each end of a text."""
_FEW_WORDS = 3
_BARE_WORDS = 6
_COLON = lazy_pattern(r"(?::[*_]{0,2}\s|：)\s*+")
_RULE = lazy_pattern(r"\A-{3,9}\n|\n-{3,9}\Z")


class _Sentence(NamedTuple):
    start: int
    end: int
    prose: str
    score: float
    declines: bool

    @property
    def leans(self) -> bool:
        return self.score > _LEANING or not any(map(str.isalpha, self.prose))

    @property
    def frames(self) -> bool:
        return self.score > (0 if self.announces else _PLAIN) and not self.declines

    @property
    def announces(self) -> bool:
        return self.prose.rstrip("*_ \n").endswith((":", "："))

    @property
    def is_slight(self) -> bool:
        """Such as "Sure thing!", which says nothing either way."""
        return len(self.prose.split()) <= _FEW_WORDS and len(self.prose) < 20 and "“" not in self.prose


def _judged(text: str, name: str) -> list[_Sentence]:
    """Its sentences, without code and quotations. The classifier knows every character as Wren."""
    prose, own_name = blanked(text), re.compile(rf"\b{re.escape(name)}\b")
    spans = [*pairwise((0, *sentence_ends(prose), len(prose)))]
    del spans[_MOST_JUDGED:-_MOST_JUDGED]
    return [_Sentence(a, z, prose[a:z], *judge(own_name.sub("Wren", prose[a:z].strip()))) for a, z in spans]


def without_preamble(text: str, name: str) -> str:
    """A preamble ends in a colon or a line break."""
    colon, line = _COLON.search(blanked(text)), text.find("\n") + 1
    for end in sorted({min(colon.end(), line or len(text)) if colon else 0, line} - {0, len(text)}):
        lead = _judged(text[:end], name)
        is_aside = all(each.leans or each.is_slight for each in lead) and any(each.frames for each in lead)
        if is_aside and not any(each.declines and each.score > _SURE for each in lead):
            return _RULE.sub("", text[end:].strip())
    return text


def without_sign_off(text: str, name: str) -> str:
    said = _judged(text, name)
    tail = [*takewhile(lambda each: each.leans, reversed(said[1:]))][::-1]
    for place, first in enumerate(tail):
        opens_paragraph = text.endswith("\n\n", 0, first.start)
        paragraph = [each for each in tail[place:] if "\n" not in text[first.start : each.start]]
        is_aside = any(each.frames for each in paragraph) if opens_paragraph else first.frames and first.score > _SURE
        if is_aside and not first.announces:
            return _RULE.sub("", text[: first.start].strip())
    return text


def is_all_aside(text: str, name: str) -> bool:
    said = _judged(text, name)
    return any(each.score > 0 for each in said) and all(each.leans for each in said)


def _standing_apart(said: list[_Sentence]) -> list[_Sentence]:
    """The first and last paragraphs, where they are short and every sentence leans."""
    breaks = [place for place, each in enumerate(said, 1) if each.prose.endswith("\n\n")]
    ends = (said[: breaks[0]], said[breaks[-1] :]) if breaks else ()
    short = (end for end in ends if len(end) <= _SHORT_PARAGRAPH)
    return [each for end in short if all(each.leans or each.is_slight for each in end) for each in end]


def aside(text: str, name: str) -> str | None:
    """Objects to an aside that was not taken off. A bare "I can't" within an answer is the character's own."""
    said = _judged(text, name)
    # A long text has more chances to hold one sentence that merely sounds like an aside.
    apart, bar = _standing_apart(said), _SURE + _LENGTH_DISCOUNT * log(len(said) / 4)
    for each in said:
        is_bare = each.declines and each.prose.isascii() and len(each.prose.split()) <= _BARE_WORDS
        is_preamble = each is said[0] and each.announces and each.frames
        if is_preamble or (each.score > (_APART if each in apart else bar) and not is_bare):
            words = text[each.start : each.end].strip()[:80]
            return f"it talks about the task or its sources (“{words}”) instead of speaking to the reader"
    return None
