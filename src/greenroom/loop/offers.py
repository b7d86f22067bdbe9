"""Which tools are usable on a subject right now."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from sqlalchemy import bindparam, select

from greenroom.character.actor import Actor
from greenroom.core.action import QUEUED, SENT
from greenroom.core.labels import PUBLIC, Trust
from greenroom.core.observation import Kind, Menu, Observation
from greenroom.core.tool import Effect, Tool
from greenroom.gate.room import lack_of_room
from greenroom.loop.feature import Engine
from greenroom.outbox.accounts import NO_BOOSTING, Account, get_account, is_castmate
from greenroom.outbox.journal import already_done, once_key, predates_restore
from greenroom.store.database import Tx, one_of, unindexed
from greenroom.store.scopes import take_turns
from greenroom.store.tables.outbox import actions

_JOINED = select(actions.c.thread, actions.c.character).where(
    actions.c.thread.in_(bindparam("threads", expanding=True)),
    actions.c.character != bindparam("character"),
    one_of(unindexed(actions.c.state), (*QUEUED, *SENT)),
)


def joined_by_others(tx: Tx, character_id: str, threads: Collection[str | None]) -> dict[str | None, str]:
    """For those of the threads that another of the owner's characters is in, which character that is."""
    take_turns(tx, "thread", threads)
    return dict(tx.execute(_JOINED, {"threads": [*threads], "character": character_id}).all())


@dataclass(frozen=True)
class Offer:
    tool: Tool
    choices: Mapping[str, tuple[str, ...]]


@dataclass
class Offers:
    """Says which tools a character may use. It remembers what it reads, so make one for each transaction."""

    engine: Engine
    actor: Actor
    tx: Tx
    _obstacles: dict[tuple[str, Kind], str | None] = field(default_factory=dict)
    _accounts: dict[str, Account] = field(default_factory=dict)

    def obstacle(self, tool_name: str, kind: Kind) -> str | None:
        """What keeps a tool from being used for now, whatever the subject."""
        if (tool_name, kind) not in self._obstacles:
            self._obstacles[tool_name, kind] = self._find_obstacle(tool_name, kind)
        return self._obstacles[tool_name, kind]

    def _find_obstacle(self, tool_name: str, kind: Kind) -> str | None:
        actor, tx = self.actor, self.tx
        if not actor.has_tool(tool_name):
            return f"{tool_name} is turned off"
        tool = actor.tools[tool_name]
        if not self.engine.features.permits(tx, actor, tool):
            return f"{tool_name} is not unlocked"
        channel = actor.channel_for[tool_name]
        if not (account := self._accounts.get(channel.account)):
            account = self._accounts[channel.account] = get_account(tx, channel.account)
        if account.trouble:
            return account.trouble.why
        if not tool.uses_outbox:
            return None
        return lack_of_room(tx, actor, tool, kind, account.quota(tx, channel, tool), self.engine.clock.now())

    def ban(self, tool: Tool, subject: Observation) -> str | None:
        """What rules a tool out on this subject for good."""
        channel = self.actor.channel_for[tool.name]
        if subject.label.audience != PUBLIC and not tool.private:
            return "the material is private"
        if tool.effect is Effect.SPEND and subject.label.trust is not Trust.OWNER:
            return "nothing is spent on a stranger's word"
        if already_done(self.tx, channel.account, once_key(tool, subject.refs), for_owner=subject.is_requested):
            return "the account has answered this already"
        if tool.once and tool.effect is Effect.PUBLISH and predates_restore(self.tx, subject, self.engine.clock.now()):
            return "it may have been answered after the restored backup, or this copy of the home, was taken"
        if tool.boosts and is_castmate(self.tx, channel.name, subject.author):
            return NO_BOOSTING
        return self.piling_on(tool, subject)

    def piling_on(self, tool: Tool, subject: Observation) -> str | None:
        if subject.thread and (subject.kind is Kind.FIND or (subject.kind is Kind.FREE and tool.text)):
            joined = joined_by_others(self.tx, self.actor.id, [subject.thread]).get(subject.thread)
            return f"{joined} is in this thread already" if joined else None
        return None

    def on(self, subject: Observation) -> list[Offer]:
        offers = []
        for name in dict.fromkeys(subject.tools):
            if self.obstacle(name, subject.kind) or self.ban(tool := self.actor.tools[name], subject):
                continue
            choices = {argument: self._choices(tool, argument, subject) for argument in tool.chosen}
            if all(choices.values()):
                offers.append(Offer(tool, choices))
        return offers

    def _choices(self, tool: Tool, argument: str, menu: Menu) -> tuple[str, ...]:
        account = self.actor.channel_for[tool.name].account
        values = menu.choices_for(tool.name, argument)
        return tuple(value for value in values if not already_done(self.tx, account, once_key(tool, {argument: value})))
