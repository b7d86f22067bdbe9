"""Scheduled drafts: the time that the owner means, and what is coming."""

from datetime import tzinfo
from zoneinfo import ZoneInfo

from greenroom.core.action import QUEUED, Action
from greenroom.loop.runtime import Runtime
from greenroom.store.actions import by_character, find_actions
from greenroom.store.database import Tx, one_of
from greenroom.store.tables.outbox import actions


def zone_of(runtime: Runtime, character_id: str) -> tzinfo | None:
    """The character's own, if its file names one. None is this machine's, which is likelier meant than UTC."""
    posting = actor.character.settings.posting if (actor := runtime.cast.get(character_id)) else None
    return ZoneInfo(posting.time_zone) if posting and "time_zone" in posting.model_fields_set else None


def scheduled(tx: Tx, character_id: str | None = None) -> list[Action]:
    """The drafts that have a time, soonest first. One that was revised since waits for approval again."""
    timed = actions.c.send_at.is_not(None) | actions.c.decision.is_not(None)
    found = find_actions(tx, one_of(actions.c.state, QUEUED), timed, by_character(character_id), oldest_first=True)
    return sorted(filter(planned_time, found), key=lambda action: planned_time(action) or 0)


def planned_time(action: Action) -> float | None:
    """A first time counts while it can still be undone. A move does not, so that the draft stays beside its Undo."""
    return action.send_at or (action.decision.send_at if action.decision else None)
