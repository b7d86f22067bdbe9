"""Holds a character's writes in its quiet hours, and lets what has piled up go one at a time afterwards."""

from zlib import crc32

from greenroom.character.actor import Actor
from greenroom.character.quiet_hours import last_quiet, quiet_until
from greenroom.core.action import Action
from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.saved import Saved
from greenroom.outbox.journal import Journal
from greenroom.store.database import Tx
from greenroom.store.leases import Wake
from greenroom.store.values import load, save

_TEXT_GAP, _GESTURE_GAP = 4 * MINUTE, MINUTE
"""The least. Each gap is up to twice as long."""
_TIME_TO_LEAVE = 4 * HOUR
_NEXT_RELEASE = Saved[float]("next release after quiet hours", float, 0.0)


def _is_bound(actor: Actor, action: Action) -> bool:
    """What the owner timed is exempt, as is a deletion, and a thread that has begun is finished."""
    is_exempt = action.send_at or action.progress or action.deletes
    return bool(actor.character.settings.quiet_hours) and actor.channel_for[action.tool].external and not is_exempt


def _piled_up(actor: Actor, action: Action, now: float) -> bool:
    settings = actor.character.settings
    ended = last_quiet(settings.quiet_hours, settings.posting.local(now))
    return bool(ended and action.updated_at < ended.timestamp())


def quiet_wait(tx: Tx, actor: Actor, action: Action, now: float) -> Wake | None:
    if not _is_bound(actor, action):
        return None
    settings = actor.character.settings
    if until := quiet_until(settings.quiet_hours, settings.posting.local(now)):
        return Wake(until.timestamp(), f"quiet hours, until {until:%H:%M %Z}")
    if _piled_up(actor, action, now) and (turn := load(tx, action.account or "", _NEXT_RELEASE)) > now:
        return Wake(turn, "what piled up in quiet hours leaves one at a time")
    return None


def outlast_quiet(tx: Tx, journal: Journal, actor: Actor, action: Action) -> None:
    """An approved draft must not expire because of the hour."""
    settings = actor.character.settings
    until = _is_bound(actor, action) and quiet_until(settings.quiet_hours, settings.posting.local(journal.clock.now()))
    if until and (action.expires_at or 0) < (late_enough := until.timestamp() + _TIME_TO_LEAVE):
        journal.amend(tx, action, expires_at=late_enough)


def note_release(tx: Tx, actor: Actor, action: Action, now: float) -> None:
    if _is_bound(actor, action) and _piled_up(actor, action, now):
        gap = _TEXT_GAP if action.content else _GESTURE_GAP
        save(tx, action.account or "", _NEXT_RELEASE, now + gap * (1 + crc32(action.subject.key.encode()) / 2**32))
