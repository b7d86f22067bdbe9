"""How often a source is read: at its full pace while people may be answering, and less as the silence grows."""

from greenroom.core.clock import MINUTE
from greenroom.core.observation import Source
from greenroom.core.saved import Saved
from greenroom.store.database import Tx
from greenroom.store.values import load, save

LIVE_SECONDS = 20 * MINUTE
"""In recorded threads, three in five replies to a comment come within about this time."""
_STIRRED_AT = Saved("stirred at", float, 0.0)


def stir(tx: Tx, account: str, now: float) -> None:
    """Notes that the account has spoken, or been spoken to."""
    save(tx, account, _STIRRED_AT, now)


def next_wait(tx: Tx, account: str, source: Source, now: float, *, has_news: bool) -> float | None:
    """For a source that slows down, and has just been read."""
    if not (source.every and source.slowest):
        return None
    if has_news or not (stirred_at := load(tx, account, _STIRRED_AT)):
        stir(tx, account, stirred_at := now)
    silence = now - stirred_at
    return source.every if silence <= LIVE_SECONDS else max(min(silence / 2, source.slowest), source.every)
