"""What the conformance suite needs of each network: how to address the character, and how to see its answers."""

from greenroom.app.installed import FEATURES
from greenroom.loop.catalogue import Catalogue
from tests.bluesky.adapters import BLUESKY
from tests.mastodon.adapters import MASTODON
from tests.moltbook import scene as moltbook
from tests.social.adapter import Adapter
from tests.social.perch import Perch
from tests.x import scene as microblog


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


ADAPTERS = (OnMoltbook, OnX, OnPerch, *BLUESKY, *MASTODON)
