"""A cast that uses every integration, an owner who approves most drafts, and bad weather."""

import asyncio
import shutil
from copy import deepcopy
from dataclasses import replace
from random import Random
from unittest import mock

from sqlalchemy import update

from greenroom.app import pausing
from greenroom.app.installed import installed_catalogue
from greenroom.core.action import IN_FLIGHT, QUEUED, State
from greenroom.core.clock import DAY, HOUR, MINUTE
from greenroom.core.http import Http
from greenroom.drivers.simulated import simulate
from greenroom.drivers.units import Units
from greenroom.integrations.research.sandbox import locate
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.sessions import get_schedule
from greenroom.outbox.accounts import get_account
from greenroom.rehearsal.transport import SandboxTransport
from greenroom.store.actions import find_actions
from greenroom.store.database import FILE_NAME
from greenroom.store.sqlite import Sqlite
from greenroom.store.tables.loop import observations
from greenroom.store.tables.outbox import actions
from greenroom.store.tally import Tally
from tests.faults.audit import BUDGETS, DAILY_LIMITS, DOLLARS_PER_MILLION_TOKENS, Witness, undone
from tests.faults.director import Director
from tests.faults.provider import Provider, Subjects, buggy_feature
from tests.faults.weather import Crash, OwnClock, StormyDatabase, StormyOffice, StormyTransport, Weather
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
        "quiet_hours": "02:00-04:00",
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


class Stubborn(Units):
    """Setbacks are not counted: a subject that fails is tried for ever."""

    async def run(self, unit):
        with self.runtime.database.writing() as tx:
            tx.execute(update(observations), {"tries": 0, "setbacks": 0})
        return await super().run(unit)


class DeliveriesOnly(Units):
    def is_ours(self, unit):
        return unit.startswith("deliver/") and super().is_ours(unit)


def _abandoned(action):
    return action.but(state=State.UNKNOWN, reason="given up") if action.state in (*QUEUED, *IN_FLIGHT) else action


class Storm(Theatre):
    def __init__(self, path, seed=0, *, units=Units, budgets=BUDGETS, **script):
        priced = {"dollars_per_million_tokens": DOLLARS_PER_MILLION_TOKENS}
        cast = {name: {**own, "budget": budgets[name] | priced} for name, own in CAST.items()}
        installed = installed_catalogue()
        on_chain = [OnChain() if each.name == OnChain.name else each for each in installed.integrations]
        self.weather = weather = Weather(Random(seed))
        self.subjects = Subjects(weather)
        catalogue = Catalogue(on_chain, [*installed.features, buggy_feature(self.subjects, weather)])
        super().__init__(path, cast=cast, model=Whimsical(seed=seed), catalogue=catalogue, seed=seed, **script)
        self._kind_of_units, self._owner, self._considered = units, Random(f"owner/{seed}"), 0
        self.director = Director(seed)
        weather.clock = OwnClock(self.clock)
        self.witness = Witness(self.sandboxes, self.clock)
        self.bills = {name: Provider(name, self.model, self.subjects, weather) for name in CAST}
        self.forgotten = []
        """What the originals of copied homes sent, under ids of their own."""
        self.approved = set()
        """The owner's own record of the actions that they approved."""
        apps = {host: app for sandbox in self.sandboxes.values() for host, app in sandbox.apps.items()}
        services = {host: name for name, sandbox in self.sandboxes.items() for host in sandbox.apps}
        self.transport = StormyTransport(SandboxTransport(apps), weather, services, self.witness.look)
        self._surroundings = replace(self._surroundings, http=Http(self.transport), clock=weather.clock)
        self._reboot(StormyDatabase(self.runtime.database.place, weather))

    def _reboot(self, database=None):
        """With new integrations too, since they keep things in memory."""
        office = StormyOffice(self.sandboxes["mail"], self.weather, self.witness.look)
        old, arguments = self._surroundings.catalogue, {"mail": [office], "research": [locate]}
        integrations = [type(each)(*arguments.get(each.name, ())) for each in old.integrations]
        models = {name: provider.model() for name, provider in self.bills.items()}
        self._surroundings = replace(
            self._surroundings,
            catalogue=Catalogue(integrations, old.features),
            resolve_model=lambda _, name: models[name],
        )
        # It knows only the keys, which do not change, and learning a wallet's every spelling is most of a start.
        with mock.patch("greenroom.loop.runtime.Redactor", lambda _: self.runtime.redactor):
            self.restart(database)
        self.runtime.inheritance.check_tally()

    async def blow(self, faults):
        """Runs until there have been so many faults in all."""
        while self.weather.faults.total() < faults:
            if where := self.weather.draw("home", 0.06, ("copied", "copied to another machine")):
                await self._go_back_to_a_copy(keeps_tally=where == "copied")
            else:
                await self._run(self._kind_of_units, HOUR)
            self._look_in()

    async def _go_back_to_a_copy(self, keeps_tally):
        """The original runs on for an hour and is then given up. The copy knows nothing of that hour."""
        original, copy = self._surroundings.data, self.home.path / f"copy{self.weather.faults.total()}"
        shutil.copytree(original, copy)
        before = self.actions()
        remembered = deepcopy((self.approved, self._considered, self.subjects.calls))
        bills = {name: provider.tokens_by_day.copy() for name, provider in self.bills.items()}
        await self._run(self._kind_of_units, HOUR)
        sent = [a for a in self.actions() if a.attempts and a.id in self.approved and a not in before]
        lost_ids = range(-len(self.forgotten) - 1, -(10**9), -1)
        self.forgotten += [_abandoned(action).but(id=lost) for action, lost in zip(sent, lost_ids, strict=False)]
        self.approved, self._considered, self.subjects.calls = remembered
        self.witness.forgive_charges_since(self.clock.now() - HOUR)
        for name, provider in self.bills.items():  # no service tells the copy what the original spent
            provider.tokens_by_day = bills[name]
        if not keeps_tally:
            with self.runtime.database.reading() as tx:
                shutil.rmtree(Tally.of(tx, original).shared)
        self._surroundings = replace(self._surroundings, data=copy)
        self._reboot(StormyDatabase(Sqlite(copy / FILE_NAME, durable=False), self.weather))

    async def clear(self):
        """Gives the cast a calm in which to catch up, and then the time to deliver what is left or scheduled."""
        self.weather.calm = True
        self.calm_since = self.clock.now()
        while any(undone(self)) and self.clock.now() < self.calm_since + 4 * DAY:
            await self._run(Units, 2 * HOUR)
            self._look_in()
        await self._run(DeliveriesOnly, 2 * DAY + 4 * HOUR)

    async def _run(self, kind_of_units, seconds):
        until, before = self.clock.now() + seconds, asyncio.all_tasks()
        while True:
            try:
                units = kind_of_units(self.runtime, lease_seconds=15)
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
                    self.director.approve(tx, self.runtime, action)
                    self.approved.add(action.id)
                elif whim < 0.97:  # the rest are never looked at
                    self.runtime.approvals.reject(tx, action.id)

    def _look_in(self):
        """Lost challenges freeze an account and a copied home pauses itself, after which neither would test a thing."""
        with self.runtime.database.writing() as tx:
            if not self.weather.calm:
                self.approved |= self.director.delete_some(tx, self.runtime)
            for actor in self.runtime.cast.values():
                if get_schedule(tx, actor.id).paused:
                    pausing.resume(tx, self.runtime, [actor.id])
                if any(get_account(tx, link.account).frozen for link in actor.channels.values() if link.external):
                    pausing.unfreeze(tx, self.runtime, pausing.freezes(tx, self.runtime, [actor.id]))
