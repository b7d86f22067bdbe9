"""Strict mode: what the model is told, and how its answer is held against the passages."""

import re
from collections.abc import Sequence

from greenroom.core.action import Draft
from greenroom.core.keywords import terms
from greenroom.core.look_ups import ANSWERED, looked_up_in
from greenroom.core.saved import PostRefs
from greenroom.core.text import one_line
from greenroom.features.notes.grounding import Sources
from greenroom.features.notes.quotes import quoted_in
from greenroom.gate.repair import own_content

UNCOVERED = "the notes do not cover it"
UNRELATED = "the notes have nothing on it"
RULE = (
    "State only what your notes or their text say, and copy commands, names, numbers and links exactly. "
    "If your notes do not answer a question, say that they do not cover it. Never guess."
)
NOTHING_FOUND = "Your notes have nothing on this."
_INVENTED = "it gives something that the notes do not"
_ADMISSION = re.compile(
    r"""\b(?:notes?|docs?|documents?|documentation|manual|guide)\b[^.!?\n]{0,40}
        (?:(?:n't|not|never)\ (?:\w+\ ){0,2}
           (?:cover|say|mention|answer|address|specif|list|describ|explain|giv|go\ into)
          |(?:n't|not)\ (?:have|include|contain)\ (?:anything|any\ (?:information|details?|mention))\b
          |(?:nothing|silent|no\ \w+)\ (?:on|about|of)\b)
    | (?:n't|not|nothing|no\ mention)\b[^.!?\n]{0,60}\b(?:in|by)\ (?:my|the|our)\ (?:notes|docs|documentation|manual)
    | \bi\ (?:don't|do\ not|can't|cannot|couldn't)\ (?:know|find|say|tell|answer|confirm|have\ (?:that|any|an\ answer))
    | (?:(?:n't|\bnot)\ something|\b(?:outside|beyond)(?:\ what)?)\ (?:my|the|our)\ (?:notes|docs|documentation|manual)
      (?:\ (?:cover|mention|say|address)|[.,;!])
    | \b(?:no\ mention\ of|i\ have\ no\ (?:information|details|answer))\b
    | \bi(?:'m|\ am)\ (?:not\ sure|unable\ to\ (?:find|confirm|answer))\b
    | (?:n't|\bnot)\ (?:covered|documented|mentioned)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def invention(draft: Draft, given: Sequence[str]) -> str | None:
    """Objects to a particular that is in neither the draft's passages nor what it answers, nor is `given`."""
    subject = draft.subject
    asked = (subject.title, subject.text, subject.url, PostRefs.of(subject).topic, *(t.text for t in subject.context))
    passages = (f"{source}\n{text}" for source, text in quoted_in(draft.background))
    found = (text.partition(ANSWERED)[2] for _, text in looked_up_in(draft.background))  # a query proves nothing
    sources = Sources([*passages, *found, *filter(None, asked), subject.author, *given])
    lacking = sources.lack(f"{draft.title}\n{own_content(draft)}")
    return lacking and f"{_INVENTED} ({one_line(lacking, 80)}): keep to them, or say that they do not cover it"


def is_invention(reason: str) -> bool:
    return reason.startswith(_INVENTED)


def drawn_from(draft: Draft) -> tuple[str, str] | None:
    """The passage to which an answer owes most. None if it owes them nothing, or says that they fall short."""
    if _ADMISSION.search(answer := own_content(draft).replace("’", "'")):
        return None
    said, asked = set(terms(answer)), set(terms(f"{draft.subject.title} {draft.subject.text}"))
    passages = quoted_in(draft.background)
    shared = [said.intersection(terms(" ".join(passage))) for passage in passages]
    # The asker's own words count for little, unless the answer has no others, as in "Yes, it runs on Windows."
    owed = [
        len(each - asked) + 0.25 * len(each & asked) * (len(said - asked) <= 2 or bool(each - asked)) for each in shared
    ]
    return passages[owed.index(max(owed))] if any(owed) else None
