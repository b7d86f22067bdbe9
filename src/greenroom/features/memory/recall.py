"""Chooses the memories that a step is reminded of. Most steps are reminded of nothing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import bindparam, select

from greenroom.core.clock import ago
from greenroom.core.keywords import terms
from greenroom.core.labels import PUBLIC, Fragment, Label, Trust
from greenroom.core.observation import Kind, Observation
from greenroom.core.saved import PostRefs
from greenroom.core.text import one_line
from greenroom.features.memory import wording
from greenroom.features.memory.memories import Memory, Role, to_memory
from greenroom.features.memory.tables import memories
from greenroom.features.seeding import CHARACTER_FILE
from greenroom.store.database import Tx

LINE_CHARACTERS = {Trust.OWNER: 240, Trust.STRANGER: 140}
# The cosine, or else the overlap of words, at which a memory is worth its tokens.
_CLOSE_TO_HOME, _NOTE, _HEARSAY = (0.35, 0.2), (0.45, 0.3), (0.65, 0.45)
_UNRELATED = 0.2
_NOTES_ON_PERSON = (
    select(memories)
    .where(memories.c.character == bindparam("character"), memories.c.person == bindparam("person"))
    .where((memories.c.audience == PUBLIC) | (memories.c.audience == bindparam("audience")))
    .where(memories.c.role == Role.NOTE, memories.c.merged_into.is_(None))
    .order_by(memories.c.id.desc())
    .limit(20)
)


@dataclass(frozen=True)
class Query:
    text: str
    audience: str
    """Only what this audience may read is found."""
    limit: int = 10
    person: str | None = None
    roles: Collection[Role] = tuple(Role)
    owners_only: bool = False
    after: Memory | None = None
    """Only what was stored since is found."""
    vector: bytes | None = None
    """Where the text is a memory's, its stored embedding."""


@dataclass(frozen=True)
class Match:
    memory: Memory
    score: float
    """Compares the matches of one query, and nothing else."""
    likeness: float | None
    """The cosine, where both have an embedding."""
    shared_terms: int
    overlap: float
    """The share, by rarity, of the shorter text's words that the other has too."""
    vector: bytes | None = None


@dataclass(frozen=True)
class Reminder:
    memory: Memory
    overtaken_by: Memory | None = None
    """One that is shown before it, and counts for more if they disagree."""

    def when(self, now: float) -> str:
        """Its age, and whatever else it takes to see which of two counts."""
        memory, later = self.memory, self.overtaken_by
        age = ago(now - memory.seen_at)
        if later and later.label.trust is not memory.label.trust:
            return f"{age}, unconfirmed"
        if later and age == ago(now - later.seen_at):
            return f"{age}, before that"
        # What the character's file tells of is older than the file.
        return f"noted {age}" if memory.origin == CHARACTER_FILE else age

    def lead(self, now: float) -> str:
        return f"You recall ({self.when(now)}):"

    def line(self, topic: str) -> str:
        return as_line(gist_for(self.memory, topic), self.memory.label)


def topic_of(subject: Observation) -> str:
    """The text that memories are sought for. Empty for a screen, whose text is the engine's own."""
    if subject.kind is Kind.FREE and not (subject.author or subject.title):
        return ""
    return f"{subject.title}\n{subject.text}".strip() or subject.request


def is_relevant(match: Match, person: str | None = None) -> bool:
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


def adds_something(memory: Memory, subject: Observation) -> bool:
    """It must not be in the step anyway. Of a long remark, the line that would be shown must itself be to the point."""
    topic, body = topic_of(subject), _body(memory)[1]
    shown = [topic, *(turn.text for turn in subject.context)]
    if memory.subject_key == subject.key or any(body in text for text in shown):
        return False
    if memory.role != Role.HEARD:
        return memory.origin != PostRefs.of(subject).retells
    own = wording.term_set(body)
    if any(len(own - wording.term_set(text)) <= len(own) / 10 for text in shown):
        return False
    if len(body) <= LINE_CHARACTERS[memory.label.trust]:
        return True
    return len(wording.term_set(topic).intersection(terms(gist_for(memory, topic)))) >= 2


def choose(matches: Sequence[Match], subject: Observation, person: str | None) -> list[Match]:
    """Keeps one remark at most of people who are not there."""
    chosen, has_hearsay = [], False
    for match in matches:
        is_hearsay = match.memory.role == Role.HEARD and match.memory.person != person
        if not (is_hearsay and has_hearsay) and is_relevant(match, person) and adds_something(match.memory, subject):
            chosen.append(match)
            has_hearsay |= is_hearsay
    return chosen


def last_shared(tx: Tx, character_id: str, person: str, subject: Observation) -> list[Memory]:
    """The weightiest of the latest notes on a person, which bears on anything that they write."""
    wanted = {"character": character_id, "person": person, "audience": subject.label.audience}
    notes = map(to_memory, tx.execute(_NOTES_ON_PERSON, wanted))
    return sorted(notes, key=lambda note: -note.importance)[:1]


def as_line(text: str, label: Label) -> str:
    """Cuts a text to one line of a prompt. Whatever a stranger had a hand in gets a shorter one."""
    return one_line(text, LINE_CHARACTERS[label.trust])


def as_fragments(reminders: Sequence[Reminder], topic: str, now: float, origin: str) -> list[Fragment]:
    """Where a prompt has no room for a correction, it gets neither that nor what it corrects."""
    fragments: dict[Memory | None, Fragment] = {}
    for place, each in enumerate(reminders):
        fragment = Fragment.led(each.lead(now), each.line(topic), each.memory.label, origin, 0.6 - place / 10)
        fragments[each.memory] = replace(fragment, only_with=fragments.get(each.overtaken_by))
    return [*fragments.values()]


def gist_for(memory: Memory, topic: str) -> str:
    author, rest = _body(memory)
    return author + wording.excerpt(rest, topic, LINE_CHARACTERS[memory.label.trust])
