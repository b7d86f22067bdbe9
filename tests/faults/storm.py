"""A cast that uses every integration, an owner who approves most drafts, and bad weather."""

import asyncio
from dataclasses import replace
from random import Random

from greenroom.core.action import State
from greenroom.core.clock import DAY, HOUR, MINUTE
from greenroom.core.http import Http
from greenroom.integrations.research.sandbox import locate
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.drivers.simulated import simulate
from greenroom.loop.drivers.units import Units
from greenroom.models.providers import Model
from greenroom.operations import pausing
from greenroom.outbox.accounts import get_account
from greenroom.rehearsal.transport import SandboxTransport
from greenroom.store.actions import find_actions
from greenroom.store.tables.outbox import actions
from tests.faults.audit import BUDGETS, DAILY_LIMITS, DOLLARS_PER_MILLION_TOKENS, Witness
from tests.faults.weather import Crash, StormyDatabase, StormyModel, StormyOffice, StormyTransport, Weather
from tests.solana.exchange import OnChain
from tests.support.models import Puppet, offered
from tests.support.theatre import Theatre

_EVERYONE = {
    "sessions": {"steps": 6, "free_share": 0.5, "minutes": 60},
    "focus": {"every": 1},
}
_TRADING = {"live": True, "random_probability": 1, "min_hours_between_trades": 1, "max_trade_amount_sol": 0.01}
CAST = {
    "wren": {
        **_EVERYONE,
        "moltbook": {"comments_per_day": DAILY_LIMITS["comment"]},
        "blog": {"api_url": "https://blog.example/api", "articles_per_day": DAILY_LIMITS["article"]},
        "research": True,
    },
    "kit": {
        **_EVERYONE,
        "x": {"posts_per_day": DAILY_LIMITS["tweet"], "poll_seconds": 15 * MINUTE},
        "solana": {**_TRADING, "max_daily_trades": DAILY_LIMITS["trade"]},
        "mail": {"mails_per_day": DAILY_LIMITS["mail"], "poll_seconds": 15 * MINUTE},
    },
}


class Whimsical(Puppet):
    """Takes any tool, and the first more often."""

    def answer(self, request):
        self.requests.clear()
        if not (tools := [schema for name, schema in offered(request).items() if name != "pass"]):
            return super().answer(request)
        return {"action": self.fill(self.random.choice([tools[0], self.random.choice(tools)]))}

    def fill(self, schema, name=""):
        if "enum" in schema:
            return self.random.choice(schema["enum"])
        return super().fill(schema, name)


class Forgetful(Units):
    """Reconciliation disabled: a write with no known outcome is simply tried again."""

    async def run(self, unit):
        with self.runtime.database.writing() as tx:
            for action in find_actions(tx, actions.c.state == State.SENDING):
                self.runtime.journal.move(tx, action, State.APPROVED)
        return await super().run(unit)


class DeliveriesOnly(Units):
    def is_ours(self, unit):
        return unit.startswith("deliver/") and super().is_ours(unit)


class Storm(Theatre):
    def __init__(self, path, seed=0, *, units=Units, budgets=BUDGETS, **script):
        priced = {"dollars_per_million_tokens": DOLLARS_PER_MILLION_TOKENS}
        cast = {name: {**own, "budget": budgets[name] | priced} for name, own in CAST.items()}
        installed = Catalogue.installed()
        on_chain = [OnChain() if each.name == OnChain.name else each for each in installed.integrations]
        catalogue = Catalogue(on_chain, installed.faculties)
        super().__init__(path, cast=cast, model=Whimsical(seed=seed), catalogue=catalogue, seed=seed, **script)
        self._kind_of_units, self._owner, self._considered = units, Random(f"owner/{seed}"), 0
        self.weather = weather = Weather(Random(seed), self.clock)
        self.witness = Witness(self.sandboxes, self.clock)
        self.bills = {name: StormyModel(self.model, weather) for name in CAST}
        self.approved = set()
        """The owner's own record of the actions that they approved."""
        apps = {host: app for sandbox in self.sandboxes.values() for host, app in sandbox.apps.items()}
        services = {host: name for name, sandbox in self.sandboxes.items() for host in sandbox.apps}
        self._surroundings = replace(
            self._surroundings,
            http=Http(StormyTransport(SandboxTransport(apps), weather, services, self.witness.look)),
            resolve_model=lambda _, name: Model("scripted", self.bills[name], "scripted"),
            clock=weather.clock,
        )
        self._reboot(StormyDatabase(self.runtime.database.place, weather))

    def _reboot(self, database=None):
        """With new integrations too, since they keep things in memory."""
        office = StormyOffice(self.sandboxes["mail"], self.weather, self.witness.look)
        old, arguments = self._surroundings.catalogue, {"mail": [office], "research": [locate]}
        integrations = [type(each)(*arguments.get(each.name, ())) for each in old.integrations]
        self._surroundings = replace(self._surroundings, catalogue=Catalogue(integrations, old.faculties))
        self.restart(database)

    async def blow(self, faults):
        """Runs until there have been so many faults in all."""
        while self.weather.faults.total() < faults:
            await self._run(self._kind_of_units, HOUR)
            self._thaw()

    async def clear(self):
        """Delivers what is left, in a day of calm."""
        self.weather.calm = True
        await self._run(DeliveriesOnly, DAY + 2 * HOUR)

    async def _run(self, kind_of_units, seconds):
        until, before = self.clock.now() + seconds, asyncio.all_tasks()
        while True:
            try:
                units = kind_of_units(self.runtime, lease_seconds=15, contain_bugs=False)
                return await simulate(units, self.weather.clock, until, self._review)
            except Crash:
                for task in asyncio.all_tasks() - before:
                    task.cancel()
                self._reboot()

    async def _review(self):
        with self.runtime.database.writing() as tx:
            new = (actions.c.state == State.WAITING, actions.c.id > self._considered)
            for action in find_actions(tx, *new, oldest_first=True):
                self._considered, whim = action.id, self._owner.random()
                if not self._would_approve(action) or find_actions(tx, actions.c.id == action.id) != [action]:
                    continue
                if whim < 0.85:
                    self.approved.add(self.runtime.approvals.approve(tx, action.id).id)
                elif whim < 0.97:  # the rest are never looked at
                    self.runtime.approvals.reject(tx, action.id)

    def _thaw(self):
        """Lost challenges freeze an account, and a frozen account would test nothing."""
        with self.runtime.database.writing() as tx:
            for actor in self.runtime.cast.values():
                if any(get_account(tx, link.account).frozen for link in actor.links.values() if link.external):
                    pausing.unfreeze(tx, self.runtime, pausing.freezes(tx, self.runtime, [actor.id]))
