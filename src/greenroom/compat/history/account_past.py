"""Stores what an account did before the move. No feature hears of it, so nothing is paid or remembered twice."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from sqlalchemy import insert, select, update

from greenroom.character.actor import Actor
from greenroom.compat.history.marks import ImportMarks, Past
from greenroom.compat.history.moltbook_actions import VOTES
from greenroom.compat.history.records import PastAction
from greenroom.core.action import QUEUED, State
from greenroom.core.clock import DAY
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Kind
from greenroom.gate import duplicates
from greenroom.gate.limits import Quota
from greenroom.loop.inbox import Status
from greenroom.loop.posting import LastPost
from greenroom.outbox.journal import unrecorded_key
from greenroom.outbox.moves import move_action
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx, insert_row
from greenroom.store.history import author_key
from greenroom.store.tables.imported import imported
from greenroom.store.tables.loop import observations, saved_values
from greenroom.store.tables.outbox import accounts, actions, sends
from greenroom.store.values import load_value, save_value

_COUNTED_FOR = 2 * DAY
_BATCH = 500


def expected_account(tx: Tx, service: str, character_id: str) -> str:
    """The character's account when it last ran, or else the id that its account gets once it has a key."""
    return str(load_value(tx, character_id, f"account/{service}") or f"{service}:{character_id}")


def adopt(tx: Tx, actor: Actor) -> None:
    """Moves a past that was stored for an account of the character's own to the one that it turns out to share."""
    for channel in (channel for channel in actor.channels.values() if channel.external):
        expected, actual = expected_account(tx, channel.name, actor.id), channel.account
        if expected == actual:
            continue
        save_value(tx, actor.id, f"account/{channel.name}", actual)
        if tx.scalar(select(accounts.c.id).where(accounts.c.id == expected)):
            continue
        for table, owner, unique in (
            (actions, "account", "once_key"),
            (imported, "owner", "item"),
            (saved_values, "owner", "key"),
        ):
            held = table.alias()
            taken = select(held.c[unique]).where(held.c[owner] == actual, held.c[unique] == table.c[unique]).exists()
            tx.execute(update(table).where(table.c[owner] == expected, ~taken).values({owner: actual}))
        tx.execute(update(sends).where(sends.c.account == expected).values(account=actual))


class AccountPast(Past):
    @cached_property
    def account(self) -> str:
        return expected_account(self.tx, self.history.service, self.character_id)

    @cached_property
    def _marks(self) -> ImportMarks:
        return ImportMarks(self.tx, self.account)

    def store(self) -> Counter[str]:
        """Stores the account's actions, settled subjects and quota use, and returns how much was new."""
        added = Counter(self._past_actions())
        added.update({"subjects settled": self._settle(), "writes counted": sum(self._sends())})
        if (at := self.history.last_post_at) and self._marks.claim("last post", self.character_id, at):
            poster = self.character_id, self.history.service
            if LastPost.load(self.tx, *poster).at < at:
                LastPost(at=self.when(at), that_day=1).save(self.tx, *poster)
        if (until := self.history.votes_unrecorded_until) and self._marks.claim("unrecorded", until):
            before = load_value(self.tx, self.account, unrecorded_key(VOTES)) or 0
            save_value(self.tx, self.account, unrecorded_key(VOTES), max(before, self.when(until)))
        return added

    def _past_actions(self) -> Iterator[str]:
        mine = select(actions.c.once_key, actions.c.state).where(actions.c.account == self.account)
        taken = {row.once_key: row.state for row in self.tx.execute(mine.where(actions.c.once_key.is_not(None)))}
        told = {action.once_key for action in self.history.actions if action.at or action.arguments}
        for action in sorted(self.history.actions, key=lambda action: action.at or 0):
            is_told, key = bool(action.at or action.arguments), action.once_key
            if key and taken.get(key) in QUEUED:
                self._withdraw_draft(key)
            if is_told:
                is_new = self._marks.claim(action.tool, key, action.at, dict(action.arguments))
            else:
                is_new = key not in taken and key not in told
            if is_new:
                self._insert(action, None if key in taken else key, action.state if is_told else State.SKIPPED)
                taken[key] = action.state
                yield "journal entries" if is_told else "marks of what was done"

    def _withdraw_draft(self, once_key: str) -> None:
        draft = actions.c.account == self.account, actions.c.once_key == once_key, actions.c.state.in_(QUEUED)
        reason = f"{self.history.origin} did this already"
        for action in find_actions(self.tx, *draft):
            # The old program's write counts as its attempt, so that the target stays answered for the owner too.
            move_action(self.tx, action, State.EXPIRED, reason, self.now, attempts=1)

    def _insert(self, action: PastAction, once_key: str | None, state: State) -> None:
        # An unknown time must not pass for a recent one, or it would crowd what is recent out of every listing.
        at, subject, arguments = min(action.at or 0, self.now), action.subject, self.clean(action.arguments)
        said = "dealt with this" if state is State.SKIPPED else "sent this"
        row = {
            "character": self.character_id,
            "account": self.account,
            "tool": action.tool,
            "state": state,
            "reason": f"{self.history.origin} {said} before the move",
            "arguments": arguments,
            "refs": dict(subject.refs),
            "subject": self.clean(subject.model_dump(mode="json", exclude_defaults=True)),
            "subject_key": subject.key,
            "kind": subject.kind,
            "thread": subject.thread,
            "author": author_key(self.clean(subject.author)),
            "once_key": once_key,
            "background": [],
            "created_at": at,
            "updated_at": at,
            "sent_at": at or None,
            "remote_id": action.remote_id,
            "url": self.clean(action.url),
        }
        duplicates.index(self.tx, insert_row(self.tx, actions, row | FROM_STRANGER.columns), arguments)

    def _settle(self) -> int:
        mine = observations.c.character == self.character_id
        statuses = select(observations.c.key, observations.c.status).where(mine)
        met = {row.key: row.status for row in self.tx.execute(statuses)}
        keys, settled = sorted(self.history.settled), {"status": Status.SETTLED, "body": None}
        still_open = [key for key in keys if met.get(key, Status.SETTLED) != Status.SETTLED]
        for start in range(0, len(still_open), _BATCH):
            batch = observations.c.key.in_(still_open[start : start + _BATCH])
            self.tx.execute(update(observations).where(mine, batch).values(settled))
        times = dict.fromkeys(("noticed_at", "ready_at", "expires_at"), self.now)
        common = {"character": self.character_id, "channel": self.history.service, "kind": Kind.FIND, "score": 0}
        if rows := [
            {**common, **times, **settled, **FROM_STRANGER.columns, "key": key} for key in keys if key not in met
        ]:
            self.tx.execute(insert(observations), rows)
        return len(rows) + len(still_open)

    def _sends(self) -> Iterator[int]:
        for limit_class, times in self.history.sent.items():
            quota = Quota(self.tx, self.account, limit_class)
            for at, count in Counter(at for at in times if at > self.now - _COUNTED_FOR).items():
                for number in range(count):
                    if self._marks.claim("sent", limit_class, at, number):
                        quota.reserve(self.when(at))
                        yield 1
