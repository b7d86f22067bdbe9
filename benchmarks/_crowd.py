"""A live home with plenty to comment on, and its audit."""

from contextlib import ExitStack, contextmanager
from itertools import cycle

from greenroom.core.action import IN_FLIGHT, State
from greenroom.models.scripted import Scripted
from greenroom.store.actions import find_actions
from tests.faults.audit import avoidable, compare, on_moltbook
from tests.support.fleet import AT_ONCE, COMMENTS_ONLY, LiveCast
from tests.support.models import offered
from tests.support.servers import serving, wait_until
from tests.support.theatre import INTERESTS, write_character


class Crowd(LiveCast):
    """Sessions follow one another at once, and a stranger's post is always there for whoever is free.

    Each character reads a submolt of its own, since castmates that choose the same post leave only one comment.
    """

    def __init__(self, path, serve, server, size):
        sessions = {"steps": 200, "minutes": 0.02, "free_share": 0, "reply_share": 0}
        super().__init__(path, serve, server, size)
        for name in self.agents:
            own = {"feeds": [], "submolts": [f"of{name}"], "search_results": 0}
            write_character(path, name, **COMMENTS_ONLY, **AT_ONCE, sessions=sessions, moltbook=own)
        self._submolts = cycle([f"of{name}" for name in self.agents])
        self.sandbox.residents.fall_silent()
        # A restarted process does not know how much it has just read, and here that happens every second.
        # The gap between comments is lifted too, and with it what keeps writes within their limit.
        self.sandbox.world.rules |= dict.fromkeys(("read", "write", "verify"), ((), ()))
        self._stranger = Scripted(1)
        self.models.model.decide = self._post_more
        for _ in range(12 * size):
            self._post_more()

    def _post_more(self, request=None):
        world, words = self.sandbox.world, self._stranger.sentence
        topic = " and ".join(world.random.sample(INTERESTS, 3))
        author = world.resident(f"stranger{len(world.posts)}")
        world.add_post(
            author, next(self._submolts), f"On {topic}: {words(4)}", f"{words(20)}, with {topic}. {words(15)}?"
        )

    def settle(self):
        """With a process still running: no new drafts, and every open one brought to an end."""
        self.models.model.decide = lambda request: {"tool": "pass"} if offered(request) else None
        wait_until(lambda: not self.drafts(State.WAITING, State.APPROVED, *IN_FLIGHT), 180)

    def violations(self):
        journal = self.read(find_actions)
        landed = [each for _, each in on_moltbook(self.sandbox)]
        idle = [] if landed else ["nothing was written, so nothing was tested"]
        return [*idle, *compare(journal, landed, {a.id for a in self.drafts()}), *avoidable(self.sandbox.breaches())]


@contextmanager
def crowd(path, server, size):
    with ExitStack() as stack:
        home = Crowd(path, lambda app: stack.enter_context(serving(app)), server, size)
        yield stack.enter_context(home.opened())
