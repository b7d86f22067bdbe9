"""Finds the actions that came of some sources, and takes their text out."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import delete, select, update

from greenroom.core.action import HELD, SENT, STAGED, Action, uncited
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import map_strings
from greenroom.gate import duplicates
from greenroom.loop.erasure.eraser import ERASED, Eraser
from greenroom.loop.inbox import Status
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx, change_row
from greenroom.store.derivations import batches, children, ids_among, trace_source
from greenroom.store.tables.loop import observations
from greenroom.store.tables.outbox import actions, activity


def actions_by(tx: Tx, column: str, values: Collection[Any]) -> list[Action]:
    return [action for batch in batches(values) for action in find_actions(tx, actions.c[column].in_(batch))]


def actions_from(tx: Tx, sources: Collection[str]) -> dict[int, Action]:
    found = actions_by(tx, "trace_id", ids_among(sources, trace_source)) + actions_by(tx, "subject_key", sources)
    return {action.id: action for action in found}


def asks_for_change(erasers: Sequence[Eraser], action: Action) -> bool:
    return any(action.tool in eraser.changes for eraser in erasers)


def blank(tx: Tx, erasers: Sequence[Eraser], action: Action) -> None:
    """Takes out what the model wrote. What has been published is on record as it went out."""
    change: dict[str, Any] = {"summary": "", "original": None, "takes": []}
    if action.state not in SENT or asks_for_change(erasers, action):
        duplicates.unindex(tx, action.id, action.arguments)
        change["arguments"] = map_strings(action.arguments, lambda text: ERASED)
        change["progress"] = {key: value for key, value in action.progress.items() if key != STAGED}
    if action.result:
        change |= {"reason": ERASED, "result": {"summary": ERASED, "earns": action.result.earns}}
        tx.execute(update(activity).where(activity.c.action_id == action.id), {"message": ERASED})
    for eraser in erasers:
        eraser.blank(tx, action)
    change_row(tx, actions, {"id": action.id}, change)


def strike_findings(tx: Tx, action: Action) -> None:
    """Takes out the reviewer's own words, which may cite anything that the writer was shown."""
    held = select(activity.c.id, activity.c.message).where(activity.c.action_id == action.id)
    for entry_id, message in tx.execute(held.where(activity.c.message.startswith(HELD))).all():
        bare = uncited(message)
        change_row(tx, activity, {"id": entry_id}, {"message": bare})
        tx.execute(update(actions).where(actions.c.id == action.id, actions.c.reason == message), {"reason": bare})


def drop_waiting_subjects(tx: Tx, character_id: str, sources: set[str]) -> None:
    """Drops a tool's result or a castmate's line that was drawn from the sources and is yet to be shown."""
    unshown = (observations.c.status == Status.OPEN, observations.c.kind.in_((Kind.FREE, Kind.TASK)))
    mine = observations.c.character == character_id
    for key, body in tx.execute(select(observations.c.key, observations.c.body).where(mine, *unshown)).all():
        if not sources.isdisjoint(Observation.model_validate(body).label.sources):
            tx.execute(delete(observations).where(mine, observations.c.key == key))


def first_unrecorded(tx: Tx, met: Mapping[str, float]) -> float | None:
    """When the first subject came in whose model calls left no derivation."""
    return min((at for key, at in met.items() if not ids_among(children(tx, [key]), trace_source)), default=None)
