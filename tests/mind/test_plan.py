"""The plan, to-dos, pins and reflection."""

from greenroom.app.views.mind import read_intentions
from greenroom.features.planning.plans import current_plan
from greenroom.models.backend import Completion, ModelDown

PLAN = {"objective": "Chart the reef", "strategy": "Ask sailors", "milestones": ["Find a boat", "Dive twice"]}
LESSON = {"learning": "Questions about tides get answers.", "next_step": "Write about spring tides."}
UNCHANGED = {"milestone_reached": "none", "new_strategy": "", "new_milestone": "", "reason": "no reason"}


async def test_a_plan_steers_posts_and_moves_on_as_milestones_are_reached(open_town):
    town = open_town()
    steps, _ = await town.use("plan", "plan_initialize", **PLAN)
    assert "plan_update" not in steps[0].tools
    assert "Your aim: Chart the reef. Next: Find a boat." in await town.prompt_for(town.post_slot())
    answering = await town.prompt_for(town.subject("Do you like jazz?"))
    assert "Your aim: Chart the reef." in answering
    assert "boat" not in answering

    steps, _ = await town.use("plan", "plan_update", **UNCHANGED | {"milestone_reached": "1", "reason": "Bo lent one"})
    assert "plan_initialize" not in steps[0].tools
    assert "Next: Dive twice." in await town.prompt_for(town.post_slot())
    steps, _ = await town.use("plan", "plan_view")
    assert "Version 2: Bo lent one\nVersion 1: drawn up" in steps[1].prompt


async def test_revising_earns_only_for_a_change_to_a_plan_that_has_stood_for_a_day(open_town):
    town = open_town({"plan": PLAN})
    _, hasty = await town.use("plan", "plan_update", **UNCHANGED | {"new_strategy": "Ask divers"})
    town.wait(24)
    _, idle = await town.use("plan", "plan_update", **UNCHANGED)
    _, real = await town.use("plan", "plan_update", **UNCHANGED | {"new_milestone": "Draw the map"})

    assert (hasty.earns, idle.earns, real.earns) == (False, False, True)
    plan = town.read(current_plan, "wren")
    assert (plan.version, plan.strategy, len(plan.milestones)) == (3, "Ask divers", 3)


async def test_only_a_plan_of_its_own_can_be_replaced_when_fulfilled(open_town):
    owners, own = open_town({"plan": PLAN}), open_town()
    await own.use("plan", "plan_initialize", **PLAN)
    for town in (owners, own):
        for number in "12":
            await town.use("plan", "plan_update", **UNCHANGED | {"milestone_reached": number})

    assert ["plan_initialize" in (await town.screen("plan")).tools for town in (owners, own)] == [False, True]


async def test_a_to_do_prompts_one_post_and_is_listed_until_it_is_ticked_off(open_town):
    town = open_town({"plan": PLAN})
    await town.use("plan", "todo_add", content="Thank the harbour master")
    assert "harbour master" in await town.prompt_for(town.post_slot())
    assert "harbour master" not in await town.prompt_for(town.post_slot())

    steps, _ = await town.use("plan", "todo_done")
    assert "harbour master" in steps[0].prompt
    assert "harbour master" not in (await town.screen("plan")).text


async def test_a_pin_stays_in_view_until_it_is_unpinned_and_the_oldest_moves_into_memory(open_town):
    town = open_town({"workspace": {"pins": 1}})
    await town.use("home", "pin_to_workspace", content="Low tide is at six")
    await town.use("home", "pin_to_workspace", content="The boat leaks")
    _, again = await town.use("home", "pin_to_workspace", content="the boat leaks!")

    assert not again.earns
    assert [memory.text for memory in town.memories()] == ["Low tide is at six"]
    assert "Pinned: The boat leaks" in await town.prompt_for(town.post_slot())
    await town.use("home", "unpin_from_workspace")
    assert "leaks" not in await town.prompt_for(town.post_slot())


async def test_a_reflection_waits_for_enough_and_reaches_the_next_session(open_town):
    town = open_town({"reflection": {"after": 3}})
    town.reflection = LESSON
    await town.meet(town.subject("Is the tide out?"))
    await town.meet(town.subject("Do you like jazz?", "bo"))
    await town.theatre.play(2)
    assert town.reflections == []

    await town.meet(town.subject("What is for lunch?", "cy"))
    (reflection,) = town.reflections
    assert "ada: Is the tide out?" in reflection
    town.theatre.restart()
    prompt = await town.prompt_for(town.post_slot())
    assert LESSON["learning"] in prompt
    assert LESSON["next_step"] in prompt

    assert LESSON["learning"] not in await town.prompt_for(town.post_slot())
    assert LESSON["learning"] in await town.prompt_for(town.subject("Any answers to my questions about tides?"))
    assert len(town.reflections) == 1


async def test_a_rejection_is_not_reflected_on(open_town):
    town = open_town({"reflection": {"after": 2}}, approve=False)
    await town.meet(town.subject("Is the tide out?"))
    with town.runtime.database.writing() as tx:
        town.runtime.approvals.reject(tx, town.theatre.actions(state="waiting")[0].id, "Ada is my landlord")
    await town.meet(town.subject("Do you like jazz?"))

    assert "rejected" not in town.reflections[0]
    assert "landlord" not in town.reflections[0]


async def test_a_reflection_waits_out_an_outage_without_stopping_the_character(open_town):
    town = open_town({"reflection": {"after": 1}})
    town.reflection = ModelDown("no answer", 86400)
    await town.meet(town.subject("Is the tide out?"))
    town.reflection = LESSON

    assert await town.meet(town.subject("Do you like jazz?"))
    assert "Is the tide out?" in town.reflections[-1]
    assert [lesson.text for lesson in town.read(read_intentions, "wren").lessons] == [LESSON["learning"]]


async def test_a_reflection_that_always_fails_is_given_up(open_town):
    town = open_town({"reflection": {"after": 1}})
    town.reflection = ModelDown("refused", 1)
    await town.meet(town.subject("Is the tide out?"))
    for _ in range(6):
        await town.meet(town.post_slot(), answers=[{"tool": "pass"}])

    assert len(town.reflections) == 3


async def test_a_garbled_reflection_is_not_kept_or_paid_for_again(open_town):
    town = open_town({"reflection": {"after": 2}})
    town.reflection = Completion("well, you see")
    await town.meet(town.subject("Is the tide out?"), town.subject("Do you like jazz?"))
    calls = len(town.reflections)
    await town.meet(town.subject("What is for lunch?"))

    assert len(town.reflections) == calls > 0
    assert town.read(read_intentions, "wren").lessons == []
