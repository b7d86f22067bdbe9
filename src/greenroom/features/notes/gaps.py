"""The questions that a strict character's notes did not cover. Their words are kept only in the journal."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Column, Table, Text, delete, func, select

from greenroom.character.actor import Actor
from greenroom.core.action import Action
from greenroom.core.keywords import terms
from greenroom.core.observation import Record
from greenroom.features.notes.asking import question_in
from greenroom.loop.erasure.eraser import Eraser
from greenroom.loop.sources import person_source, sources_of
from greenroom.models.likeness import Likeness
from greenroom.store.actions import find_actions
from greenroom.store.database import Database, Tx, add_rows, is_row_id
from greenroom.store.derivations import batches
from greenroom.store.tables.base import Id, metadata
from greenroom.store.tables.outbox import actions

note_gaps = Table(
    "note_gaps",
    metadata,
    Column("character", Text, primary_key=True),
    Column("subject_key", Text, primary_key=True),
    Column("action_id", Id, nullable=False),
)
_G = note_gaps.c
_LATEST = 300
_ALIKE_COSINE, _ALIKE_WORDS = 0.6, 0.6


class Question(Record):
    action_id: int
    text: str
    author: str
    url: str | None
    asked_at: float


class Gap(Record):
    """Questions that ask much the same, the latest first."""

    id: int
    """That of the action on the earliest."""
    questions: tuple[Question, ...]


def note(tx: Tx, action: Action, is_gap: bool) -> None:
    """A second attempt at a subject replaces the verdict on the first."""
    tx.execute(delete(note_gaps).where(_G.character == action.character, _G.subject_key == action.subject.key))
    if is_gap:
        add_rows(
            tx, note_gaps, {"character": action.character, "subject_key": action.subject.key, "action_id": action.id}
        )


def count(tx: Tx, character_id: str) -> int:
    return tx.scalar(select(func.count()).where(_G.character == character_id)) or 0


def dismiss(tx: Tx, character_id: str, action_ids: Iterable[int]) -> None:
    for batch in batches(filter(is_row_id, action_ids)):
        tx.execute(delete(note_gaps).where(_G.character == character_id, _G.action_id.in_(batch)))


def _questions(tx: Tx, character_id: str) -> list[Question]:
    listed = actions.c.id.in_(select(_G.action_id).where(_G.character == character_id))
    return [
        Question(
            action_id=each.id, text=text, author=each.subject.author, url=each.subject.url, asked_at=each.created_at
        )
        for each in reversed(find_actions(tx, listed, limit=_LATEST))
        if (text := question_in(each.subject))
    ]


async def read_gaps(database: Database, likeness: Likeness, character_id: str) -> list[Gap]:
    """The most asked first. A question joins the first group whose opening question is like it."""
    questions = await database.read(lambda tx: _questions(tx, character_id))
    texts = [each.text for each in questions]
    cosines, words = await likeness.between(texts, texts), [set(terms(text)) for text in texts]

    def is_alike(a: int, b: int) -> bool:
        if cosines:
            return cosines[a][b] >= _ALIKE_COSINE
        return len(words[a] & words[b]) >= _ALIKE_WORDS * max(len(words[a]), len(words[b]), 1)

    groups: dict[int, list[Question]] = {}
    for at, question in enumerate(questions):
        groups.setdefault(next((first for first in groups if is_alike(first, at)), at), []).insert(0, question)
    ordered = sorted(groups.values(), key=lambda group: (-len(group), -group[0].action_id))
    return [Gap(id=group[-1].action_id, questions=tuple(group)) for group in ordered]


class GapsEraser(Eraser):
    def forget_post(self, tx: Tx, cast: Iterable[Actor], answers: Sequence[Action], blanked: Sequence[Action]) -> None:
        for action in answers:
            note(tx, action, False)

    def forget_person(self, tx: Tx, character_id: str, person: str, drawn: Sequence[Action]) -> bool:
        listed = find_actions(tx, actions.c.id.in_(select(_G.action_id).where(_G.character == character_id)))
        theirs = [each.id for each in listed if person_source(person) in sources_of(each.subject, context=True)]
        dismiss(tx, character_id, theirs)
        return bool(theirs)
