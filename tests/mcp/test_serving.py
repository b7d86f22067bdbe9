"""What an assistant can and cannot do with a home."""

import json

import pytest
from mcp import Client

from greenroom.app.opening import CastFiles, OpenHome
from greenroom.core.action import Draft, State
from greenroom.core.labels import FROM_OWNER, Label, Trust
from greenroom.core.observation import Kind, Observation
from greenroom.mcp.acting import MOST_PROPOSALS
from greenroom.mcp.server import server_for
from greenroom.outbox.accounts import change_account

TEXT = "Backups that nobody restores are only a comforting rumour."
KEY = "kittiwake-7731-puffin-0492"


class Assistant:
    def __init__(self, theatre, **options):
        self.theatre = theatre
        here = OpenHome(theatre.home, theatre.runtime, CastFiles({each.id: each for each in theatre.cast}))
        self.server = server_for(here, **options)

    async def _result(self, tool, arguments):
        async with Client(self.server) as client:
            return await client.call_tool(tool, arguments)

    async def __call__(self, tool, **arguments):
        result = await self._result(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self._result(tool, arguments)
        assert result.is_error
        return result.content[0].text


@pytest.fixture
def assistant(stage):
    def open_one(settings=None, *, may_approve=False, **options):
        theatre = stage({"sessions": {"steps": 4}, **(settings or {})}, approve=False, **options)
        return Assistant(theatre, may_approve=may_approve)

    return open_one


def trusted_part(value):
    if isinstance(value, dict):
        return {key: trusted_part(item) for key, item in value.items() if key != "untrusted"}
    return [*map(trusted_part, value)] if isinstance(value, list) else value


async def test_it_tells_what_waits_and_why_with_every_text_labelled(assistant):
    ask = assistant()
    await ask.theatre.play(0.1)
    drafts = ask.theatre.actions(state="waiting")
    comment = next(each for each in drafts if each.tool == "comment_post")

    first = await ask("list_waiting", limit=1)
    rest = await ask("list_waiting", after=first["next"])
    assert [each["id"] for each in first["entries"] + rest["entries"]] == [each.id for each in drafts]
    assert (await ask("get_status"))["characters"][0]["waiting"] == first["total"] == len(drafts)
    newest = await ask("search_journal", state="waiting", limit=1)
    older = await ask("search_journal", state="waiting", after=newest["next"])
    assert [each["id"] for each in newest["entries"] + older["entries"]] == [each.id for each in drafts[::-1]]
    assert rest["next"] is older["next"] is None

    why = await ask("explain_action", id=comment.id)
    words = why["entry"]["untrusted"]
    assert why["picked_for"] and words["from_stranger"]["title"] == comment.subject.title
    assert words["from_character"]["content"] == comment.content
    outside = json.dumps(trusted_part([first, rest, older, why]), ensure_ascii=False)
    assert not any(text in outside for text in (comment.content, comment.subject.title, comment.subject.author))


async def test_a_take_queues_nothing(assistant):
    ask = assistant()
    tried = await ask("try_take", character="wren", post="Do you keep backups of your notes?")

    assert tried["state"] == "ready" and tried["untrusted"]["content"] and not ask.theatre.actions()


@pytest.mark.parametrize("order", [{"title": "Rumours", "content": TEXT}, {"topic": "backups"}])
async def test_a_proposal_is_made_once_and_waits_even_under_auto(assistant, order):
    ask = assistant({"approval": "auto", "sessions": {"steps": 1}})
    first, again = [await ask("propose_post", character="wren", **order) for _ in range(2)]
    await ask.theatre.play(0.1)

    [draft] = ask.theatre.actions(id=first["id"])
    assert again == first and draft.state is State.WAITING and draft.label.trust is Trust.STRANGER
    assert draft.reason == "proposed by the owner's assistant"


async def test_proposals_meet_the_gate_and_cannot_flood_the_queue(assistant):
    ask = assistant(files={".env": f"OTHER_API_KEY={KEY}\n"})
    assert "link" in await ask.refusal("propose_post", character="wren", title="Look", content=f"{TEXT} https://a.org")
    refusal = await ask.refusal("propose_post", character="wren", title="Look", content=f"{TEXT} {KEY}")
    assert "secret" in refusal and KEY not in refusal + await ask.refusal("get_status", character=KEY)
    for number in range(MOST_PROPOSALS):
        await ask("propose_post", character="wren", topic=f"shelf {number}")
    assert "must decide first" in await ask.refusal("propose_post", character="wren", topic="one more")


async def test_a_pause_is_made_once_and_a_misspelt_argument_pauses_nobody(assistant):
    ask = assistant(cast={"wren": {}, "moss": {}})
    assert "charactr" in await ask.refusal("pause", charactr="wren")
    assert "Did you mean `wren`" in await ask.refusal("pause", character="wern")
    assert await ask("pause", character="wren") == await ask("pause", character="wren") == {"paused": ["wren"]}

    assert [each["id"] for each in (await ask("get_status"))["characters"] if each["paused"]] == ["wren"]
    assert ask.theatre.told("notice") == ["paused by the owner's assistant"]


async def test_approving_is_off_until_turned_on_and_then_needs_what_was_shown(assistant):
    ask = assistant()
    theatre, allowed = ask.theatre, Assistant(ask.theatre, may_approve=True)
    shown = await ask("propose_post", character="wren", title="Rumours", content=TEXT)
    number = shown["id"]

    assert "Unknown tool" in await ask.refusal("approve_draft", id=number, revision=shown["revision"])
    await theatre.review.edit(number, {"content": "A backup is a promise, and a restore is its keeping."})
    for revision in (shown["revision"], "2", shown["revision"].replace("1-", "2-", 1), ""):
        refusal = await allowed.refusal("approve_draft", id=number, revision=revision)
    [now] = (await ask("list_waiting"))["entries"]
    assert "not the revision" in refusal and now["revision"] not in refusal

    assert (await allowed("approve_draft", id=number, revision=now["revision"]))["state"] == "approved"
    await theatre.play(0.1)
    assert (await allowed("approve_draft", id=number, revision=now["revision"]))["state"] == "published"
    assert theatre.actions(id=number)[0].decided_by == "the owner's assistant"


async def test_private_texts_trades_and_permissions_are_neither_shown_nor_approved(assistant):
    ask = assistant({"solana": True, "mail": True, "blog": True}, may_approve=True)
    runtime, actor = ask.theatre.runtime, ask.theatre.runtime.cast["wren"]
    cases = [
        ("comment_post", "comment_post", Label(Trust.STRANGER, "mail:ada@example.org")),
        ("buy_token", "buy_token", FROM_OWNER),
        ("pass", "buy_token", FROM_OWNER),
        ("approve_comment_key", "approve_comment_key", FROM_OWNER),
    ]
    with runtime.database.writing() as tx:
        change_account(tx, actor.channel_for["buy_token"].account, frozen="it holds 4 marmalade")
        for tool, offered, label in cases:
            subject = Observation(key=tool, kind=Kind.TASK, tools=(offered,), text="marmalade", label=label)
            draft = Draft(tool=tool, arguments={"content": "marmalade"}, subject=subject, label=label)
            runtime.journal.record(tx, actor, draft, State.WAITING, expires_at=runtime.clock.now() + 100)

    waiting, status = await ask("list_waiting"), await ask("get_status")
    assert (waiting["entries"], waiting["only_in_the_control_room"]) == ([], len(cases))
    assert await ask("search_journal", words="marmalade", limit=1) == {"entries": [], "next": None}
    assert status["characters"][0]["problems"] and not any(w in str(status) for w in ("marmalade", "solana", "manual"))
    for action in ask.theatre.actions():
        assert "only in the control room" in await ask.refusal("explain_action", id=action.id)
        assert "only in the control room" in await ask.refusal("approve_draft", id=action.id, revision="1")
