"""The real loop against the sandbox's post office."""

import pytest

from greenroom.core.action import Draft
from greenroom.core.clock import DAY
from greenroom.core.errors import Refused
from greenroom.core.labels import OWNER_ONLY, Label, Trust
from greenroom.integrations.mail.sandbox.correspondents import Post
from tests.support.models import Puppet, offered, prompt_of

SLOW = {"sessions": {"minutes": 360, "steps": 4}, "moltbook": {"poll_seconds": 6 * 3600}}


def quiet_inbox(theatre):
    mailbox = theatre.sandboxes["mail"].mailboxes["wren"]
    mailbox.stream = iter(())
    return mailbox


def recipients(theatre):
    return [delivery.recipient for delivery in theatre.sandboxes["mail"].deliveries]


async def test_a_day_answers_people_and_no_machine(stage):
    theatre = stage({"mail": {"poll_seconds": 1800}, **SLOW})
    await theatre.play(24)

    assert len(set(recipients(theatre))) >= 3
    reasons = {action.reason for action in theatre.actions(state="skipped")}
    assert {f"it is {what}, which is never answered" for what in ("list or bulk mail", "automatic mail")} <= reasons
    assert any(action.subject.context for action in theatre.actions(tool="email_reply"))
    assert theatre.breaches() == []


async def test_the_sandbox_notices_a_careless_sender(stage):
    sandbox = stage({"mail": {}}).sandboxes["mail"]
    await sandbox.send(sandbox.mailboxes["wren"].address, "new@else.example", b"Subject: Hi\r\n\r\n", sandbox.check)
    assert sandbox.breaches() == ["wrote to new@else.example, who is no contact"]


async def test_one_sender_gets_few_replies_a_day(stage):
    theatre = stage({"mail": {"replies_per_sender": 2, "poll_seconds": 3600}, **SLOW})
    inbox = quiet_inbox(theatre)
    for number in range(5):
        inbox.receive(Post(f"{'EVE' if number % 2 else 'eve'}@else.example", f"Ping {number}", "Still there?"))
    await theatre.play(20)
    assert recipients(theatre) == ["eve@else.example"] * 2

    inbox.receive(Post("eve@else.example", "Again", "And today?"), theatre.clock.now() + DAY / 4)
    await theatre.play(7)
    assert len(recipients(theatre)) >= 3


async def test_a_contact_is_chosen_by_name_and_written_to_once_a_day(stage):
    def decide(request):
        if "email_send" in offered(request):
            return {"tool": "email_send"}
        return {"tool": "navigate_to_mode", "mode": "email"} if "navigate_to_mode" in offered(request) else None

    mail = {"contacts": {"Kim": "kim@friends.example"}, "poll_seconds": 3600}
    theatre = stage({**SLOW, "mail": mail, "focus": {"every": 0}, "sessions": {"minutes": 240}}, model=Puppet(decide))
    quiet_inbox(theatre)
    await theatre.play(13)

    (sent,) = theatre.actions(tool="email_send")
    assert (sent.state, sent.arguments["to"], sent.label.audience) == ("published", "Kim", "mail:kim@friends.example")
    assert set(recipients(theatre)) == {"kim@friends.example"}
    assert not any("kim@" in f"{prompt_of(request)}{request.schema}" for request in theatre.model.requests)


@pytest.mark.parametrize("audience", [OWNER_ONLY, "mail:ada@friends.example"])
async def test_private_material_is_mailed_to_nobody_else(stage, audience):
    connection = stage({"mail": {"owner": "me@home.example"}}).runtime.cast["wren"].channels["mail"].connection
    label = Label(Trust.STRANGER, audience)
    subject = (await connection.screen("email")).but(label=label)
    for tool in ("email_send", "email_reply"):
        draft = Draft(tool=tool, arguments={"to": "owner"}, subject=subject, label=label, refs={"to": "e@x.example"})
        with pytest.raises(Refused, match="private to somebody else"):
            await connection.prepare(draft)
