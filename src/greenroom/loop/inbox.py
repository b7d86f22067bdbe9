"""Observations that a character has met: open ones in full, and settled ones by their key alone."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Text, bindparam, cast, delete, func, select, update

from greenroom.character.actor import Actor
from greenroom.core.action import Draft, State
from greenroom.core.clock import DAY
from greenroom.core.observation import Kind, Observation
from greenroom.core.tool import PASS
from greenroom.outbox.journal import NO_PROVENANCE, Journal, Provenance
from greenroom.store.database import Tx, add_rows, change_row, one_of
from greenroom.store.leases import think_unit, wake
from greenroom.store.tables.loop import observations

TOO_LATE = "there was no room to answer it in time"
DEFAULT_LIFETIME = 2 * DAY
LANE = "lane:"
_MINE = observations.c.character == bindparam("character_id")


class Status(StrEnum):
    OPEN = "open"
    SETTLED = "settled"
    TRIED = "tried"
    """Used by a dry run, and opened again for the next real one."""


_IS_OPEN = observations.c.status == Status.OPEN
_SEEN = select(observations.c.key).where(_MINE, observations.c.key.in_(bindparam("keys", expanding=True)))
_OPEN = (
    select(observations.c.channel, observations.c.tries, observations.c.setbacks)
    .add_columns(cast(observations.c.body, Text).label("body"))  # decoded only as far as they are read
    .where(_MINE, _IS_OPEN, observations.c.kind == bindparam("kind"), observations.c.ready_at <= bindparam("now"))
    .order_by(observations.c.score.desc(), observations.c.noticed_at, observations.c.key)
)
_READY_AT = (
    select(observations.c.kind, func.min(observations.c.ready_at)).where(_MINE, _IS_OPEN).group_by(observations.c.kind)
)
# One that has been tried is kept, or it would be found again with all its tries before it.
_DROP_FINDS = delete(observations).where(_MINE, _IS_OPEN, observations.c.kind == Kind.FIND, observations.c.tries == 0)
# Naming every status lets the index reach the kind, rather than walk all that the character has met.
_DROP_SCREENS = delete(observations).where(
    _MINE, one_of(observations.c.status, Status), observations.c.kind == Kind.FREE
)
_EXPIRED = select(observations.c.body, observations.c.problem).where(
    _MINE, _IS_OPEN, observations.c.expires_at <= bindparam("now")
)


_COUNT_TRIES = (
    update(observations)
    .where(_MINE, observations.c.key == bindparam("subject"))
    .values(tries=observations.c.tries + bindparam("more"))
)
_MOST_SETBACKS = 12  # waits grow with the count, and have long reached their limit by then


@dataclass(frozen=True)
class Item:
    """A subject that is up for a step."""

    subject: Observation
    channel: str | None = None
    """The connection that noticed it, and can say more about it."""
    tries: int = 0
    setbacks: int = 0
    """How often it has been put off."""

    @property
    def lane(self) -> str:
        """Steps of one lane never overlap, since each counts on the room that the last has left."""
        return f"{LANE}{self.subject.kind}/{next(iter(self.subject.tools), '')}"


@dataclass(frozen=True)
class Tries:
    """Counts the model calls that are spent on one subject."""

    character_id: str
    key: str

    def count(self, tx: Tx, calls: int) -> None:
        tx.execute(_COUNT_TRIES, {"character_id": self.character_id, "subject": self.key, "more": calls})


def unseen(tx: Tx, character_id: str, keys: Collection[str]) -> set[str]:
    return set(keys) - set(tx.scalars(_SEEN, {"character_id": character_id, "keys": [*keys]})) if keys else set()


@dataclass(frozen=True)
class Inbox:
    """The subjects that wait for one character's steps."""

    journal: Journal
    actor: Actor

    @property
    def _mine(self) -> dict[str, str]:
        return {"character_id": self.actor.id}

    def add(self, tx: Tx, channel: str, found: Collection[Observation], ready_at: float = 0.0) -> None:
        """Keeps what is new. Anything marked `skip` goes straight to the journal, with its reason."""
        firsts: dict[str, Observation] = {}
        for observation in found:
            firsts.setdefault(observation.key, observation)
        keys, now = unseen(tx, self.actor.id, firsts), self.journal.clock.now()
        new = [self._with_own_tools(observation) for key, observation in firsts.items() if key in keys]
        add_rows(tx, observations, *(self._row(channel, observation, now, ready_at) for observation in new))
        for observation in new:
            if observation.skip:
                self.skip(tx, observation, observation.skip)
            elif observation.kind not in (Kind.FIND, Kind.FREE):
                wake(tx, think_unit(self.actor.id), max(now, ready_at))

    def _with_own_tools(self, observation: Observation) -> Observation:
        usable = tuple(name for name in observation.tools if name in self.actor.tools)
        if not observation.tools and observation.kind is not Kind.FREE:
            return observation.but(tools=(PASS.name,), skip=observation.skip or "no tool fits it")
        return observation.but(tools=usable or observation.tools)

    def _row(self, channel: str, observation: Observation, now: float, ready_at: float) -> dict[str, Any]:
        return {
            "character": self.actor.id,
            "key": observation.key,
            "channel": channel,
            "kind": observation.kind,
            "status": Status.OPEN,
            "score": observation.score,
            "noticed_at": now,
            "ready_at": ready_at,
            "expires_at": observation.expires_at or max(now, ready_at) + DEFAULT_LIFETIME,
            "body": self.journal.clean(observation.model_dump(mode="json")),
            **observation.label.columns,
        }

    def open_kinds(self, tx: Tx) -> dict[str, float]:
        """Each with the earliest time at which one of its subjects is ready."""
        return dict(tx.execute(_READY_AT, self._mine).all())

    def waiting(self, tx: Tx, kind: Kind) -> Iterator[Item]:
        """Best first."""
        for row in tx.execute(_OPEN, {**self._mine, "kind": kind, "now": self.journal.clock.now()}).all():
            yield Item(Observation.model_validate_json(row.body), row.channel, row.tries, row.setbacks)

    def settle(self, tx: Tx, key: str, *, dry_run: bool = False) -> None:
        change = {"status": Status.TRIED} if dry_run else {"status": Status.SETTLED, "body": None, "problem": None}
        self._change(tx, key, **change)

    def skip(
        self,
        tx: Tx,
        subject: Observation,
        reason: str,
        provenance: Provenance = NO_PROVENANCE,
        state: State = State.SKIPPED,
    ) -> None:
        self.settle(tx, subject.key)
        draft = Draft(tool=PASS.name, subject=subject, label=subject.label, refs=subject.refs)
        self.journal.record(tx, self.actor, draft, state, reason, provenance)

    def withdraw(self, tx: Tx, keys: Collection[str], reason: str) -> None:
        unsettled = select(observations.c.body).where(
            _MINE, observations.c.key.in_(keys), observations.c.body.is_not(None)
        )
        for body in tx.scalars(unsettled, self._mine).all():
            self.skip(tx, Observation.model_validate(body), reason)

    def postpone(self, tx: Tx, channel: str, until: float) -> None:
        """Holds back everything from a service that cannot be read for now."""
        held = update(observations).where(
            _MINE, _IS_OPEN, observations.c.channel == channel, observations.c.ready_at < until
        )
        tx.execute(held, {**self._mine, "ready_at": until})
        wake(tx, think_unit(self.actor.id), until)

    def put_off(self, tx: Tx, item: Item, until: float, problem: str, tries: int) -> None:
        setback = {"setbacks": min(item.setbacks + 1, _MOST_SETBACKS), "problem": self.journal.clean(problem)}
        self._change(tx, item.subject.key, ready_at=until, tries=tries, **setback)
        wake(tx, think_unit(self.actor.id), until)

    def _change(self, tx: Tx, key: str, **columns: Any) -> None:
        change_row(tx, observations, {"character": self.actor.id, "key": key}, columns)

    def expire(self, tx: Tx) -> None:
        for body, problem in tx.execute(_EXPIRED, {**self._mine, "now": self.journal.clock.now()}).all():
            subject = Observation.model_validate(body)
            if subject.kind in (Kind.REPLY, Kind.TASK):
                reason = f"it could not be answered in time: {problem}" if problem else None
                self.skip(tx, subject, reason or TOO_LATE)
            else:
                self.settle(tx, subject.key)

    def drop_unused(self, tx: Tx) -> None:
        """Finds that a session did not reach are forgotten, so that they can be ranked afresh."""
        tx.execute(_DROP_FINDS, self._mine)
        tx.execute(_DROP_SCREENS, self._mine)

    def reopen_tried(self, tx: Tx) -> None:
        tried = update(observations).where(_MINE, observations.c.status == Status.TRIED)
        tx.execute(tried, {**self._mine, "status": Status.OPEN})
