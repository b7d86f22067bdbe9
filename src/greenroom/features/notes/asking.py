"""Tells what a subject asks, wherever in a long post or a thread the question stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from greenroom.core.keywords import terms
from greenroom.core.observation import Kind, Observation
from greenroom.core.saved import PostRefs
from greenroom.core.sentences import sentences
from greenroom.core.text import clip, one_line

_ASKS = re.compile(
    r"""[?？؟]\W{0,4}\Z | ^¿
    | ^\W{0,4}(?:(?:hi|hey|hello|so|and|but|also|ok|anyway|please|pls|just)\W{1,3}){0,2}
      (?:how|what|where|which|why|(?:can|could|does|do|is|are|should)\ (?:i|it|you|we|there|any\w*)
        |show|tell|give|send|list|explain|help|paste|print|point\ me)\b
    | \b(?:wonder\w*|(?:like|need|want)\ to\ know|my\ question|figure\ out|work\ out|how\ (?:to|do\ i|can\ i)
        |(?:doesn't|does\ not|won't)\ (?:work|start))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_HANDLES = re.compile(r"(?<![\w`])@[\w.-]{1,60}+(?:@[\w.-]{1,60}+)?(?!/)")
_SMALL_TALK = frozenset(
    terms("hi hey hello thanks thank anyone anybody know idea ideas help question quick ok way thoughts advice tips")
)
_SHORT, _LONGEST_QUERY = 240, 400
_MOST_QUESTIONS, _FEW_TERMS = 3, 2


@dataclass(frozen=True)
class Query:
    text: str
    weight: float = 1.0
    is_addressed: bool = False
    """It is put to the character, so a faint match is better than none."""


def _telling(text: str) -> int:
    return len(set(terms(text)) - _SMALL_TALK)


def _cleaned(*texts: str) -> str:
    return _HANDLES.sub("", "\n".join(filter(None, texts))).strip()


def _questions(text: str) -> list[str]:
    """Its last few, each with the sentence before if it says little by itself, as in `How do I fix that?`."""
    parts = sentences(re.sub(r"(?<=[\w,])\n(?=[a-z])", " ", text))  # a mail's lines are wrapped
    asking = [at for at, part in enumerate(parts) if _ASKS.search(part[-_LONGEST_QUERY:])][-_MOST_QUESTIONS:]
    spans = (parts[max(at - 1, 0) if _telling(parts[at]) <= _FEW_TERMS else at : at + 1] for at in asking)
    return [" ".join(span)[-_LONGEST_QUERY:] for span in spans]


def _of_text(text: str) -> Iterator[Query]:
    questions = _questions(text)
    if len(text) <= _SHORT:
        yield Query(text)
        yield from (Query(each, 0.9) for each in questions if len(each) < 0.6 * len(text) and _telling(each) > 1)
        return
    yield from map(Query, reversed(questions))
    yield Query(text[:_LONGEST_QUERY], 0.75 if questions else 1)
    yield from [] if questions or len(text) <= _LONGEST_QUERY else [Query(text[-_SHORT:], 0.9)]


def _earlier(subject: Observation) -> list[str]:
    """What was last asked further up the thread, or else how it began."""
    texts = [_cleaned(turn.text) for turn in subject.context if turn.author != "you"]
    asked = [each for text in reversed(texts) for each in reversed(_questions(text)) if _telling(each)]
    return asked[:2] or [text[:_SHORT] for text in texts[:1]]


def queries_for(subject: Observation) -> Sequence[Query]:
    own = PostRefs.of(subject).topic or _cleaned(subject.title, subject.text) or subject.request
    queries, earlier = [*_of_text(own)] if _telling(own) else [], _earlier(subject)
    leans_on_thread = _telling(own) <= _FEW_TERMS + 1 or not _questions(own)
    for place, text in enumerate(earlier):
        weight = (1 if leans_on_thread else 0.7) * 0.9**place
        queries.append(Query(f"{text} {own}" if len(own) <= _SHORT and not place else text, weight))
        queries += [Query(text, 0.9 * weight)] if leans_on_thread and not place else []
    weights = {query.text: query.weight for query in reversed(queries) if query.text.strip()}
    return [Query(text, weight, subject.kind is Kind.REPLY) for text, weight in reversed(weights.items())]


def question_in(subject: Observation) -> str | None:
    """What it asks, in the asker's words. None for thanks, remarks and the like."""
    own = _cleaned(subject.title, subject.text)
    if not (questions := _questions(own)):
        return None
    asked = own if len(own) <= _SHORT else " ".join(questions)
    earlier = _earlier(subject)[:1] if _telling(asked) < _FEW_TERMS else []
    return one_line(" ".join((*(clip(each, _SHORT) for each in earlier), asked)), _LONGEST_QUERY)
