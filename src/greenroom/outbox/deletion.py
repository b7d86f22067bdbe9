"""Deleting a published text is a write like any other: stored first, claimed, and tried until the service answers."""

from greenroom.character.actor import Actor
from greenroom.core.action import IN_FLIGHT, QUEUED, Action, Draft, State
from greenroom.core.observation import REQUESTED, Kind, Menu, Observation
from greenroom.core.saved import DeletionRefs
from greenroom.core.text import one_line
from greenroom.outbox.approval import HELD_ALREADY, NotPossibleNow
from greenroom.outbox.journal import Journal
from greenroom.outbox.moves import LEGAL_MOVES
from greenroom.store.actions import find_actions, get_action
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions

_OPEN = (*QUEUED, *IN_FLIGHT)


def means_of_deleting(journal: Journal, action: Action) -> tuple[Actor, Menu]:
    """Raises unless the action has left something on a service that can take it off again."""
    if action.state is State.DELETED:
        raise NotPossibleNow(f"action {action.id} has been deleted already.")
    if State.DELETED not in LEGAL_MOVES.get(action.state, ()) or not action.remote_id or action.reason == HELD_ALREADY:
        advice = " Reject it to keep it from going out." if action.state in QUEUED else ""
        raise NotPossibleNow(f"action {action.id} is {action.state}, and has no text that is known to be out.{advice}")
    if not (channel := journal.channel_of(action)):
        raise NotPossibleNow(f"no character {action.character} with the key to {action.account} is loaded.")
    if not (menu := channel.connection.deletion_of(action)):
        raise NotPossibleNow(f"Greenroom cannot delete what {action.tool} has sent. Do it at the service.")
    return journal.cast[action.character], menu


def _key(action_id: int) -> str:
    return f"{REQUESTED}delete:{action_id}"


def _deletions(tx: Tx, published: Action) -> list[Action]:
    return find_actions(tx, actions.c.subject_key == _key(published.id))


def open_deletion(tx: Tx, published: Action) -> Action | None:
    return next((each for each in _deletions(tx, published) if each.state in _OPEN), None)


def propose_deletion(tx: Tx, journal: Journal, action_id: int) -> Action:
    """The deletion, which waits for approval. Asking again gives the same one, unless that came to nothing."""
    published = get_action(tx, action_id)
    actor, menu = means_of_deleting(journal, published)
    tool, refs = actor.tools[menu.tools[0]], {**menu.refs, **DeletionRefs(deletes=action_id).refs}
    for earlier in _deletions(tx, published):
        if earlier.state in _OPEN:
            return earlier
        journal.amend(tx, earlier, once_key=None)
    subject = Observation(
        key=_key(action_id),
        kind=Kind.TASK,
        tools=menu.tools,
        url=published.url,
        label=published.label,
    )
    summary = f"Delete action {action_id}: {one_line(published.title or published.content, 120)}"
    draft = Draft(tool=tool.name, subject=subject, label=published.label, refs=refs, summary=summary)
    return journal.propose(tx, actor, draft)


def record_deletion(tx: Tx, journal: Journal, deletion: Action) -> Action:
    """The text stays on record, so that the gate knows a repeat of it."""
    published = get_action(tx, deletion.deletes or 0)
    if State.DELETED in LEGAL_MOVES.get(published.state, ()):
        journal.move(tx, published, State.DELETED, f"deleted by action {deletion.id}")
    return journal.move(tx, deletion, State.DONE, f"action {published.id} is off its network")
