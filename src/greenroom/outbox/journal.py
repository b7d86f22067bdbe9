"""Stores actions and their changes of state. Whatever learns from an outcome does so in the same transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Unpack

from sqlalchemy import bindparam, select, update

from greenroom.character.actor import Actor, Channel
from greenroom.character.secrets import Redactor
from greenroom.core.action import HELD, UNREAD, Action, Change, Clearance, Draft, State
from greenroom.core.clock import DAY, HOUR, Clock
from greenroom.core.labels import Fragment
from greenroom.core.observation import Observation
from greenroom.core.saved import Saved
from greenroom.core.text import map_strings, printable
from greenroom.core.tool import Approval, Tool
from greenroom.gate import duplicates
from greenroom.gate.limits import UNCLASSED
from greenroom.outbox.bugs import InternalError, bugs_as_errors
from greenroom.outbox.moves import Columns, change_action, move_action
from greenroom.store import activity
from greenroom.store.actions import get_action, stored_subject
from greenroom.store.database import Tx, check_columns, insert_row, one_of, unindexed
from greenroom.store.history import author_key
from greenroom.store.leases import deliver_unit, wake
from greenroom.store.tables.outbox import actions
from greenroom.store.values import HOME, load, load_value

RESTORED_AT = Saved[float]("restored at", float, 0.0)
"""The home's: when the database was last put back from a backup."""

_HOLDS_KEY = (actions.c.account == bindparam("owner")) & (actions.c.once_key == bindparam("key"))
_NEVER_LEFT = one_of(unindexed(actions.c.state), (State.REJECTED, State.EXPIRED, State.BLOCKED)) & (
    actions.c.attempts == 0
)
_TAKEN = select(actions.c.id).where(_HOLDS_KEY)
_ANSWERED = _TAKEN.where(~_NEVER_LEFT)
_FREE_KEY = update(actions).where(_HOLDS_KEY, _NEVER_LEFT).values(once_key=None)


class Listener(Protocol):
    def hear(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        """Called in the transaction that stores an action or moves it."""


@dataclass(frozen=True)
class Provenance:
    """Where a draft came from."""

    session_id: int | None = None
    trace_id: int | None = None
    background: Sequence[Fragment] = ()
    parent_id: int | None = None
    is_held: bool = False
    """The owner is still at work on it, so it waits whatever `approval` says."""


NO_PROVENANCE = Provenance()


def once_key(tool: Tool, targets: Mapping[str, Any]) -> str | None:
    return f"{tool.family or tool.name}:{targets[tool.once]}" if tool.once and tool.once in targets else None


def already_done(tx: Tx, account: str, key: str | None, *, for_owner: bool = False) -> bool:
    """Whether a target is used up. A draft that never left uses it up for the character, but not for the owner."""
    query = _ANSWERED if for_owner else _TAKEN
    return key is not None and tx.execute(query, {"owner": account, "key": key}).first() is not None


def free_unused_key(tx: Tx, account: str, key: str | None) -> None:
    """Takes a target from a draft that never left, so that another action can have it."""
    tx.execute(_FREE_KEY, {"owner": account, "key": key})


def unrecorded_key(family: str) -> str:
    """Under this, an account keeps the time up to which another program used such tools and left no record."""
    return f"unrecorded/{family}"


def predates_restore(tx: Tx, subject: Observation, now: float) -> bool:
    """Whether an answer to it may have been forgotten. A subject without a date is doubted for two days."""
    restored_at = load(tx, HOME, RESTORED_AT)
    return bool(restored_at and (subject.created_at or now - 2 * DAY) <= restored_at)


def _may_be_done(tx: Tx, account: str, tool: Tool, draft: Draft) -> bool:
    until = tool.family and load_value(tx, account, unrecorded_key(tool.family))
    return bool(until and (draft.subject.created_at or 0) <= until)


def _clearance(tx: Tx, actor: Actor, draft: Draft, provenance: Provenance) -> tuple[Clearance | None, str]:
    """That of a new draft, with the reason. Only a step's own text is reviewed, and its companions share its fate."""
    tool = actor.tools[draft.tool]
    if (approval := actor.character.approval_for(tool)) is Approval.MANUAL or provenance.is_held:
        return None, ""
    is_reviewed = approval is Approval.REVIEWED
    parent = get_action(tx, provenance.parent_id) if provenance.parent_id else None
    if is_reviewed and tool.typed(draft.arguments):
        if provenance.session_id and not parent:
            return Clearance.PENDING, UNREAD
        return Clearance.HELD, f"{HELD}the reviewer reads only what the character writes"
    if parent and parent.clearance is Clearance.PENDING:
        return Clearance.PENDING, UNREAD
    if parent and is_reviewed and parent.auto_at is None:
        return None, ""
    return Clearance.PASSED if is_reviewed else Clearance.AUTO, ""


def _failure_of(
    tx: Tx, listeners: Sequence[Listener], actor: Actor, action: Action, change: Change | State
) -> InternalError | None:
    """Calls listeners. If one fails, what they all wrote is undone."""
    try:
        with bugs_as_errors(), tx.begin_nested():
            for listener in listeners:
                listener.hear(tx, actor, action, change)
    except InternalError as error:
        return error
    return None


@dataclass(frozen=True)
class Journal:
    """The record of every action. It tells its listeners of each change."""

    clock: Clock
    redactor: Redactor
    cast: Mapping[str, Actor]
    listeners: Sequence[Listener] = ()

    def clean(self, value: Any) -> Any:
        return map_strings(value, lambda text: self.redactor.scrub(printable(text)))

    def channel_of(self, action: Action) -> Channel | None:
        """Its character's connection, if that is loaded and still has the tool on the same account."""
        actor = self.cast.get(action.character)
        channel = actor.channel_for.get(action.tool) if actor else None
        return channel if channel and channel.account == action.account else None

    def record(
        self,
        tx: Tx,
        actor: Actor,
        draft: Draft,
        state: State,
        reason: str = "",
        provenance: Provenance = NO_PROVENANCE,
        change: Change | None = None,
        **columns: Unpack[Columns],
    ) -> Action:
        """Stores a new action, and announces `change` or else its state."""
        check_columns(actions, columns)
        now, channel = self.clock.now(), actor.channel_for.get(draft.tool)
        texts = self.clean(draft.model_dump(mode="json", include={"arguments", "subject", "summary", "pictures"}))
        row = {
            **texts,
            "arguments": self.redactor.scrub_across(texts["arguments"]),
            "tool": draft.tool,
            "refs": dict(draft.refs),
            "image": draft.image,
            "character": actor.id,
            "account": channel and channel.account,
            "state": state,
            "reason": self.clean(reason),
            "subject_key": draft.subject.key,
            "kind": draft.subject.kind,
            "thread": draft.subject.thread,
            "author": author_key(self.clean(draft.subject.author)),
            "background": self.clean([(part.origin, part.text) for part in provenance.background]),
            **draft.label.columns,
            "created_at": now,
            "updated_at": now,
            "session_id": provenance.session_id,
            "trace_id": provenance.trace_id,
            "parent_id": provenance.parent_id,
            **columns,
        }
        if provenance.parent_id and stored_subject(tx, provenance.parent_id) == row["subject"]:
            row["subject"] = None
        action = get_action(tx, insert_row(tx, actions, row))
        activity.log(tx, now, actor.id, state, action.reason, action.id)
        return self._announce(tx, action, change or state)

    def propose(self, tx: Tx, actor: Actor, draft: Draft, provenance: Provenance = NO_PROVENANCE) -> Action:
        """Puts a draft that has passed the gate before the owner."""
        tool, account = actor.tools[draft.tool], actor.channel_for[draft.tool].account
        key = once_key(tool, {**draft.arguments, **draft.refs})
        if draft.subject.is_requested:
            free_unused_key(tx, account, key)
        if (is_done := already_done(tx, account, key)) or _may_be_done(tx, account, tool, draft):
            reason = (
                "the account has done this already" if is_done else "the account may have done this before it moved"
            )
            return self.record(tx, actor, draft, State.SKIPPED, reason, provenance, Change.PASSED)
        now, settings = self.clock.now(), actor.character.settings
        clearance, reason = _clearance(tx, actor, draft, provenance)
        auto_at = now + settings.approval_seconds if clearance in (Clearance.AUTO, Clearance.PASSED) else None
        expires_at = now + settings.queue.expire_hours * HOUR
        queueing: Columns = {
            "once_key": key,
            "limit_class": tool.limit or UNCLASSED,
            "auto_at": auto_at,
            "clearance": clearance,
            "expires_at": expires_at,
        }
        action = self.record(tx, actor, draft, State.WAITING, reason, provenance, Change.DRAFTED, **queueing)
        if tool.text:
            duplicates.index(tx, action.id, action.arguments)
        wake(tx, deliver_unit(account), auto_at or expires_at)
        return action

    def amend(self, tx: Tx, action: Action, reason: str | None = None, **columns: Unpack[Columns]) -> None:
        """Changes an action within its state. No listener hears of it."""
        change_action(tx, action, self.clock.now(), columns if reason is None else {**columns, "reason": reason})

    def move(
        self,
        tx: Tx,
        action: Action,
        state: State,
        reason: str = "",
        change: Change | None = None,
        **columns: Unpack[Columns],
    ) -> Action:
        """Makes a legal move, and announces `change` or else the new state."""
        move_action(tx, action, state, self.clean(reason), self.clock.now(), **columns)
        return self._announce(tx, get_action(tx, action.id), change or state)

    def _announce(self, tx: Tx, action: Action, change: Change | State) -> Action:
        if (actor := self.cast.get(action.character)) and _failure_of(tx, self.listeners, actor, action, change):
            # One listener's bug must neither undo what has happened nor keep the others from learning of it.
            for listener in self.listeners:
                if error := _failure_of(tx, [listener], actor, action, change):
                    self.tell(tx, actor.id, f"not all was learnt from action {action.id}, because of {error}")
        return action

    def tell(self, tx: Tx, character_id: str, message: str, kind: str = activity.NOTICE) -> None:
        """A line in the activity feed that belongs to no action."""
        activity.log(tx, self.clock.now(), character_id, kind, self.clean(message))
