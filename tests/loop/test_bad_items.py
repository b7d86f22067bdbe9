"""One bad item costs only itself, wherever in a step or a delivery it strikes."""

from inspect import iscoroutinefunction

import pytest

from greenroom.core.errors import NotSent, Uncertain, Unreadable
from greenroom.core.observation import Findings, Kind, Observation, Source
from greenroom.loop.admission import LONGEST_TEXT
from greenroom.loop.ranking import shortlist
from tests.moltbook.scene import NO_POSTS, Scene
from tests.support.models import Puppet, prompt_of

pytestmark = pytest.mark.with_bugs
CURSED = "the cursed remark"


@pytest.fixture
def scene(stage):
    """The character has a post with two comments under it, of which the first is cursed."""
    scene = Scene(stage({**NO_POSTS, "disabled_tools": ["upvote_post"]}, model=Puppet()))
    own = scene.post(author="wren")
    scene.comment("ada", own, f"This is {CURSED}, what do you make of it?")
    scene.comment("bo", own, "How often do you test a restore?")
    return scene


def curse(owner, method, error, times=10**6):
    """Makes a method fail whenever an argument holds the cursed text, and returns the list of its failures."""
    original, failures = getattr(owner, method), []

    def cursed(*arguments):
        if CURSED in str([each for each in arguments if hasattr(each, "model_dump")]) and len(failures) < times:
            failures.append(error)
            raise error
        return original(*arguments)

    async def cursed_later(*arguments):
        return await cursed(*arguments)

    setattr(owner, method, cursed_later if iscoroutinefunction(original) else cursed)
    return failures


def calls_about_it(scene):
    return sum(CURSED in prompt_of(request) for request in scene.theatre.model.offering("reply_to_comment"))


def answered(scene):
    return {action.subject.author for action in scene.actions(tool="reply_to_comment", state="published")}


def last_word(scene):
    return [action for action in scene.actions() if CURSED in action.subject.text][-1]


def feature(scene, name):
    return next(each for each in scene.theatre.runtime.features if each.name == name)


@pytest.mark.parametrize("place", ["expand", "prepare", "brief", "polish"])
async def test_a_bug_ends_its_subject_after_three_tries_and_delays_no_other(scene, place):
    owner = scene.connection if place in ("expand", "prepare") else feature(scene, "style")
    failures = curse(owner, place, KeyError("colour"))
    await scene.play(0.05)
    assert answered(scene) == {"bo"}
    await scene.play(12)
    assert len(failures) == 3
    assert calls_about_it(scene) <= 3
    assert last_word(scene).state == "dropped"
    assert "KeyError: 'colour'" in last_word(scene).reason


@pytest.mark.parametrize("place", ["expand", "prepare"])
@pytest.mark.parametrize("error", [KeyError("colour"), Uncertain("a 502"), NotSent("an error page")])
async def test_a_failure_that_passes_loses_nothing(scene, place, error):
    curse(scene.connection, place, error, times=2)
    await scene.play(4)
    assert answered(scene) == {"ada", "bo"}


async def test_an_unreadable_thread_ends_after_three_tries(scene):
    failures = curse(scene.connection, "expand", Unreadable("it is far too large"))
    await scene.play(1)
    assert (len(failures), answered(scene), last_word(scene).state) == (3, {"bo"}, "dropped")
    assert "far too large" in last_word(scene).reason


@pytest.mark.parametrize("kind", [NotSent, Uncertain])
async def test_an_outage_of_hours_loses_no_reply(scene, kind):
    curse(scene.connection, "expand", kind("an error page"), times=14)
    await scene.play(4)
    assert answered(scene) == {"ada", "bo"}


async def test_a_thread_that_is_always_turned_away_waits_without_holding_up_the_others(scene):
    failures = curse(scene.connection, "expand", NotSent("an error page"))
    await scene.play(0.05)
    assert answered(scene) == {"bo"}
    await scene.play(50)
    assert len(failures) < 250
    assert "an error page" in last_word(scene).reason


async def test_a_draft_that_is_always_turned_away_is_kept_while_the_others_leave(scene):
    curse(scene.connection, "send", NotSent("an error page"), times=20)
    await scene.play(0.2)
    assert answered(scene) == {"bo"}
    assert last_word(scene).state == "approved"
    assert ["an error page" in problem for problem in scene.theatre.told("problem")] == [True]
    await scene.play(6)
    assert answered(scene) == {"ada", "bo"}


async def test_a_bug_in_sending_and_looking_up_does_not_stop_the_account(scene):
    sendings = curse(scene.connection, "send", KeyError("colour"))
    curse(scene.connection, "look_up", KeyError("colour"))
    await scene.play(0.2)
    assert answered(scene) == {"bo"}
    assert (len(sendings), last_word(scene).state) == (1, "unknown")


async def test_a_bug_in_learning_loses_neither_the_outcome_nor_the_other_lessons(scene):
    curse(feature(scene, "mood"), "record", KeyError("colour"))
    await scene.play(0.2)
    assert answered(scene) == {"ada", "bo"}
    with scene.theatre.runtime.database.reading() as tx:
        known = feature(scene, "relationships").brief(tx, scene.theatre.runtime.cast["wren"], last_word(scene).subject)
    assert known


async def test_a_bug_at_the_end_of_a_session_does_not_keep_the_next_from_starting(scene):
    async def broken(actor, session):
        raise KeyError("colour")

    feature(scene, "reflection").end_session = broken
    await scene.play(0.1)
    scene.post("Backups and memory for agents")
    await scene.play(1)
    assert scene.actions(tool="comment_post", state="published")


async def test_a_broken_source_blinds_no_other(scene):
    async def broken(cursor):
        raise KeyError("colour")

    scene.connection.sources = [Source("broken", Kind.REPLY, broken, every=60), *scene.connection.sources]
    await scene.play(0.1)
    assert answered(scene) == {"ada", "bo"}
    assert "broken could not be read" in scene.theatre.told("problem")[0]


async def test_items_that_are_huge_or_unstorable_are_cut_to_size_or_skipped(scene):
    plain = Observation(key="moltbook:odd", kind=Kind.REPLY, tools=("reply_to_comment",), skip="not for answering")
    odd = [
        plain.but(key="moltbook:huge", text="word " * 10**6 + "the end"),
        plain.but(key="moltbook:half\ud83d\0", author="\ud83d", thread="\0"),
        plain.but(key="moltbook:untyped", text=None, skip=None),
    ]

    async def read(cursor):
        return Findings(odd)

    scene.connection.sources = [Source("odd", Kind.REPLY, read, every=60), *scene.connection.sources]
    await scene.play(0.1)
    assert answered(scene) == {"ada", "bo"}
    huge, _, untyped = scene.actions(state="skipped")
    assert len(huge.subject.text) < LONGEST_TEXT + 10 and huge.subject.text.endswith("the end")
    assert "unreadable" in untyped.reason


async def test_a_find_that_cannot_be_ranked_is_left_out_alone(scene, monkeypatch):
    original = shortlist.risk
    monkeypatch.setattr(shortlist, "risk", lambda find: 1 / 0 if "cursed" in find.title else original(find))
    scene.post("Backups and memory, cursed")
    healthy = scene.post("Agents, logs and reliability")
    await scene.play(0.2)
    assert [action.subject.title for action in scene.actions(tool="comment_post")] == [healthy.title]
