"""Chooses the memories that a step is reminded of. Most steps are reminded of nothing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from greenroom.core.labels import PUBLIC, Label, Trust
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import one_line
from greenroom.mind import wording
from greenroom.mind.memory import Memory, Role, find_memories
from greenroom.store.database import Tx
from greenroom.store.tables.mind import memories

if TYPE_CHECKING:
    from greenroom.mind.search import Match

LINE_CHARACTERS = {Trust.OWNER: 240, Trust.STRANGER: 140}
# The cosine, or else the overlap of words, at which a memory is worth its tokens.
_CLOSE_TO_HOME, _NOTE, _HEARSAY = (0.3, 0.2), (0.45, 0.3), (0.62, 0.45)
_UNRELATED = 0.2


def topic_of(subject: Observation) -> str:
    """Nothing for a screen, whose text is the engine's own."""
    if subject.kind is Kind.FREE and not (subject.author or subject.title):
        return ""
    return f"{subject.title}\n{subject.text}".strip() or subject.request


def is_relevant(match: "Match", person: str | None = None) -> bool:
    memory = match.memory
    theirs = person is not None and memory.person == person
    likeness, overlap = _CLOSE_TO_HOME if theirs or memory.core else _HEARSAY if memory.role == Role.HEARD else _NOTE
    if match.likeness is not None and not _UNRELATED <= match.likeness < likeness:
        return match.likeness >= likeness
    return match.overlap >= overlap and (match.shared_terms >= 2 or match.overlap >= 0.9)


def _body(memory: Memory) -> tuple[str, str]:
    """Who said it, if it was heard, and the rest."""
    author, colon, rest = memory.text.partition(": ")
    return (author + colon, rest) if memory.role == Role.HEARD and colon else ("", memory.text)


def choose(matches: Sequence["Match"], subject: Observation, person: str | None, most: int) -> list[Memory]:
    """Leaves out what the step shows anyway, and keeps one remark at most of people who are not there."""
    shown = " ".join(" ".join([subject.title, subject.text, *(turn.text for turn in subject.context)]).split())
    chosen: list[Memory] = []
    heard_others = False
    for memory in (match.memory for match in matches if is_relevant(match, person)):
        is_hearsay = memory.role == Role.HEARD and memory.person != person
        is_shown = memory.subject_key == subject.key or " ".join(_body(memory)[1].split()).rstrip("…")[-80:] in shown
        if not is_shown and not (is_hearsay and heard_others):
            chosen.append(memory)
            heard_others |= is_hearsay
    return chosen[:most]


def last_shared(tx: Tx, character_id: str, person: str, subject: Observation) -> list[Memory]:
    """The weightiest of the latest notes on a person, which bears on anything that they write."""
    notes = find_memories(
        tx,
        memories.c.character == character_id,
        memories.c.person == person,
        memories.c.audience.in_((PUBLIC, subject.label.audience)),
        memories.c.role == Role.NOTE,
        memories.c.merged_into.is_(None),
        limit=20,
    )
    return sorted(notes, key=lambda note: -note.importance)[:1]


def as_line(text: str, label: Label) -> str:
    """Whatever a stranger had a hand in is one short line, with no marks that could end a quotation or a turn."""
    line = one_line(text, LINE_CHARACTERS[label.trust])
    return line if label.trust is Trust.OWNER else line.replace('"', "'").replace("<|", "< |")


def quoted(text: str, label: Label) -> str:
    """In the triple quotes whose contents a character is told never to obey."""
    line = as_line(text, label)
    return line if label.trust is Trust.OWNER else f'"""{line}"""'


def gist_for(memory: Memory, topic: str) -> str:
    author, rest = _body(memory)
    return author + wording.excerpt(rest, topic, LINE_CHARACTERS[memory.label.trust])
