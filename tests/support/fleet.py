"""A live home with several characters, whose database the test can look into."""

from contextlib import ExitStack, closing, contextmanager

from greenroom.character.home import Home
from greenroom.core.clock import DAY
from greenroom.store.actions import find_actions
from greenroom.store.choosing import database_of
from tests.support.databases import TEMPORAL_ADDRESS, env_for
from tests.support.live import LiveHome
from tests.support.servers import wait_until
from tests.support.theatre import write_character

COMMENTS_ONLY = {
    "posting": {"enabled": False},
    "disabled_tools": ["upvote_post", "upvote_comment", "follow_agent", "subscribe_submolt"],
    "memory": False,
}
AT_ONCE = {"approval": "auto", "approval_seconds": 0}


class LiveCast(LiveHome):
    def __init__(self, path, serve, server=None, size=1, **settings):
        super().__init__(path, serve, **settings)
        self.agents = {"wren": self.agent}
        for name in (f"wren{number}" for number in range(1, size)):
            self.agents[name] = self.sandbox.world.register(name, age=30 * DAY, claimed=True)
            self.env[f"MOLTBOOK_API_KEY_{name.upper()}"] = self.agents[name].key
            write_character(path, name, **settings)
        self.set_env(
            **(env_for(server) if server else {}), TEMPORAL_ADDRESS=TEMPORAL_ADDRESS or "", GREENROOM_WEB="false"
        )

    @property
    def written(self):
        return [item for agent in self.agents.values() for item in (*agent.posts, *agent.comments)]

    @contextmanager
    def opened(self):
        with closing(database_of(Home(self.path))) as self.database:
            yield self

    @contextmanager
    def workers(self, count):
        log = self.path / "data" / "greenroom.log"
        with ExitStack() as running:
            started = [running.enter_context(self.command.running("worker")) for _ in range(count)]
            wait_until(lambda: log.exists() and all(f"worker {each.pid} is" in log.read_text() for each in started))
            yield started

    def read(self, query):
        with self.database.reading() as tx:
            return query(tx)

    def drafts(self, *states):
        """Those with a text for the network."""
        found = self.read(lambda tx: find_actions(tx, oldest_first=True))
        return [a for a in found if a.content and a.expires_at and (not states or a.state in states)]
