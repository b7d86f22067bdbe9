"""Apprise, against a server on loopback."""

import asyncio
import itertools

import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from greenroom.app.access import ControlRoomSettings
from greenroom.app.running.notifications import GATHER_SECONDS, RETRY_SECONDS, Notifier
from greenroom.character.environment import Environment
from greenroom.core.clock import MINUTE
from greenroom.core.errors import GreenroomError
from greenroom.models.backend import ModelDown

PAGE = "https://room.example.org"
FEW = {"sessions": {"steps": 4, "minutes": 3}}


class Phone:
    def __init__(self, serve):
        self.heard, self.status = [], 200
        url = serve(Starlette(routes=[Route("/private-topic", self._hear, methods=["POST"])]))
        self.address = url.replace("http", "json") + "/private-topic"

    async def _hear(self, request):
        if self.status == 200:
            self.heard.append(await request.json())
        return Response(status_code=self.status)


async def notifier_for(theatre, *phones):
    environment = Environment({"GREENROOM_NOTIFY": ", ".join(phone.address for phone in phones)})
    notifier = Notifier(theatre.runtime, ControlRoomSettings.read(environment), PAGE)
    await notifier.begin()
    return notifier


async def test_drafts_are_told_together_and_once_by_any_number_of_processes(stage, serve):
    theatre, phone = stage(FEW, approve=False), Phone(serve)
    first = await notifier_for(theatre, phone)
    await theatre.play(0.001)
    await first.send_due()
    assert phone.heard == []

    decided, *waiting = theatre.actions(state="waiting")
    await theatre.review.reject([decided.id])
    theatre.clock.time += GATHER_SECONDS
    theatre.restart()
    second = await notifier_for(theatre, phone)
    await asyncio.gather(first.send_due(), second.send_due())
    await (await notifier_for(theatre, phone)).send_due(gather=False)

    (message,) = phone.heard
    assert message["message"].splitlines() == [
        f"wren: {draft.tool.replace('_', ' ')} {PAGE}/#draft-{draft.id}" for draft in waiting
    ]
    assert message["title"] == f"Greenroom: {len(waiting)} drafts are waiting"

    await theatre.play(0.1)
    await second.send_due()
    assert len(phone.heard) == 1
    theatre.clock.time += 5 * MINUTE
    await second.send_due()
    assert len(phone.heard) == 2
    assert f"#draft-{waiting[0].id}\n" not in phone.heard[1]["message"]


async def test_an_address_that_is_down_catches_up_and_the_other_hears_nothing_twice(stage, serve, caplog):
    theatre, up, down = stage(FEW, approve=False), Phone(serve), Phone(serve)
    notifier, down.status = await notifier_for(theatre, up, down), 500
    await theatre.play(0.01)
    await notifier.send_due()
    down.status = 200
    await notifier.send_due()
    assert (len(up.heard), down.heard) == (1, [])

    theatre.clock.time += RETRY_SECONDS
    await notifier.send_due()
    assert down.heard == up.heard
    assert "address 2 of GREENROOM_NOTIFY" in caplog.text
    assert theatre.runtime.redactor.scrub(up.address) == "[secret]"


@pytest.mark.parametrize("trouble", ["frozen", "budget"])
async def test_what_stops_a_character_is_told_once_and_auto_drafts_are_not(stage, serve, trouble):
    budget = {"budget": {"tokens": 10}} if trouble == "budget" else {}
    theatre, phone = stage({**FEW, "approval": "auto", **budget}), Phone(serve)
    notifier = await notifier_for(theatre, phone)
    await theatre.play(0.001)
    if trouble == "frozen":
        await notifier.send_due(gather=False)
        theatre.moltbook.world.suspend(theatre.moltbook.world.agents["wren"], "spam")
    for _ in range(3):
        await theatre.play(0.2)
        await notifier.send_due()

    (message,) = phone.heard
    assert message["type"] == "warning"
    assert trouble in message["message"] and "#draft" not in message["message"]


async def test_a_dead_model_overtakes_the_gap_once(stage, serve):
    theatre, phone = stage({"sessions": {"steps": 2, "minutes": 1}}, approve=False), Phone(serve)
    notifier, attempts = await notifier_for(theatre, phone), itertools.count(1)
    await theatre.play(0.01)
    await notifier.send_due()

    def fail(request):
        raise ModelDown(f"the model is down (attempt {next(attempts)})", retry_after=30)

    theatre.model.decide = fail
    for _ in range(4):
        await theatre.play(1 / 60)
        await notifier.send_due()

    assert next(attempts) > 3
    assert [message["type"] for message in phone.heard] == ["info", "warning"]
    assert "the model is down" in phone.heard[1]["message"]


async def test_an_unknown_address_is_refused_without_being_repeated(stage):
    with pytest.raises(GreenroomError, match="GREENROOM_NOTIFY: address 1") as failure:
        Notifier(stage().runtime, ControlRoomSettings(notify="nowhere://hunter2hunter2"), PAGE)
    assert "hunter2" not in str(failure.value)


async def test_no_address_may_cross_the_internet_unencrypted(stage):
    runtime = stage().runtime
    for address in ("ntfy://ada:hunter2@example.org/topic", "gotify://example.org/hunter2", "json://example.org/x"):
        with pytest.raises(GreenroomError, match="address 1 would cross the internet unencrypted") as failure:
            Notifier(runtime, ControlRoomSettings(notify=address), PAGE)
        assert "hunter2" not in str(failure.value)
    for address in ("ntfy://topic", "gotifys://example.org/key", "gotify://192.168.1.9/key", "tgram://123456789:a_b/1"):
        Notifier(runtime, ControlRoomSettings(notify=address), PAGE)
