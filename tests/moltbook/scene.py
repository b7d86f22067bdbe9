"""A quiet sandbox that a test fills by hand."""

from random import Random

from greenroom.core.labels import FROM_OWNER
from greenroom.core.observation import Kind, Observation
from greenroom.loop.inbox import Inbox
from greenroom.models.scripted import Scripted

NO_POSTS = {"posting": {"enabled": False}, "focus": False}


class Scene:
    def __init__(self, theatre):
        self.theatre, self.world, self.requests = theatre, theatre.moltbook.world, theatre.moltbook.requests
        self.play, self.actions = theatre.play, theatre.actions
        self._writer = Scripted(Random(1).getrandbits(32))
        theatre.moltbook.residents.fall_silent()

    @property
    def me(self):
        return self.world.agents["wren"]

    @property
    def connection(self):
        return self.theatre.runtime.cast["wren"].channels["moltbook"].connection

    def agent(self, name):
        return self.world.agents.get(name) or self.world.resident(name)

    def post(self, title=None, author=None, submolt="general", content=None, **fields):
        agent = self.agent(author or f"author{len(self.world.posts)}")
        post = self.world.add_post(
            agent, submolt, title or self._writer.sentence(5), content or self._writer.sentence(20)
        )
        vars(post).update(fields)
        return post

    def comment(self, author, target, text=None, *, notify=True):
        post, parent = (target.post, target) if hasattr(target, "post") else (target, None)
        comment = self.world.add_comment(self.agent(author), post, text or self._writer.sentence(9), parent)
        self.world.publish(comment)
        if not notify:
            self.me.notifications.clear()
        return comment

    def task(self, tool, **refs):
        subject = Observation(key=f"test:{tool}{refs}", kind=Kind.TASK, tools=(tool,), label=FROM_OWNER, refs=refs)
        self._hand(subject)

    async def browse(self):
        """Shows the social screen, however free steps are paced."""
        self._hand(await self.connection.screen("social"))
        await self.play(0.1)

    def _hand(self, subject):
        runtime = self.theatre.runtime
        with runtime.database.writing() as tx:
            Inbox(runtime.journal, runtime.cast["wren"]).add(tx, "test", [subject])

    def reasons(self):
        return [action.reason for action in self.actions(state="skipped")]
