import pytest

from greenroom.app.journal import read_trace
from greenroom.models.backend import Completion
from greenroom.models.budget import spent
from greenroom.social.sandbox.faults import Fault
from tests.support.models import Puppet, offered, prompt_of
from tests.support.theatre import PERSONA


async def test_a_model_that_cannot_write_a_post_is_asked_less_and_less(stage):
    model = Puppet(lambda request: {"content": "Too short."} if "create_post" in offered(request) else None)
    theatre = stage({"focus": False}, model=model)
    await theatre.play(24)

    assert theatre.actions(tool="create_post", state="published") == []
    assert 4 <= len(model.offering("create_post")) <= 20, "every 15 minutes, with a rewrite, would be 192"


async def test_a_step_with_no_usable_answer_is_dropped_and_recorded(stage):
    theatre = stage({"sessions": {"steps": 2, "free_share": 0}}, model=Puppet(lambda request: Completion("Hello!")))
    await theatre.play(0.01)

    assert [(action.state, action.reason) for action in theatre.actions()] == [
        ("dropped", "the answer is not JSON")
    ] * 2


async def test_a_tool_that_was_not_offered_is_not_used(stage):
    answer = '{"action": {"tool": "create_post", "title": "Mine", "content": "%s"}}' % ("Long enough to pass. " * 5)
    theatre = stage({"posting": {"enabled": False}}, model=Puppet(lambda request: Completion(answer)))
    await theatre.play(0.1)

    assert {action.state for action in theatre.actions() if action.trace_id} == {"dropped"}


@pytest.mark.parametrize("prompting", ["open", "guided"])
async def test_every_step_starts_with_the_same_bytes_and_the_whole_persona(stage, prompting):
    theatre = stage({"prompting": prompting})
    await theatre.play(3)

    steps = theatre.model.offering("comment_post")
    assert len({str(request.messages[:-1]) for request in steps if len(offered(request)) <= 4}) == 1
    assert all(prompt_of(request).startswith(PERSONA) for request in steps)


async def test_traces_are_kept_only_for_their_days(stage):
    theatre = stage({"trace_days": 0.1})
    await theatre.play(4)

    first, *_, last = [action for action in theatre.actions() if action.trace_id]
    with theatre.runtime.database.reading() as tx:
        assert read_trace(tx, first.trace_id) is None
        assert read_trace(tx, last.trace_id)["messages"]


async def test_a_spent_budget_stops_calls_until_the_next_day(stage):
    theatre = stage({"budget": {"tokens": 3000}})
    await theatre.play(15)
    calls = len(theatre.model.requests)
    with theatre.runtime.database.reading() as tx:
        assert 1000 < spent(tx, "wren", theatre.clock.now()).tokens <= 3000
    assert "budget.tokens" in theatre.told("problem")[0]

    await theatre.play(2)
    assert len(theatre.model.requests) > calls


async def test_one_unreadable_thread_holds_up_nothing_else(stage):
    theatre = stage({"posting": {"enabled": False}})
    theatre.moltbook.residents.catch_up()
    for post in theatre.moltbook.world.posts.values():
        post.comment_count = 1  # a post without comments has no thread to read
    theatre.moltbook.faults.append(Fault(kind="error", request="^GET /posts/.*/comments$", times=2))
    await theatre.play(0.01)

    assert len(theatre.actions(tool="comment_post")) >= 5
    assert any("could not be read" in notice for notice in theatre.told("notice"))
