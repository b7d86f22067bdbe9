"""A level or a badge that the character has just gained or lost, kept for its next prompts."""

from greenroom.core.clock import MINUTE
from greenroom.store.database import Tx
from greenroom.store.values import load_value, save_value

_KEY = "news"
# Long enough to reach the next session, since most XP arrives between sessions.
_FRESH_FOR = 45 * MINUTE


def announce(tx: Tx, character_id: str, text: str, now: float) -> None:
    save_value(tx, character_id, _KEY, [text, now])


def fresh_news(tx: Tx, character_id: str, now: float) -> str | None:
    text, at = load_value(tx, character_id, _KEY) or (None, now)
    return str(text) if text and now - at < _FRESH_FOR else None
