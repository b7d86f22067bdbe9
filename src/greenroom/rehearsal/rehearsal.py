"""Sets the stage, and plays the owner who approves everything."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from greenroom.app.journal import news_after
from greenroom.character.environment import Environment
from greenroom.character.home import Home
from greenroom.character.model import Character
from greenroom.core.action import Action, State
from greenroom.core.clock import HOUR, SimulatedClock
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http
from greenroom.core.integration import Enrolment, Integration, Profile, Sandbox, Stage
from greenroom.core.settings import Section
from greenroom.core.tool import Effect
from greenroom.drivers.simulated import simulate
from greenroom.drivers.units import Units
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.runtime import Runtime, Surroundings
from greenroom.loop.sessions import get_schedule
from greenroom.models.asking import Resolve
from greenroom.models.embeddings import Embedder, MiniLM
from greenroom.outbox.approval import NotPossibleNow
from greenroom.rehearsal.throwaway import throwaway_database
from greenroom.rehearsal.transport import SandboxTransport
from greenroom.store.activity import Entry
from greenroom.store.database import Database

START = 1_799_654_400.0  # a Monday, 08:00 UTC; for tests and benchmarks, so that a seed gives the same run on any day
Spectator = Callable[[Entry, Action | None], None]


@dataclass(frozen=True)
class Script:
    """What is to be rehearsed."""

    characters: Sequence[Character]
    resolve_model: Resolve
    seed: int = 0
    posts: Path | None = None
    comments: Path | None = None
    embedder: Embedder = field(default_factory=MiniLM)
    approve: bool = True
    """Whether waiting drafts are approved as they come."""
    start: float = START
    open_database: Callable[[Path], Database] = throwaway_database
    looks_up: bool = False
    """Whether the real servers of the characters' look-ups are used."""


class _RealServers(Sandbox):
    """Takes a sandbox's place for an integration that only looks things up, and hands it the keys that it names."""

    def __init__(self, integration: Integration[Any], home: Home) -> None:
        self.integration, self._environment = integration, home.environment

    def enrol(self, profile: Profile, settings: Section) -> Enrolment:
        return Enrolment({key: self._environment.get(key, character_id=profile.id) or "" for key in settings.env_keys})


def _real_identity(integration: Integration[Any], character: Character, home: Home) -> str | None:
    secrets = partial(character.secret, home.environment)
    return integration.identity(character.profile, character.sections[integration.name], secrets)


def _parts(character: Character, home: Home, catalogue: Catalogue) -> list[Integration[Any]]:
    """The services that a character names or has keys for, with a network if there is none among them."""
    enabled = [each for each in catalogue.integrations if character.sections[each.name].enabled]
    used = [each for each in enabled if each.name in character.named or _real_identity(each, character, home)]
    return used if any(each.network for each in used) else [*used, *(each for each in enabled if each.default_stage)]


class Rehearsal:
    def __init__(self, home: Home, catalogue: Catalogue, script: Script, folder: Path) -> None:
        self.script = script
        self._home = home
        self._sandbox_secrets: dict[tuple[str, str], Mapping[str, str]] = {}
        self.clock = SimulatedClock(script.start)
        self.sandboxes: dict[str, Sandbox] = {}
        parts = {character.id: _parts(character, home, catalogue) for character in script.characters}
        for integration in catalogue.integrations:
            stage = Stage(
                self.clock, Random(f"{script.seed}/{integration.name}"), folder, script.posts, script.comments
            )
            if not any(integration in used for used in parts.values()):
                continue
            is_real = script.looks_up and integration.only_looks_up
            if sandbox := _RealServers(integration, home) if is_real else integration.sandbox(stage):
                self.sandboxes[integration.name] = sandbox
        self.cast = [self._enrol(character, parts[character.id], catalogue) for character in script.characters]
        apps = {host: app for sandbox in self.sandboxes.values() for host, app in sandbox.apps.items()}
        self._transport = SandboxTransport(apps)
        # No account's real key and no real transport are handed in.
        self._surroundings = Surroundings(
            home=home.path,
            data=folder,
            database=script.open_database(folder),
            environment=Environment({}),
            catalogue=Catalogue([sandbox.integration for sandbox in self.sandboxes.values()], catalogue.features),
            http=Http(self._transport),
            resolve_model=script.resolve_model,
            embedder=script.embedder,
            clock=self.clock,
            random=Random(script.seed),
            patience=None,
        )
        self._real_secrets: list[Mapping[str, str]] = [home.environment.values, *(c.secrets for c in script.characters)]
        self._told = 0
        self.restart()

    def _enrol(self, character: Character, used: Sequence[Integration[Any]], catalogue: Catalogue) -> Character:
        sections, secrets = dict(character.sections), dict[str, str]()
        for integration in catalogue.integrations:
            changes: Mapping[str, Any] = {"enabled": False}
            if integration in used and (sandbox := self.sandboxes.get(integration.name)):
                enrolment = sandbox.enrol(character.profile, sections[integration.name])
                changes = enrolment.settings
                # Characters that share a real account share one here.
                account = (integration.name, _real_identity(integration, character, self._home) or character.id)
                secrets |= self._sandbox_secrets.setdefault(account, enrolment.secrets)
            sections[integration.name] = sections[integration.name].model_copy(update=changes)
        return replace(character, sections=sections, secrets=secrets)

    def restart(self) -> None:
        """Starts the engine anew on the same database, as a new process would."""
        self.runtime = Runtime(self._surroundings)
        for secrets in self._real_secrets:
            self.runtime.redactor.learn(secrets)
        if problems := self.runtime.admit(self.cast):
            raise GreenroomError("\n".join(problems.values()))
        for character in self.cast:
            self.runtime.models.of(character)
        self.units = Units(self.runtime, lease_seconds=HOUR)
        with self.runtime.database.writing() as tx:
            self.units.start(tx, self.runtime.cast.values())

    @property
    def hours(self) -> float:
        return (self.clock.now() - self.script.start) / HOUR

    @property
    def requests(self) -> dict[str, int]:
        """How many each service's sandbox has been sent over HTTP."""
        sent = self._transport.requests
        return {name: sum(sent[host] for host in each.apps) for name, each in self.sandboxes.items() if each.apps}

    async def play(self, hours: float, spectator: Spectator | None = None) -> None:
        await simulate(self.units, self.clock, self.clock.now() + hours * HOUR, partial(self._watch, spectator))

    async def _watch(self, spectator: Spectator | None) -> None:
        while news := await self.runtime.database.read(lambda tx: news_after(tx, self._told)):
            for entry, action in news:
                self._told = entry.id
                if spectator:
                    spectator(entry, action)
                if action and entry.kind == State.WAITING and self._would_approve(action):
                    approve = partial(self.runtime.approvals.approve, action_id=action.id, by="the rehearsal")
                    with suppress(NotPossibleNow):  # the owner has decided on the page
                        await self.runtime.database.write(approve)

    def _would_approve(self, action: Action) -> bool:
        """Changes to the character itself, and what the reviewer holds, are left for a real owner."""
        leaves = self.runtime.cast[action.character].tools[action.tool].effect in (Effect.PUBLISH, Effect.SPEND)
        is_manual = action.auto_at is None and action.clearance is None
        return self.script.approve and leaves and action.state is State.WAITING and is_manual

    def outage(self, character_id: str) -> str | None:
        """Why a character's model is giving no answers, if it is not."""
        with self.runtime.database.reading() as tx:
            schedule = get_schedule(tx, character_id)
        return schedule.rest_reason if schedule.rest_until > self.clock.now() else None

    async def close(self) -> None:
        await self._surroundings.http.close()
        for sandbox in self.sandboxes.values():
            sandbox.close()
        self._surroundings.database.close()
