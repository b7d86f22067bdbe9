"""Notices when a character keeps opening its texts with the same words."""

from sqlalchemy import bindparam, select

from greenroom.character.actor import Actor
from greenroom.core.action import QUEUED, SENT
from greenroom.core.labels import PUBLIC
from greenroom.core.patterns import lazy_pattern
from greenroom.core.text import words
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions

_WORDS = 4
_MOST_USES = 2
_LATEST = 25
"""More than 20, since a waiting draft that is rejected brings the texts round it closer together."""
# An addressee is no part of an opening. Two Chinese or Japanese characters stand for a word.
_WORD = lazy_pattern(r"@\w+|([\u3041-\u30ff\u3400-\u9fff]{1,2}|\w+(?:['’]\w+)?)")
_TEXTS = (
    select(actions.c.arguments)
    .where(actions.c.character == bindparam("character"), actions.c.tool.in_(bindparam("tools", expanding=True)))
    # As a sum, so that the database walks the character's latest actions and not all that were ever published.
    .where((actions.c.state + "").in_((*SENT, *QUEUED)), actions.c.audience == PUBLIC)
    .order_by(actions.c.id.desc())
    .limit(_LATEST)
)


def _opening(text: str) -> list[str]:
    return [*filter(None, _WORD.findall(text[:200]))][:_WORDS]


def worn_opening(tx: Tx, actor: Actor, text: str) -> str | None:
    if len(opening := _opening(text)) < _WORDS:
        return None
    tools = [name for name, tool in actor.tools.items() if tool.text and tool.role]
    latest = tx.scalars(_TEXTS, {"character": actor.id, "tools": tools})
    earlier = [words(" ".join(_opening(str(arguments.get("content", ""))))) for arguments in latest]
    if earlier.count(words(" ".join(opening))) < _MOST_USES:
        return None
    return f"it opens as your latest texts did (“{' '.join(opening)}”): begin another way"
