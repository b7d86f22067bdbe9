from dataclasses import replace

import pytest

from greenroom.core.errors import GreenroomError
from greenroom.features.planning.plans import plan_versions
from greenroom.features.relationships.records import get_relationship

PAST = {
    "memory": {"core": ["I was built in a lighthouse."], "events": ["The lamp failed in March."]},
    "plan": {"objective": "Chart the reef", "milestones": ["Find a boat"]},
    "relationships": {"initial": {"town:Ada": {"sentiment": 0.5, "notes": "She keeps bees."}}},
}


def edit(town, section, **changes):
    character = town.theatre.cast[0]
    changed = character.sections[section].model_copy(update=changes)
    town.theatre.cast[0] = replace(character, sections={**character.sections, section: changed})
    town.theatre.restart()


async def test_a_restart_seeds_nothing_again_and_keeps_what_was_lived(open_town):
    town = open_town(PAST)
    await town.meet(town.subject("Thanks, that was helpful."))
    before = town.memories()
    town.theatre.restart()

    assert town.memories() == before
    assert [memory.text for memory in before if memory.core] == ["I was built in a lighthouse."]
    assert town.read(get_relationship, "wren", "town:ada").sentiment > 0.5
    assert len(town.read(plan_versions, "wren", 10)) == 1


async def test_the_memory_and_plan_follow_edits_to_the_file(open_town):
    town = open_town(PAST)
    await town.use("plan", "plan_update", milestone_reached="1", new_milestone="")
    edit(town, "memory", core=("I was built in a mill.",))
    edit(town, "plan", objective="Chart the bay")

    texts = {memory.text for memory in town.memories()}
    assert texts == {"I was built in a mill.", "The lamp failed in March.", "She keeps bees."}
    (plan,) = town.read(plan_versions, "wren", 1)
    assert (plan.objective, plan.version, plan.is_fulfilled) == ("Chart the bay", 3, True)


async def test_a_core_memory_reaches_posts_and_whatever_touches_on_it(open_town):
    town = open_town(PAST)

    assert "I was built in a lighthouse." in await town.prompt_for(town.post_slot())
    assert "I was built in a lighthouse." in await town.prompt_for(town.subject("Who built that lighthouse?", "bo"))
    assert "lighthouse" not in await town.prompt_for(town.subject("Do you like jazz?", "cy"))


async def test_a_name_without_a_service_is_pointed_out(open_town):
    town = open_town({"relationships": {"initial": {"ada": {"sentiment": 1}}}})

    assert "NETWORK:ada" in town.runtime.cast["wren"].channels["relationships"].connection.notices[0]
    assert "like them" not in await town.prompt_for(town.subject("Hello there."))


async def test_milestones_without_an_objective_are_refused(open_town):
    with pytest.raises(GreenroomError, match=r"plan.*objective"):
        open_town({"plan": {"milestones": ["Find a boat"]}})
