"""A second engine on a home's database, for any version of a character. It reaches only the model."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from typing import Any

import httpx2

from greenroom.app.installed import installed_catalogue
from greenroom.app.memory import embed_backlog
from greenroom.app.opening import OpenHome
from greenroom.character.actor import Actor, Channel
from greenroom.character.model import Character
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http
from greenroom.core.integration import Integration, Sandbox, Stage
from greenroom.features.memory.feature import MemoryFeature
from greenroom.gate.checks import Gate
from greenroom.loop.runtime import Runtime
from greenroom.store.database import Database, Tx
from greenroom.store.scopes import WHOLE_HOME, Scope


class _NoNetwork(httpx2.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        raise httpx2.ConnectError("a take reaches no network", request=request)


class _Forgetful(Database):
    """The same database, but whatever is written to it is taken back, such as the memories in an unsaved text."""

    def __init__(self, database: Database) -> None:
        vars(self).update(vars(database))

    @contextmanager
    def writing(self, scope: Scope = WHOLE_HOME) -> Iterator[Tx]:
        with super().writing(scope) as tx:
            yield tx
            tx.rollback()


class OfflineRuntime(Runtime):
    """It has features and integrations of its own, so an unsaved text changes nothing for the running character."""

    def __init__(self, open_home: OpenHome, *, looks_up: bool = False) -> None:
        """With `looks_up`, it also starts the servers that a character names. That is never for an unsaved text."""
        live = self._live = open_home.runtime
        installed = installed_catalogue()
        reached = [each for each in installed.integrations if looks_up or not each.only_looks_up]
        super().__init__(
            replace(
                live.surroundings,
                database=_Forgetful(live.database),
                environment=open_home.home.environment,
                catalogue=replace(installed, integrations=reached),
                http=Http(_NoNetwork()),
            )
        )
        self.models, self.redactor = live.models, live.redactor  # and so the budget, and the queue for a provider
        self.gate = Gate(self.redactor, self.features)
        self._sandboxes: dict[str, Sandbox | None] = {}
        self._turn = asyncio.Lock()

    @asynccontextmanager
    async def playing(self, character: Character, network: str | None) -> AsyncIterator[tuple[Actor, Channel]]:
        """The character, connected, and its network. Features know it by its id, so versions take turns."""
        async with self._turn:
            self.redactor.learn(character.secrets)
            chosen = self._network(character, network)
            character = self._with_an_account(character, chosen)
            running = self._live.cast.get(character.id)
            known = {name: channel.account for name, channel in running.channels.items()} if running else {}
            accounts = {
                each.name: dict.fromkeys(self._identities(each, [character]), known.get(each.name, each.name))
                for each in self.surroundings.catalogue.integrations
            }
            actor = Actor(character, dict(self._channels(character, accounts)))
            if character.sections[MemoryFeature.name].enabled:
                await embed_backlog(self._live, character.id, most_batches=1)  # as a step's search would
            self.cast.update({**self._live.cast, actor.id: actor})
            yield actor, actor.channels[chosen.name]

    def networks_of(self, character: Character) -> list[Integration[Any]]:
        """Those that it may be tried on: first any with its keys, then those that it names."""
        installed = self.surroundings.catalogue.integrations
        return sorted(
            (each for each in installed if each.network and character.sections[each.name].enabled),
            key=lambda each: (
                not self._identities(each, [character]),
                each.name not in character.named,
                not each.default_stage,
            ),
        )

    def _network(self, character: Character, name: str | None) -> Integration[Any]:
        networks = {each.name: each for each in self.networks_of(character)}
        if not networks:
            raise GreenroomError(f"{character.path.name}: every network is turned off.")
        if name and name not in networks:
            raise GreenroomError(f"{character.id} cannot be tried on {name}. It can on {', '.join(networks)}.")
        return networks[name or next(iter(networks))]

    def _with_an_account(self, character: Character, network: Integration[Any]) -> Character:
        """A voice is tuned before it has keys, so the network's sandbox makes some up."""
        if self._identities(network, [character]):
            return character
        if network.name not in self._sandboxes:
            self._sandboxes[network.name] = network.sandbox(Stage(self.clock, self.random, self.surroundings.data))
        if not (sandbox := self._sandboxes[network.name]):
            raise GreenroomError(f"to try {character.id} on {network.name}, set {network.credentials[0]} in .env.")
        section = character.sections[network.name]
        enrolment = sandbox.enrol(character.profile, section)
        sections = {**character.sections, network.name: section.model_copy(update=enrolment.settings)}
        return replace(character, sections=sections, secrets={**character.secrets, **enrolment.secrets})
