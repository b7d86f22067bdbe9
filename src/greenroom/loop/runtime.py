"""Puts the engine together for one home, and connects its characters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from sqlalchemy import select

from greenroom.character.actor import Actor, Channel
from greenroom.character.environment import Environment
from greenroom.character.model import Character
from greenroom.character.secrets import Redactor
from greenroom.core.action import Action
from greenroom.core.clock import Clock, RealClock
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http
from greenroom.core.integration import Context, Integration
from greenroom.gate.checks import Gate
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.errands import PATIENCE
from greenroom.loop.feature import Features
from greenroom.loop.inheritance import Inheritance
from greenroom.loop.noticing import ReplyTimer
from greenroom.loop.posting import PostTimer, too_soon
from greenroom.loop.services import AccountServices
from greenroom.models.asking import Models, Resolve
from greenroom.models.embeddings import Embedder, MiniLM
from greenroom.models.likeness import Likeness
from greenroom.outbox.accounts import AccountMonitor, assign_accounts, standings
from greenroom.outbox.approval import Approvals
from greenroom.outbox.journal import Journal, Listener
from greenroom.store.database import Database, Tx, add_rows
from greenroom.store.leases import Wake
from greenroom.store.tables.loop import characters


@dataclass(frozen=True)
class Surroundings:
    """Everything outside the engine. A rehearsal or a test hands in its own."""

    home: Path
    data: Path
    database: Database
    environment: Environment
    catalogue: Catalogue
    http: Http
    resolve_model: Resolve
    embedder: Embedder = field(default_factory=MiniLM)
    clock: Clock = field(default_factory=RealClock)
    random: Random = field(default_factory=Random)
    dry_run: bool = False
    patience: float | None = PATIENCE


class Runtime:
    """The engine of one home, wired together. To features and steps it is an `Engine`."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings
        self.home = surroundings.home
        self.database = surroundings.database
        self.clock = surroundings.clock
        self.random = surroundings.random
        self.http = surroundings.http
        self.embedder = surroundings.embedder
        self.likeness = Likeness(self.embedder)
        self.dry_run = surroundings.dry_run
        self.patience = surroundings.patience
        self.cast: dict[str, Actor] = {}
        self.accounts: dict[str, Channel] = {}
        """One connection to each account that the cast uses."""
        self.users: dict[str, list[str]] = {}
        """By account: the characters that use it."""
        self.withheld: set[str] = set()
        """Characters about to be replaced or removed. They settle a write in flight, and begin nothing."""
        self.redactor = Redactor(surroundings.environment.values)
        self.models = Models(surroundings.resolve_model, self.database, self.clock, self.redactor)
        self.features: Features = Features(self, surroundings.catalogue.features)
        self.gate: Gate = Gate(self.redactor, self.features)
        self.inheritance: Inheritance = Inheritance(self, surroundings.catalogue, surroundings.data)
        listeners: list[Listener] = [PostTimer(self), ReplyTimer(), self.inheritance, *self.features]
        self.journal: Journal = Journal(self.clock, self.redactor, self.cast, listeners)
        self.approvals = Approvals(self.journal, self.gate)
        self.monitor: AccountMonitor = AccountMonitor(self.database, self.journal)

    def hold(self, tx: Tx, actor: Actor, action: Action) -> Wake | None:
        """What keeps an approved action back, beside its account's limits."""
        if actor.id in self.withheld:
            return Wake(self.clock.now() + 5, "its character is being reloaded")
        if self.monitor.is_unconfirmed(action.account or ""):
            return Wake(self.clock.now() + 1, "its key is being checked", busy=True)
        holds = filter(None, (feature.hold(tx, actor, action) for feature in self.features.of(actor.character)))
        return self.inheritance.hold(actor, action) or too_soon(self, tx, actor, action) or next(holds, None)

    def secret(self, character: Character, key: str) -> str | None:
        return character.secret(self.surroundings.environment, key)

    def admit(self, newcomers: Sequence[Character]) -> dict[str, str]:
        """Connects characters, replacing earlier versions. Returns what is wrong with those left out."""
        everyone = {**{name: actor.character for name, actor in self.cast.items()}, **{c.id: c for c in newcomers}}
        with self.database.writing() as tx:
            unknown = everyone.keys() - set(tx.scalars(select(characters.c.id)))
            add_rows(tx, characters, *({"id": character_id} for character_id in unknown))
            if not self.cast:
                self.inheritance.list_queue(tx)
            accounts = {
                integration.name: self.monitor.bind(
                    tx, integration.name, self._identities(integration, everyone.values())
                )
                for integration in self.surroundings.catalogue.integrations
            }
        actors, problems = {}, {}
        for character in newcomers:
            self.redactor.learn(character.secrets)
            try:
                actors[character.id] = Actor(character, dict(self._channels(character, accounts)))
            except GreenroomError as error:
                problems[character.id] = f"{character.path}: {error}"
        with self.database.writing() as tx:
            for feature in self.features:
                assign_accounts(
                    tx, feature.name, {name: name for name, a in actors.items() if feature.name in a.channels}
                )
        self._recast(actors)
        return problems

    def _channels(
        self, character: Character, accounts: Mapping[str, Mapping[str, str]]
    ) -> Iterator[tuple[str, Channel]]:
        for integration in self.surroundings.catalogue.integrations:
            if account := accounts[integration.name].get(character.id):
                yield integration.name, self._channel(integration, character, account)
        for feature in self.features.of(character):
            if connection := feature.connect(character):
                yield feature.name, Channel(feature.name, f"{feature.name}:{character.id}", connection, external=False)

    def reconnect(self) -> None:
        """With new connections, since the old ones hold times in memory."""
        integrations = self.surroundings.catalogue.integrations
        for integration in integrations:
            integration.reset()
        actors = {}
        for name, actor in self.cast.items():
            linked = (each for each in integrations if each.name in actor.channels)
            channels = {
                each.name: self._channel(each, actor.character, actor.channels[each.name].account) for each in linked
            }
            actors[name] = Actor(actor.character, {**actor.channels, **channels})
        self._recast(actors)
        self.inheritance.forget_waits()

    def dismiss(self, character_ids: Iterable[str]) -> None:
        for character_id in list(character_ids):
            del self.cast[character_id]
        self._recast({})

    def _recast(self, actors: Mapping[str, Actor]) -> None:
        self._recall_standings(actors.values())
        self.cast.update(actors)
        accounts, users = {}, dict[str, list[str]]()
        for actor in self.cast.values():
            for channel in actor.channels.values():
                accounts[channel.account] = channel
                users.setdefault(channel.account, []).append(actor.id)
        self.accounts, self.users = accounts, users

    def _recall_standings(self, actors: Iterable[Actor]) -> None:
        """An account is not checked at each start, so new connections are told what the last check found."""
        if outside := [(actor, each) for actor in actors for each in actor.channels.values() if each.external]:
            with self.database.reading() as tx:
                known = {service: standings(tx, service) for service in {channel.name for _, channel in outside}}
            for actor, channel in outside:
                actor.adapt(channel.name, known[channel.name][channel.account])

    def _identities(self, integration: Integration[Any], cast: Iterable[Character]) -> dict[str, str]:
        return {
            character.id: identity
            for character in cast
            if (settings := character.sections[integration.name]).enabled
            and (identity := integration.identity(character.profile, settings, partial(self.secret, character)))
        }

    def _channel(self, integration: Integration[Any], character: Character, account: str) -> Channel:
        connection = integration.connect(self.context_for(integration, character, account))
        return Channel(integration.name, account, connection, not integration.only_looks_up, integration.network)

    def context_for(self, integration: Integration[Any], character: Character, account: str = "") -> Context[Any]:
        return Context(
            profile=character.profile,
            settings=character.sections[integration.name],
            secrets=partial(self.secret, character),
            engine=AccountServices(self, character, integration.name, account),
            clock=self.clock,
            random=self.random,
            http=self.http,
            home=self.home,
            data=self.surroundings.data,
        )
