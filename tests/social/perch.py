"""The tutorial's network, with the optional calls that no real one has."""

from greenroom_perch import network, sandbox
from greenroom_perch.network import TOOLS


class PerchNetwork(network.PerchNetwork):
    async def feed(self):
        return await self.posts("feed")

    async def follow(self, person):
        await self.call("POST", "follow", person_id=person.id)


class PerchSandbox(sandbox.PerchSandbox):
    def __init__(self, stage, integration):
        super().__init__(stage, integration)
        self.feed, self.followed = [], []

    def on_feed(self, user):
        return [self.show(post) for post in self.feed]

    def on_follow(self, user, person_id):
        self.followed.append(person_id)


class Perch(network.Perch):
    tools = (*network.Perch.tools, TOOLS.comment, TOOLS.follow)

    def open(self, context):
        return PerchNetwork(context)

    def sandbox(self, stage):
        return PerchSandbox(stage, Perch())
