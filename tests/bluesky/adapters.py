"""Bluesky's sandbox and its reference servers, behind one set of calls for playing the other people."""

import os
from dataclasses import dataclass
from functools import partial
from secrets import token_hex

from greenroom.app.installed import FEATURES
from greenroom.core.clock import iso
from greenroom.core.integration import Enrolment
from greenroom.loop.catalogue import Catalogue
from greenroom.networks.bluesky.integration import Bluesky
from greenroom.networks.bluesky.sandbox import BlueskySandbox
from scripts.bluesky_users import POSTS, User, indexed, strong
from tests.social.adapter import Adapter
from tests.social.relay import Relay, relayed, where_running
from tests.x.scene import Scene

URL = os.getenv("TEST_BLUESKY_URL")
PROFILES = "app.bsky.actor.profile"
LABELLED = {"labels": {"$type": "com.atproto.label.defs#selfLabels", "values": [{"val": "bot"}]}}


@dataclass
class Message:
    id: str
    record: dict


class OnBluesky(Adapter):
    name, block_list, why_blocked = "bluesky", "never_answer", "opted out"

    def options(self):
        return {"catalogue": Catalogue([Bluesky()], FEATURES)}

    def open_scene(self):
        self.scene, self.world = Scene(self.theatre, self.name), self.sandbox.world
        self.set_profile(LABELLED)
        return self.scene

    def handle(self, name):
        return f"{name}.bsky.social"

    def did(self, name="wren"):
        return f"did:plc:{self.world.user(name).id}"

    def block(self, name):
        super().block(self.handle(name.lower()))

    def writes(self):
        return [line for line in super().writes() if "Session" not in line]

    def ask_for_post(self):
        self.scene.task(tools=("bluesky_post",))

    def drop_challenges(self):
        pass

    def answers(self, message):
        return [
            each for each in self.published() if each.record.get("reply", {}).get("parent", {}).get("uri") == message.id
        ]

    def say(self, text="what is a backup for?", author="kit", after=None, *, tags="wren", hours_ago=0):
        parent = after and self.world.posts[after.id]
        post = self.world.add(self.world.user(author), f"@{tags} {text}" if tags else text, parent)
        post.created_at -= hours_ago * 3600
        return Message(post.id, self.sandbox.show(post)["record"])

    def published(self, name="wren"):
        mine = f"at://{self.did(name)}/{POSTS}/"
        return [Message(uri, record) for uri, record in self.sandbox.records.items() if uri.startswith(mine)]

    def shown_below(self, message):
        return [post.id for post in self.world.posts[message.id].answers]

    def profile(self):
        return self.sandbox.records[f"at://{self.did()}/{PROFILES}/self"]

    def set_profile(self, record):
        self.sandbox.records[f"at://{self.did()}/{PROFILES}/self"] = {"$type": PROFILES, **record}

    def delete(self, message, author):
        where = {"repo": self.did(author), "collection": POSTS, "rkey": message.id.split("/")[-1]}
        self.sandbox._deleteRecord(self.world.user(author), where)

    def gate(self, message, author):
        self.world.posts[message.id].gated = True

    def block_account(self, message, author):
        self.world.user(author).blocks_the_cast = True

    def like(self, message, author):
        self.world.posts[message.id].likers.add(self.world.user(author))


class RealServer(Relay, BlueskySandbox):
    url, host = URL, "localhost"
    added_headers = {"x-ratelimit-bypass": "stranger"}  # hours of polls are made in seconds

    def __init__(self, *args):
        super().__init__(*args)
        self._users, self._suffix = {}, token_hex(3)

    def user(self, name):
        if name not in self._users:
            self._users[name] = User.new(URL, f"{name}-{self._suffix}")
        return self._users[name]

    def enrol(self, profile, settings):
        return Enrolment(self.user(profile.id).keys(), {"base_url": f"http://{self.host}"})

    def settle(self, request, reply):
        if request.url.path.endswith("putRecord") and POSTS in (uri := reply.json().get("uri", "")):
            indexed(lambda: self.user("onlooker").views(uri))


class OnRealBluesky(OnBluesky):
    short_timeout = 5

    def options(self):
        return relayed(Bluesky, RealServer)

    def handle(self, name):
        return "@" * name.startswith("@") + self.sandbox.user(name.lstrip("@")).handle

    def did(self, name="wren"):
        return self.sandbox.user(name).did

    def say(self, text="what is a backup for?", author="kit", after=None, *, tags="wren", hours_ago=0):
        user, at = self.sandbox.user(author), iso(self.theatre.clock.now() - hours_ago * 3600)
        parent = after and user.views(after.id)[0]
        view = user.post(text, tags and self.sandbox.user(tags), parent, **({"createdAt": at} if hours_ago else {}))
        # Notifications and counts follow the post by a moment.
        listed = partial(self.sandbox.user(tags or "wren").call, "app.bsky.notification.listNotifications")
        indexed(lambda: any(each["uri"] == view["uri"] for each in listed()["notifications"]))
        indexed(lambda: not after or user.views(after.id)[0]["replyCount"])
        return Message(view["uri"], view["record"])

    def published(self, name="wren"):
        return [Message(each["uri"], each["value"]) for each in self.sandbox.user(name).records()]

    def shown_below(self, message):
        return [each["uri"] for each in self.sandbox.user("onlooker").replies(message.id)]

    def profile(self):
        return self.sandbox.user("wren").records(PROFILES)[0]["value"]

    def set_profile(self, record):
        body = {"repo": self.did(), "collection": PROFILES, "rkey": "self", "record": {"$type": PROFILES, **record}}
        self.sandbox.user("wren").call("com.atproto.repo.putRecord", body)

    def delete(self, message, author):
        self.sandbox.user(author).delete(message.id)

    def gate(self, message, author):
        self.sandbox.user(author).create(
            "app.bsky.feed.threadgate", message.id.split("/")[-1], post=message.id, allow=[]
        )
        indexed(lambda: self.sandbox.user("wren").views(message.id)[0]["viewer"].get("replyDisabled"))

    def block_account(self, message, author):
        self.sandbox.user(author).create("app.bsky.graph.block", subject=self.did())
        indexed(lambda: not self.sandbox.user("wren").views(message.id))

    def like(self, message, author):
        user = self.sandbox.user(author)
        user.create("app.bsky.feed.like", subject=strong(user.views(message.id)[0]))
        indexed(lambda: user.views(message.id)[0]["likeCount"])


BLUESKY = (OnBluesky, where_running(OnRealBluesky, "TEST_BLUESKY_URL", ".ci/bluesky"))
