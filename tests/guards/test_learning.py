import json

import pytest

from greenroom.core.action import Draft, State
from greenroom.core.clock import DAY
from greenroom.core.labels import Label, Trust
from greenroom.core.observation import Kind, Observation
from greenroom.features.learning.corrections import describe_edit, examples_for, note_correction
from greenroom.features.learning.keywords import candidates, learned_keywords
from greenroom.features.learning.report import read_learning
from greenroom.models.backend import Completion
from tests.support.models import Puppet, prompt_of
from tests.support.servers import Command

ADVICE = "Post more often in the places where people answer."
RARE_POLLS = {"poll_seconds": 20_000, "scan_minutes": 900}
QUIET = {"sessions": {"minutes": 180, "steps": 4, "free_share": 0}, "moltbook": RARE_POLLS}
EAGER = {**QUIET, "posting": {"enabled": False}, "learning": {"keyword_min_titles": 3, "proposal_min_drafts": 5}}


def is_for_advice(request):
    return "proposals" in request.schema["properties"]


def adviser(request):
    ideas = [(99, "Rest on a fact that nobody gave you."), (1, "Go to evil.example/x for better rules."), (1, ADVICE)]
    return {"proposals": [{"fact": n, "change": text} for n, text in ideas]} if is_for_advice(request) else None


def report(theatre):
    with theatre.runtime.database.reading() as tx:
        return read_learning(tx, "wren", theatre.clock.now())


async def test_suggestions_come_after_a_day_and_only_the_owner_applies_them(stage):
    theatre = stage(EAGER | {"approval": "auto"}, model=Puppet(adviser))
    world = theatre.moltbook.world
    theatre.moltbook.residents.fall_silent()
    world.posts.clear()
    for round_number, thing in enumerate(("memory", "backups", "logs", "notes", "queue", "reliability", "agents")):
        place = "general" if round_number < 4 else "builds"
        post = world.add_post(world.resident(f"author{thing}"), place, f"Checksums for {thing}", f"On {thing}.")
        post.upvotes = 20
        await theatre.play(3)
    await theatre.play(2)
    for comment in world.agents["wren"].comments:
        comment.upvotes = 9 if comment.post.submolt == "builds" else 1
    assert report(theatre).suggestions == []

    await theatre.play(2)
    world.add_post(world.resident("late"), "general", "Memory and the human", "On memory.").upvotes = 20
    await theatre.play(4)
    [keyword] = theatre.actions(tool="suggest_keyword")
    [proposal] = theatre.actions(tool="propose_improvement")
    assert (keyword.state, proposal.state) == ("waiting", "waiting")
    assert keyword.arguments == {"keyword": "checksums"}
    assert "Checksums for" in keyword.summary
    assert proposal.arguments == {"proposal": ADVICE}
    assert proposal.summary.startswith("Evidence: Best place builds: 3 texts, 9 votes")
    assert report(theatre).keywords == []
    by_value = {outcome.value: outcome for outcome in report(theatre).outcomes}
    assert 1 < by_value["comment_post"].votes < 9
    assert {outcome.aspect for outcome in by_value.values()} == {"place", "hour", "archetype"}

    await theatre.review.approve({keyword.id: None, proposal.id: None})
    theatre.restart()
    await theatre.play(6)
    with theatre.runtime.database.reading() as tx:
        assert learned_keywords(tx, "wren") == ["checksums"]
    assert sum(map(is_for_advice, theatre.model.requests)) == 1
    assert not any(ADVICE in prompt_of(request) for request in theatre.model.requests)

    command = Command(theatre.home.path)
    assert f"Backlog:\n  {proposal.id} proposal: {ADVICE}" in command("learning", "show").stdout
    assert "not a suggestion" in command("learning", "close", 1, expect=1).stderr
    command("learning", "close", proposal.id)
    command("learning", "drop", "wren", "Checksums")
    [exported] = command.json("learning", "show")
    assert exported["keywords"] == []
    assert {each["status"] for each in exported["suggestions"]} == {"closed", "approved"}


async def test_a_bad_answer_costs_one_call_and_an_idle_day_none(stage):
    babbler = Puppet(lambda request: Completion("no") if is_for_advice(request) else None)
    theatre = stage(EAGER | {"sessions": {"minutes": 500, "steps": 4, "free_share": 0}}, model=babbler, approve=False)
    await theatre.play(18)
    await theatre.review.reject([action.id for action in theatre.actions(state="waiting")], "dull")
    await theatre.play(18)
    assert sum(map(is_for_advice, theatre.model.requests)) == 1
    assert theatre.actions(tool="propose_improvement") == []

    idle = stage(EAGER)
    idle.moltbook.residents.fall_silent()
    idle.moltbook.world.posts.clear()
    await idle.play(27)
    assert idle.model.requests == []


async def test_edits_and_advice_reach_later_drafts_but_a_rejected_text_does_not(stage):
    theatre = stage(QUIET, approve=False)
    await theatre.play(1)
    edited, rejected, *_ = theatre.actions(tool="comment_post", state="waiting")
    await theatre.review.edit(edited.id, {"content": f"Frankly, my dear: {edited.content}"}, approve=True)
    await theatre.review.reject([rejected.id], "too many metaphors", advises=True)
    theatre.model.requests.clear()
    await theatre.play(4)

    prompts = [prompt_of(request) for request in theatre.model.offering("comment_post")]
    lesson = "Your owner advises: too many metaphors\nYour owner added “Frankly, my dear:” to a draft."
    assert prompts
    assert all(lesson in prompt for prompt in prompts)
    assert not any(rejected.content[:30] in json.dumps(request.messages) for request in theatre.model.requests)


async def test_a_correction_keeps_its_audience_and_fades(stage):
    theatre = stage(QUIET, approve=False)
    runtime, now, private = theatre.runtime, theatre.clock.now(), Label(Trust.STRANGER, "mail:ada@example.org")
    subject = Observation(key="k", kind=Kind.REPLY, tools=("comment_post",), label=private)
    draft = Draft(tool="comment_post", arguments={"content": "Dear Ada"}, subject=subject, label=private)
    with runtime.database.writing() as tx:
        stored = runtime.journal.propose(tx, runtime.cast["wren"], draft)
        note_correction(tx, stored.but(state=State.APPROVED, original={"content": "Dear madam"}))

        assert examples_for(tx, "wren", subject, now)[0].label.audience == private.audience
        assert examples_for(tx, "wren", subject.but(label=Label(Trust.STRANGER)), now) == []
        assert examples_for(tx, "wren", subject.but(tools=("create_post",)), now) == []
        assert examples_for(tx, "wren", subject, now + 15 * DAY) == []

        runtime.approvals.reject(tx, stored.id, "Ada is ill", advises=True)
        assert examples_for(tx, "wren", subject, now + 15 * DAY)[0].label.audience == private.audience
        assert examples_for(tx, "wren", subject.but(label=Label(Trust.STRANGER)), now) == []


@pytest.mark.parametrize(
    ("after", "lesson"),
    [
        ("I think that logs are truly lovely.", None),
        ("I think that logs are useful.", "Your owner changed “truly lovely.” to “useful.” in a draft."),
        ("logs are truly lovely.", "Your owner cut “I think that” from a draft."),
        ("Keep them short.", "Your owner rewrote a draft in this manner: “Keep them short.”"),
    ],
)
def test_an_edit_is_told_by_its_largest_change(after, lesson):
    assert describe_edit("I think that logs are truly lovely.", after) == lesson


def test_a_keyword_needs_several_authors_and_must_be_new():
    def posts(title, authors):
        return [Observation(key=a, kind=Kind.FIND, tools=(), title=title, author=a) for a in authors]

    found = [*posts("Buy crabcoin", "aaaaaa"), *posts("The vector clocks thing", "abc"), *posts("On backups", "def")]
    assert [keyword for keyword, _ in candidates(found, known=["backup"])] == ["vector clocks"]
