"""What the journal announces, and what it refuses."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from greenroom.app.installed import installed_catalogue
from greenroom.core.action import Change, State
from greenroom.core.errors import GreenroomError
from greenroom.core.saved import PostRefs, Saved
from greenroom.loop.feature import Feature
from greenroom.loop.sessions import reschedule
from greenroom.store.values import load, load_value, save


async def test_a_listener_hears_a_draft_an_edit_and_a_hold_apart_within_one_instant(stage):
    heard = []

    class Listening(Feature):
        name = "listening"

        def record(self, tx, actor, action, change):
            heard.append((action.id, change))

    installed = installed_catalogue()
    theatre = stage(approve=False, catalogue=replace(installed, features=[*installed.features, Listening]))
    await theatre.play(0)
    draft = theatre.actions(state=State.WAITING, tool="comment_post")[0]

    await theatre.review.approve({draft.id: None})
    await theatre.review.hold(draft.id)
    await theatre.review.edit(draft.id, {"content": "A restore that nobody has tried is only a rumour."})
    (rejected,) = await theatre.review.reject([draft.id])

    expected = [Change.DRAFTED, State.APPROVED, State.WAITING, Change.EDITED, State.REJECTED]
    assert [change for action_id, change in heard if action_id == draft.id] == expected
    with theatre.runtime.database.writing() as tx:
        with pytest.raises(ValueError, match="cannot go from rejected to sending"):
            theatre.runtime.journal.move(tx, rejected, State.SENDING)
        with pytest.raises(TypeError, match="no column dedline"):
            theatre.runtime.journal.amend(tx, rejected, dedline=1)
        with pytest.raises(TypeError, match="no column pasued"):
            reschedule(tx, "wren", pasued=True)
    with pytest.raises(TypeError, match="no field skpi"):
        draft.subject.but(skpi="a typo")


def test_two_tools_of_one_name_are_refused():
    installed = installed_catalogue()

    class Twin(Feature):
        name = "twin"
        tools = (installed.tools["comment_post"],)

    with pytest.raises(GreenroomError, match="moltbook and twin both have a tool named `comment_post`"):
        replace(installed, features=[Twin])


def test_typed_refs_and_values_keep_their_stored_form(database):
    refs = PostRefs(paced="x", thread_length=3).refs
    assert refs == {"paced": "x", "thread_length": "3"}
    assert PostRefs.of(SimpleNamespace(refs={**refs, "other": "kept apart"})).thread_length == 3
    seen = Saved("seen", tuple[float, int], (0, 0))
    with database.writing() as tx:
        save(tx, "wren", seen.at("x"), (1.5, 2))
        assert load_value(tx, "wren", "seen/x") == [1.5, 2]
        assert (load(tx, "wren", seen.at("x")), load(tx, "wren", seen)) == ((1.5, 2), (0, 0))
