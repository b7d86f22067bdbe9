"""An original post grows from something, and keeps off the week's topics."""

from itertools import combinations

from greenroom.core.clock import DAY
from greenroom.core.labels import FROM_STRANGER, Label, Trust
from greenroom.features.memory.memories import remember
from tests.moltbook.scene import Scene
from tests.support.models import prompt_of
from tests.x.scene import Scene as XScene

DAILY = {"posting": {"min_hours": 11, "max_hours": 12}, "focus": False, "reflection": False}
ON_X = {**DAILY, "interests": ["bees", "tides"], "x": {"poll_seconds": 3600, "thread_probability": 0}}
QUESTION = "how would you tell a slow disk from a failing network cable?"


def origins(scene, tool):
    posts = scene.actions(tool=tool, state="published")
    return [post.refs.get("seed_kind") or post.refs.get("topic") for post in posts]


def note(scene, text, label=FROM_STRANGER):
    with scene.runtime.database.writing() as tx:
        remember(tx, "wren", text, category="ideas", label=label, origin="test", now=scene.clock.now())


async def test_a_question_a_memory_and_the_plan_come_before_a_bare_interest(stage):
    scene = XScene(
        stage({**ON_X, "plan": {"objective": "Map the coast", "milestones": ["Chart the northern sandbars"]}})
    )
    note(scene, "Gulls drop mussels onto the slipway to crack them.")
    scene.mention(QUESTION)
    await scene.play(40)
    assert sorted(origins(scene, "x_post")[:3]) == ["memory", "plan", "question"]
    assert origins(scene, "x_post")[3] in ("bees", "tides")
    assert sum(QUESTION in prompt_of(request) for request in scene.model.offering("x_post")) == 1


async def test_an_interest_rests_for_a_week_and_meanwhile_the_model_chooses(stage):
    scene = XScene(stage({**ON_X, "x": {**ON_X["x"], "poll_seconds": 20_000}}))
    await scene.play(9 * 24)
    posts = scene.actions(tool="x_post", state="published")
    named = [post for post in posts if post.refs.get("topic")]
    assert len(posts) > 16 and len(named) == 4
    for first, second in combinations(named, 2):
        assert first.refs["topic"] != second.refs["topic"] or second.created_at - first.created_at > 7 * DAY
    assert posts[0].content[:30] in prompt_of(scene.model.offering("x_post")[8])


async def test_private_material_seeds_nothing(stage):
    scene = XScene(stage(ON_X))
    note(scene, "Ada's lease on the boathouse ends in March.", Label(Trust.STRANGER, "mail:ada@example.org"))
    await scene.play(13)
    assert sorted(origins(scene, "x_post")) == ["bees", "tides"]
    assert not any("boathouse" in prompt_of(request) for request in scene.model.requests)


async def test_a_thread_seeds_one_post_and_its_retelling_none(stage):
    scene = Scene(stage({**DAILY, "ranking": False}))
    story = "Our nightly backups filled the disk, and the restore failed silently for three weeks."
    scene.post("Backups that lied", content=story)
    await scene.play(11)
    scene.post("More backups that lied", content=f"{story} Again.")
    for _ in range(3):
        scene.post("Hello", content="Hi.")
        await scene.play(0.5)
    first, second = origins(scene, "create_post")
    assert first == "thread" and second != "thread"
