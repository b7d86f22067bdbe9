"""A theatre on X, with shortcuts for playing the other people."""

import contextlib
import re

from greenroom.core.labels import FROM_OWNER
from greenroom.core.observation import Kind, Observation
from greenroom.loop.inbox import Inbox
from greenroom.models.budget import spent
from greenroom.social.sandbox.faults import Fault
from tests.support.models import Puppet, offered


class Crash(BaseException):
    """Stands for the death of the process: nothing catches it, and nothing more is written."""


def saying(*texts):
    """A model that writes these texts in turn, and nonsense after them."""
    left = iter(texts)

    def decide(request):
        text = next(left, None) if any(tool.startswith("x_") for tool in offered(request)) else None
        return text and {"content": text}

    return Puppet(decide)


class Scene:
    @staticmethod
    def front_matter(own):
        return {"posting": {"enabled": False}, **own, "x": {"poll_seconds": 60, **own.get("x", {})}}

    def __init__(self, theatre, network="x"):
        self.theatre = theatre
        self.sandbox = theatre.sandboxes[network]
        self.world = self.sandbox.world
        self.sandbox.residents.fall_silent()
        self._crashes = []
        self.sandbox.apps[self.sandbox.host].add_middleware(self._crashing)

    def __getattr__(self, name):
        return getattr(self.theatre, name)

    def _crashing(self, app):
        async def middleware(scope, receive, send):
            line = f"{scope['method']} {scope['path']}?{scope['query_string'].decode()}"
            crash = next((each for each in self._crashes if each.strikes(line)), None)
            if not crash or crash.after:
                await app(scope, receive, send)
            if crash:
                raise Crash(line)

        return middleware

    def crash(self, request="^POST /2/tweets", **when):
        self._crashes.append(Fault(kind="error", request=re.compile(request), **when))

    def fault(self, kind, **when):
        self.sandbox.faults.append(Fault(kind=kind, **when))

    async def minutes(self, minutes):
        await self.theatre.play(minutes / 60)

    async def through_crashes(self, minutes):
        """Restarts after each crash, and returns how many there were."""
        until, crashes = self.clock.now() + minutes * 60, 0
        while True:
            with contextlib.suppress(Crash):
                await self.minutes((until - self.clock.now()) / 60)
                return crashes
            crashes += 1
            self.restart()

    def mention(self, text="what is a backup for?", author="kit", to="wren", parent=None):
        return self.world.add(self.world.user(author), text if parent else f"@{to} {text}", parent)

    def task(self, character="wren", tools=("x_post",), **fields):
        key = f"test:{self.clock.now()}:{self.world.random.random()}"
        task = Observation(key=key, kind=Kind.TASK, tools=tools, request="Write.", label=FROM_OWNER, **fields)
        with self.runtime.database.writing() as tx:
            Inbox(self.runtime.journal, self.runtime.cast[character]).add(tx, "test", [task])

    def posts(self, handle="wren"):
        return self.world.users[handle].posts

    def sent(self, pattern):
        return [line for line in self.sandbox.requests if re.search(pattern, line)]

    def about(self, post):
        """The journal's last word on a mention."""
        return [action for action in self.actions() if action.subject.key == f"x:post:{post.id}"][-1]

    def dollars(self, character="wren"):
        with self.runtime.database.reading() as tx:
            return spent(tx, character, self.clock.now()).dollars
