"""Mastodon's sandbox and a real server, behind one set of calls for playing the other people."""

from functools import cache
from types import SimpleNamespace

from greenroom.app.installed import FEATURES
from greenroom.core.html_walk import visible_text
from greenroom.core.integration import Enrolment
from greenroom.loop.catalogue import Catalogue
from greenroom.networks.mastodon.integration import Mastodon
from greenroom.networks.mastodon.sandbox import MastodonSandbox
from greenroom.networks.mastodon.settings import TOKEN
from tests.mastodon.server import URL, User
from tests.social.adapter import Adapter
from tests.social.relay import Relay, relayed, where_running
from tests.support.servers import wait_until
from tests.x.scene import Scene


def read(status):
    """A status, with its words as `said`. snac2 shows each mention with its domain."""
    said = visible_text(status["content"]).replace(f"@{URL.removeprefix('http://')}" if URL else "\0", "")
    return SimpleNamespace(**{"in_reply_to_id": None, "spoiler_text": "", **status, "said": said})


class OnMastodon(Adapter):
    name, block_list, why_blocked = "mastodon", "never_answer", "opted out"

    def options(self):
        return {"catalogue": Catalogue([Mastodon()], FEATURES)}

    def open_scene(self):
        scene, self.world = Scene(self.theatre, self.name), self.sandbox.world
        self.profile(bot=True)
        return scene

    def handle(self, name):
        return name

    def profile(self, name="wren", **changes):
        self.sandbox.details[self.world.user(name)] |= changes
        return self.sandbox.details[self.world.user(name)]

    def say(self, text="what is a backup for?", author="kit", after=None, *, to="wren", **fields):
        post = self.world.add(self.world.user(author), f"@{to} {text}", after and self.world.posts[after.id])
        self.sandbox.details[post] |= fields
        return read(self.sandbox.show(post))

    def published(self):
        return [read(self.sandbox.show(post)) for post in self.world.user("wren").posts if not post.deleted]

    def answers(self, message):
        return [each for each in self.published() if each.in_reply_to_id == message.id]

    def ask_for_post(self):
        self.scene.task(tools=("mastodon_post",))

    def drop_challenges(self):
        pass


class RealServer(Relay, MastodonSandbox):
    url = URL

    def __init__(self, *args):
        super().__init__(*args)
        self.user = cache(User.new)

    def enrol(self, profile, settings):
        return Enrolment({TOKEN: self.user(profile.id).token}, {"base_url": f"https://{self.host}"})


class OnRealMastodon(OnMastodon):
    def options(self):
        self._said, self._on_their_way = [], set()
        return relayed(Mastodon, RealServer)

    def handle(self, name):
        return self.sandbox.user(name).handle

    def block(self, name):
        super().block("@" * name.startswith("@") + self.handle(name.lstrip("@").lower()).title())

    def profile(self, name="wren", **changes):
        user = self.sandbox.user(name)
        return user.profile(**{field: value for field, value in changes.items() if user.profile()[field] != value})

    def say(self, text="what is a backup for?", author="kit", after=None, *, to="wren", **fields):
        status = self.sandbox.user(author).post(f"@{self.handle(to)} {text}", after and after.id, **fields)
        self._said.append(status["id"])
        self._on_their_way |= {status["id"]} if to == "wren" else set()
        return read(status)

    async def minutes(self, minutes):
        """The server takes seconds to deliver, even to its own accounts, and simulated time would not wait."""
        wait_until(lambda: self._on_their_way <= self.sandbox.user("wren").mentions().keys())
        await super().minutes(minutes)

    def published(self):
        """Private replies are not on its profile."""
        wren = self.sandbox.user("wren")
        statuses = [*wren.listed()[::-1], *(each for said in self._said for each in wren.answers_to(said))]
        return [*map(read, {each["id"]: each for each in statuses}.values())]


MASTODON = (OnMastodon, where_running(OnRealMastodon, "TEST_MASTODON_URL", ".ci/snac"))
