"""Strict mode for a small model, which answers from whatever it is shown. Code judges first whether it should."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from greenroom.core.keywords import telling_words
from greenroom.core.observation import Observation
from greenroom.core.text import words
from greenroom.core.tool import Example

if TYPE_CHECKING:
    from greenroom.features.notes.search import Hit

_CLOSE, _SURE = 0.6, 0.8
_WORDS, _ASSUMED_COSINE, _BEST_HITS = 0.4, 0.48, 5
_NAME = re.compile(r"\b[a-z]+ (?=([A-Z]\w+))")
_REQUEST = (
    "Answer their question in one or two sentences, from the note above that fits it best. "
    "Copy the command, setting or number exactly as that note gives it."
)
_WAY_OUT = "If no note is about the very thing that they ask, say so instead."
_SAMPLE = """Your notes, oven.md › Lamp:
The lamp takes a 25 W bulb.
Your notes, oven.md › Timer:
`beepFor` sets how long the alarm sounds. Default: `30` seconds.

\"""
Reply:
{}
\"""
Answer from your notes."""
_ANSWER = Example(
    _SAMPLE.format("Can I make it stop ringing sooner?"),
    {"content": "Yes, lower `beepFor`, which is 30 seconds by default.", "upvote": False},
)
_ADMISSION = Example(
    _SAMPLE.format("How many watts does the grill use?"),
    {"content": "Sorry, the grill is not covered in my notes.", "upvote": False},
)


def _closeness(hits: Sequence["Hit"]) -> float:
    return max(
        ((_ASSUMED_COSINE if hit.cosine is None else hit.cosine) + _WORDS * hit.overlap for hit in hits[:_BEST_HITS]),
        default=0,
    )


def _names_in(question: str) -> set[str]:
    """Its capitalised words, if it is in English: German capitalises every noun."""
    is_english = len(telling_words(question)) < 0.8 * len(words(question))
    return set(telling_words(" ".join(_NAME.findall(question)))) if is_english else set()


def seems_covered(hits: Sequence["Hit"], question: str, known: str) -> bool:
    """Whether the passages are close to a question. Short of very close, what is `known` must have all its names."""
    closeness = _closeness(hits)
    return closeness >= _SURE or (closeness >= _CLOSE and _names_in(question) <= set(words(known)))


def guided(subject: Observation, hits: Sequence["Hit"], *, keeps_request: bool) -> Observation:
    """With an example of an answer from notes. A way out is offered only where there is doubt."""
    is_sure = _closeness(hits) >= _SURE
    request = _REQUEST if is_sure else f"{_REQUEST} {_WAY_OUT}"
    return subject.but(
        request=subject.request if keeps_request else request, examples=(_ANSWER,) if is_sure else (_ADMISSION, _ANSWER)
    )
