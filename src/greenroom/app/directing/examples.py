"""Keeps a text that the owner has edited and approved as one of its character's examples."""

import asyncio

from sqlalchemy import func, select

from greenroom.app.opening import OpenHome
from greenroom.app.workshop.editing import CharacterFile
from greenroom.character.model import LONGEST_EXAMPLE
from greenroom.core.action import SENT, Action, State
from greenroom.core.clock import DAY
from greenroom.core.labels import PUBLIC
from greenroom.outbox.approval import NotPossibleNow
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions

_LOOKED_AT, _OFFERED = 300, 5


def latest_edits(tx: Tx, now: float, character_id: str | None) -> list[Action]:
    """The approved edits of the last day, newest first."""
    newest = tx.scalar(select(func.max(actions.c.id))) or 0
    edited = find_actions(tx, actions.c.id > newest - _LOOKED_AT, actions.c.original.is_not(None))
    recent = (each for each in edited if each.updated_at > now - DAY and character_id in (None, each.character))
    return [each for each in recent if not bar_to_keeping(each)][:_OFFERED]


def bar_to_keeping(action: Action) -> str | None:
    """An example is in later prompts as the owner's own words, so they must have had a hand in it."""
    is_approved = action.state in (State.APPROVED, *SENT)
    if not (action.content and action.original and is_approved) or action.state is State.DELETED:
        return "only a text that was edited and approved can be"
    if action.label.audience != PUBLIC:
        return "it is private"
    return "it is too long for one" if len(action.content) > LONGEST_EXAMPLE else None


async def keep_as_example(open_home: OpenHome, action: Action) -> bool:
    """False if the character has that example already."""
    if bar := bar_to_keeping(action):
        raise NotPossibleNow(f"action {action.id} is not kept as an example: {bar}.")
    text = action.content.removesuffix(action.subject.footer)
    return await asyncio.to_thread(CharacterFile.of(open_home, action.character).add_example, text)
