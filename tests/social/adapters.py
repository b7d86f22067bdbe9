"""What the conformance suite needs of each network: how to address the character, and how to see its answers."""

from dataclasses import replace

from greenroom.app.installed import FEATURES
from greenroom.loop.catalogue import Catalogue
from greenroom.social.sandbox.faults import Fault
from tests.moltbook import scene as moltbook
from tests.social.perch import Perch
from tests.x import scene as microblog


class Adapter:
    def __init__(self, stage, section=None, settings=None, **options):
        front_matter = {**moltbook.NO_POSTS, **(settings or {}), self.name: {"poll_seconds": 60, **(section or {})}}
        self.theatre = stage(front_matter, **self.options(), **options)
        self.sandbox, self.actions = self.theatre.sandboxes[self.name], self.theatre.actions
        self.scene = self.open_scene()

    def options(self):
        return {}

    async def minutes(self, minutes):
        await self.theatre.play(minutes / 60)

    def fault(self, kind, **when):
        self.sandbox.faults.append(Fault(kind=kind, **when))

    def writes(self):
        return [line for line in self.sandbox.requests if line.startswith("POST") and "verify" not in line]

    def about(self, message):
        return [each for each in self.actions() if each.subject.key.endswith(message.id)][-1]

    def decide(self, how):
        for action in self.actions(state="waiting"):
            with self.theatre.runtime.database.writing() as tx:
                getattr(self.theatre.runtime.approvals, how)(tx, action.id)

    def block(self, name):
        (wren,) = self.theatre.cast
        section = wren.sections[self.name].model_copy(update={self.block_list: (name,)})
        self.theatre.cast = [replace(wren, sections={**wren.sections, self.name: section})]
        self.theatre.restart()


class OnX(Adapter):
    name, block_list, why_blocked = "x", "never_answer", "opted out"

    def open_scene(self):
        return microblog.Scene(self.theatre, self.name)

    def say(self, text="what is a backup for?", author="kit", after=None):
        """`after` is an earlier message, whose conversation this one continues."""
        return self.scene.mention(f"@wren {text}" if after else text, author, parent=after)

    def answers(self, message):
        return [post for post in message.answers if post.author.token]

    def ask_for_post(self):
        self.scene.task(tools=(f"{self.name}_post",))

    def published(self):
        return self.scene.posts()

    def drop_challenges(self):
        pass


class OnPerch(OnX):
    name = "perch"

    def options(self):
        return {"catalogue": Catalogue([Perch()], FEATURES)}


class OnMoltbook(Adapter):
    name, block_list, why_blocked = "moltbook", "blocked_authors", "block list"

    def open_scene(self):
        scene = moltbook.Scene(self.theatre)
        self._own = scene.post(author="wren")
        return scene

    def say(self, text=None, author="kit", after=None):
        return self.scene.comment(author, self._own, text)

    def answers(self, message):
        return message.replies

    def ask_for_post(self):
        self.scene.task("create_post")

    def published(self):
        return [*self.scene.me.posts[1:], *self.scene.me.comments]

    def drop_challenges(self):
        self.scene.me.trusted = True


ADAPTERS = (OnMoltbook, OnX, OnPerch)
