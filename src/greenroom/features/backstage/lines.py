"""Stores, reads and erases what was said backstage."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Column, Double, Integer, Table, Text, delete, or_, select

from greenroom.core.action import Action
from greenroom.features.backstage.talk import BACKSTAGE, SAY
from greenroom.loop.erasure.eraser import Eraser
from greenroom.store.database import Tx
from greenroom.store.tables.base import id_column, label_columns, metadata

backstage_lines = Table(
    "backstage_lines",
    metadata,
    id_column(),
    Column("conversation", Text, nullable=False),
    Column("turn", Integer, nullable=False),
    Column("at", Double, nullable=False),
    Column("speaker", Text, nullable=False, index=True),
    Column("listener", Text, nullable=False, index=True),
    Column("text", Text, nullable=False),
    Column("feeling", Text, nullable=False),
    *label_columns(),
)


@dataclass(frozen=True)
class SpokenLine:
    conversation: str
    turn: int
    at: float
    speaker: str
    listener: str
    text: str
    feeling: str
    """How the speaker now feels towards the listener: `warmer`, `same` or `cooler`."""


def read_backstage(tx: Tx, character_ids: Sequence[str] = (), limit: int = 50) -> list[SpokenLine]:
    """The newest lines of conversations that all these characters were in, oldest first."""
    lines = backstage_lines.c
    query = select(*(lines[name] for name in SpokenLine.__annotations__)).order_by(lines.id.desc()).limit(limit)
    present = [or_(lines.speaker == name, lines.listener == name) for name in character_ids]
    return [SpokenLine(*row) for row in tx.execute(query.where(*present))][::-1]


class BackstageEraser(Eraser):
    places = (BACKSTAGE,)

    def listeners(self, tx: Tx, characters: Collection[str]) -> Iterable[str]:
        return tx.scalars(
            select(backstage_lines.c.listener).where(backstage_lines.c.speaker.in_(characters)).distinct()
        )

    def blank(self, tx: Tx, action: Action) -> None:
        if action.tool == SAY.name:
            line = (backstage_lines.c.speaker == action.character, backstage_lines.c.text == action.content)
            tx.execute(delete(backstage_lines).where(*line))
