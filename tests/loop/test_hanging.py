"""A service that hangs delays only itself. Each hang here lasts until the character has answered on another network."""

import asyncio
import re

import pytest
from sqlalchemy import update

from greenroom.core.clock import MINUTE
from greenroom.core.look_ups import LookUp
from greenroom.loop.sessions import latest_session
from greenroom.store.leases import think_unit
from greenroom.store.tables.loop import observations, units
from tests.mcp.props import is_choosing
from tests.moltbook.scene import NO_POSTS
from tests.moltbook.scene import Scene as OnMoltbook
from tests.support.models import Puppet, offered
from tests.x.scene import Scene as OnX


class Hang:
    """Two minutes into it, somebody mentions the character on X."""

    def __init__(self, stage, request=None, **settings):
        settings = {**NO_POSTS, "moltbook": {}, "x": {"poll_seconds": 60}, **settings}
        self.theatre = stage(settings, model=Puppet(self._decide), approve=False)
        self.theatre.runtime.patience = 0.02
        self.moltbook, self.x = OnMoltbook(self.theatre), OnX(self.theatre)
        self.has_begun = self.was_outlasted = False
        self.meanwhile = lambda: None
        self._over = asyncio.Event()
        self._request = request
        self.theatre.moltbook.apps[self.theatre.moltbook.host].add_middleware(self._middleware)

    def _middleware(self, app):
        async def hanging(scope, receive, send):
            if self._request and re.search(self._request, scope["path"]):
                await self.once()
            await app(scope, receive, send)

        return hanging

    async def once(self, query=""):
        if not self.has_begun:
            self.has_begun = True
            self.theatre.clock.time += 2 * MINUTE
            self.x.mention()
            await asyncio.wait_for(self._over.wait(), 25)
            self.was_outlasted = True
        return "high tide at noon"

    def _decide(self, request):
        if is_choosing(request):
            return {"look_ups": [{"name": "tides"}]}
        if "x_reply" in offered(request):
            self.meanwhile()
            self._over.set()
        return None

    async def drafts(self):
        await self.theatre.play(0.05)
        assert self.was_outlasted
        return sorted(action.tool for action in self.theatre.actions(state="waiting") if action.content)


@pytest.mark.parametrize(
    "request_path",
    ["/agents/status", "/notifications", "/feed", "/posts/[^/]+$"],
    ids=["a check", "a poll", "a feed", "a thread"],
)
async def test_another_network_is_served_meanwhile_and_nothing_is_lost_or_doubled(stage, request_path):
    hang = Hang(stage, request_path)
    hang.moltbook.post()
    hang.moltbook.comment("kit", hang.moltbook.post(author="wren"))

    assert await hang.drafts() == ["comment_post", "reply_to_comment", "x_reply"]
    assert len([*filter(offered, hang.theatre.model.requests)]) == 3
    assert hang.theatre.told("problem") == []


async def test_a_reply_overtakes_a_look_up_that_hangs(stage):
    hang = Hang(stage)
    vars(hang.theatre.runtime.cast["wren"])["look_ups"] = {"tides": LookUp("tides", "the tides", hang.once, None)}
    hang.moltbook.post()

    assert await hang.drafts() == ["comment_post", "x_reply"]
    assert "high tide" in str(hang.theatre.actions(tool="comment_post")[0].background)


async def test_steps_that_overlap_are_all_counted_and_keep_to_the_sessions_limit(stage):
    hang = Hang(stage, "/posts/[^/]+/comments", sessions={"steps": 2})
    for _ in range(3):
        hang.moltbook.comment("kit", hang.moltbook.post())

    assert await hang.drafts() == ["comment_post", "x_reply"]
    with hang.theatre.runtime.database.reading() as tx:
        assert latest_session(tx, "wren").steps == 2


async def test_what_comes_after_a_takeover_is_not_filed(stage):
    hang = Hang(stage, "/notifications")
    hang.moltbook.comment("kit", hang.moltbook.post(author="wren"))

    def take_over():
        with hang.theatre.runtime.database.writing() as tx:
            tx.execute(update(units).filter_by(name=think_unit("wren")).values(epoch=units.c.epoch + 1))

    hang.meanwhile = take_over
    while not hang.has_begun:
        outcome = await hang.theatre.units.run(think_unit("wren"))

    assert outcome is None
    assert hang.theatre.model.offering("x_reply")
    assert hang.theatre.actions(tool="x_reply") == []
    with hang.theatre.runtime.database.reading() as tx:
        assert tx.execute(observations.select().filter_by(channel="moltbook")).all() == []


async def test_a_session_stays_open_for_the_finds_of_a_slow_feed(stage):
    hang = Hang(stage, "/feed")
    hang.moltbook.post()

    assert await hang.drafts() == ["comment_post", "x_reply"]
    with hang.theatre.runtime.database.reading() as tx:
        session = latest_session(tx, "wren")
    assert (session.scheduled, session.steps) == (True, 2)
