"""A home wired to a sandbox and a model server over real HTTP, for tests that run real processes."""

from random import Random

from greenroom.core.clock import DAY, RealClock
from greenroom.core.integration import Stage
from greenroom.networks.moltbook.integration import Moltbook
from tests.support.models import ModelServer
from tests.support.servers import Command
from tests.support.theatre import write_character


class LiveHome:
    def __init__(self, path, serve, **settings):
        self.path = path
        self.command = Command(path)
        self.sandbox = Moltbook().sandbox(Stage(RealClock(), Random(0), path))
        self.sandbox.world.rules["comment"] = ((), ())  # no test should wait 20 s between comments
        self.agent = self.sandbox.world.register("wren", age=30 * DAY, claimed=True)
        self.models = ModelServer()
        self.env = {
            "MOLTBOOK_BASE_URL": f"{serve(next(iter(self.sandbox.apps.values())))}/api/v1",
            "MOLTBOOK_API_KEY": self.agent.key,
            "MOLTBOOK_MIN_SECONDS_BETWEEN_COMMENTS": 0,
            "MOLTBOOK_API_TIMEOUT": 3,
            "GREENROOM_LEASE_SECONDS": 2,
            "GREENROOM_PORT": 0,
            "OPENAI_BASE_URL": f"{serve(self.models.app)}/v1",
            "OPENAI_MODEL": "scripted",
        }
        write_character(path, **settings)
        self.set_env()

    def set_env(self, **changes):
        self.env |= changes
        (self.path / ".env").write_text("".join(f"{key}={value}\n" for key, value in self.env.items()))

    @property
    def written(self):
        return [*self.agent.posts, *self.agent.comments]

    @property
    def writes(self):
        return [line for line in self.sandbox.requests if not line.startswith("GET")]

    def texts(self):
        """The journal's entries that have a text for the network."""
        tools = ("comment_post", "reply_to_comment", "create_post")
        return [action for action in self.command.json("journal") if action["tool"] in tools]
