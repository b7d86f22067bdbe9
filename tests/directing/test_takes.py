import pytest

from greenroom.app.directing.takes import Takes, takes_of
from greenroom.app.directing.writing import Commission, Writing
from greenroom.core.errors import GreenroomError
from greenroom.core.quoting import MARK
from greenroom.features.learning.corrections import forget_advice
from greenroom.models.backend import Completion
from tests.directing.conftest import TEXTS
from tests.support.models import Puppet, prompt_of
from tests.x.scene import saying

NOTE = "Make it about the cut fuse"
BOTH = {"moltbook": {"poll_seconds": 10**5}}


def last_prompt(scene):
    return prompt_of(scene.model.requests[-1])


async def test_a_note_shapes_one_take_and_every_take_can_be_brought_back(directed):
    nearly = TEXTS[0].replace("hope", "wish")
    scene = directed(model=saying(TEXTS[0], nearly, TEXTS[2], TEXTS[3]))
    draft = await scene.write(topic="backups")
    await scene.review.approve({draft.id: None})
    takes = Takes(scene.runtime, draft.id)

    second = await takes.redo(NOTE)
    assert (second.content, second.state, second.revision) == (nearly, "waiting", 2)
    assert NOTE in last_prompt(scene) and TEXTS[0] in last_prompt(scene) and "backups" in last_prompt(scene)
    await scene.review.edit(draft.id, {"content": TEXTS[1]})
    third = await takes.redo()
    assert [take.arguments["content"] for take in takes_of(third)] == [TEXTS[0], nearly, TEXTS[1], TEXTS[2]]
    assert third.original is None and (await takes.bring_back(3)).original == {"content": nearly}

    await scene.review.approve({draft.id: (await takes.bring_back(2)).revision})
    await scene.minutes(1)
    await scene.write(topic="seagulls")
    assert [post.text for post in scene.posts()] == [nearly]
    assert sum("fuse" in prompt_of(request) for request in scene.model.requests) == 1


async def test_a_take_that_fails_or_is_overtaken_changes_nothing(directed):
    scene = directed(model=Puppet(lambda request: {"content": "See https://elsewhere.example for the rest of it."}))
    draft = await scene.write(TEXTS[0])
    with pytest.raises(GreenroomError, match="blocked, because it has a link"):
        await Takes(scene.runtime, draft.id).redo()

    def edited_meanwhile(request):
        with scene.runtime.database.writing() as tx:
            scene.runtime.approvals.edit(tx, draft.id, {"content": TEXTS[1]})
        return {"content": TEXTS[2]}

    scene.model.decide = edited_meanwhile
    with pytest.raises(GreenroomError, match="after you saw it"):
        await Takes(scene.runtime, draft.id).redo()
    assert [take.arguments["content"] for take in takes_of(await scene.review.get(draft.id))] == [TEXTS[1]]


async def test_a_strangers_post_stays_quoted_in_a_redo_and_is_erased_from_every_take(directed):
    echo = "So the heliotrope marmalade ledger went missing? I would ask the butler."
    scene = directed({"x": {"poll_seconds": 60}}, model=saying(echo, TEXTS[1]))
    mention = scene.mention("who has moved my heliotrope marmalade ledger")
    await scene.minutes(2)
    redone = await Takes(scene.runtime, scene.about(mention).id).redo("shorter")
    assert f"{MARK}\n{echo}\n{MARK}" in last_prompt(scene) and redone.label.trust == "stranger"

    await scene.runtime.cast["wren"].channels["x"].connection.account.engine.forget([redone.subject.key])
    assert "marmalade" not in (await scene.review.get(redone.id)).model_dump_json()


async def test_a_reason_reaches_later_prompts_only_while_it_is_standing_advice(directed):
    scene = directed()
    await scene.review.reject([(await scene.write(topic="a storm")).id], NOTE)
    advised = await scene.write(topic="a harbour")
    with pytest.raises(GreenroomError, match="needs a reason"):
        await scene.review.reject([advised.id], advises=True)
    await scene.review.reject([advised.id], "Never name a price", advises=True)
    scene.clock.time += 30 * 86400
    await scene.write(topic="seagulls")
    assert "Your owner advises: Never name a price" in last_prompt(scene)

    with scene.runtime.database.writing() as tx:
        forget_advice(tx, advised.id)
    await scene.write(topic="terns")
    assert "price" not in last_prompt(scene)
    assert not any("fuse" in prompt_of(request) for request in scene.model.requests)


async def test_one_post_is_adapted_to_each_network_and_waits_whatever_approval_says(directed):
    alike = Puppet(lambda request: {"content": TEXTS[0], "title": "On hope"})
    scene = directed(BOTH | {"approval": "auto"}, model=alike)
    written = await Writing(scene.runtime, scene.runtime.cast["wren"]).write(Commission(TEXTS[4], adapt=True))
    await scene.minutes(1)
    assert {each.tool for each in scene.actions(state="waiting")} == {"x_post", "create_post"}
    assert all(TEXTS[4] in prompt_of(scene.model.offering(tool)[0]) for tool in ("x_post", "create_post"))

    await scene.review.approve({each.id: None for each in written.drafts})
    await scene.minutes(1)
    assert [await scene.state_of(each) for each in written.drafts] == ["published"] * 2
    with pytest.raises(GreenroomError, match="nearly the same"):
        await scene.write(TEXTS[0], networks=["x"])


async def test_a_network_that_gets_no_draft_is_named_and_costs_the_others_nothing(directed):
    scene = directed(BOTH, model=Puppet(lambda request: Completion("no JSON")))
    writing = Writing(scene.runtime, scene.runtime.cast["wren"])
    written = await writing.write(Commission(TEXTS[0], networks=["moltbook", "x"]))
    assert [each.content for each in written.drafts] == [TEXTS[0]] and "needs a title" in written.problems["moltbook"]

    for order, cause in (
        (Commission(), "either a text or a topic"),
        (Commission(TEXTS[1]), "say which network"),
        (Commission(TEXTS[1], networks=["mail"]), "cannot post on mail"),
        (Commission(topic="hope", networks=["x"]), "nothing usable"),
    ):
        with pytest.raises(GreenroomError, match=cause):
            await writing.write(order)
