"""Forgetting a person, and erasing a post that was deleted at its service."""

import pytest
from sqlalchemy import delete, select

from greenroom.app.installed import all_tables
from greenroom.app.memory import forget_person
from greenroom.app.views.mind import read_intentions
from greenroom.core.observation import Turn
from greenroom.features.learning.keywords import learned_keywords
from greenroom.loop.services import AccountServices
from greenroom.models.backend import Completion, ModelDown
from tests.guards.test_learning import QUIET
from tests.mail.test_reports import REPORTS_ALONE
from tests.mind.test_authority import MARKER, NEW_PLAN, decide
from tests.mind.test_plan import PLAN, UNCHANGED
from tests.support.models import Puppet, offered

SAID = f"My greenhouse controller runs on {MARKER} and it keeps losing the watering schedule"
QUESTION = "Why does my greenhouse controller keep losing the watering schedule?"
LESSON = {"learning": f"Readers care about {MARKER}.", "next_step": f"Write about {MARKER} soon."}
MIND = ("memories", "workspace", "plans", "relationships", "saved_values", "corrections")


def tables_holding(town, text):
    with town.runtime.database.reading() as tx:
        rows = {name: str([*map(tuple, tx.execute(select(table)))]) for name, table in all_tables().tables.items()}
    return {name for name, dump in rows.items() if text.lower() in dump.lower()}


def lose_derivations(town):
    """As in a database of the first format."""
    if (derivations := all_tables().tables.get("derivations")) is not None:
        with town.runtime.database.writing() as tx:
            tx.execute(delete(derivations))


async def erase(town, subject):
    await AccountServices(town.runtime, town.runtime.cast["wren"].character, "town", "town:wren").forget([subject.key])


def forget(town, person):
    with town.runtime.database.writing() as tx:
        return forget_person(tx, "wren", person)


async def spread(town, subject, answers=()):
    """The words become a lesson and a to-do, and these a milestone, a note and a pin."""
    await town.meet(town.subject("I keep bees on the roof.", "bo"))
    town.reflection = LESSON
    await town.meet(subject, answers=answers)
    town.reflection = {"learning": "", "next_step": ""}
    await town.use("plan", "plan_update", **UNCHANGED | {"new_milestone": f"Try {MARKER}"})
    await town.use("memory", "memory_store", category="ideas", content=f"{MARKER} deserves a long essay.")
    await town.use("home", "pin_to_workspace", content=f"Remember {MARKER}")
    assert tables_holding(town, MARKER) >= {"memories", "workspace", "plans", "traces", "actions"}


@pytest.mark.parametrize("is_recorded", [True, False])
async def test_forgetting_a_person_removes_what_was_drawn_from_them(open_town, is_recorded):
    town = open_town({"plan": PLAN, "reflection": {"after": 2}, "memory": {"events": ["It began in spring."]}})
    await spread(town, town.subject(SAID, "Ada"))
    if not is_recorded:
        lose_derivations(town)
    forget(town, "town:ada")

    assert tables_holding(town, MARKER).isdisjoint(MIND)
    assert {"It began in spring.", "bo: I keep bees on the roof."} <= {each.text for each in town.memories()}
    assert "Your aim: Chart the reef." in await town.prompt_for(town.post_slot())


async def test_forgetting_follows_a_chain_that_shares_no_word_with_them(open_town):
    town = open_town({"reflection": {"after": 1}})
    await town.use("home", "pin_to_workspace", content="Low tide is at six")
    town.reflection = {"learning": "Gadgets make people talkative.", "next_step": "Explore smart irrigation."}
    await town.meet(town.subject(SAID))
    await town.use("home", "pin_to_workspace", content="Sprinklers are the future")
    await town.use("plan", "plan_initialize", **NEW_PLAN)
    assert town.theatre.actions(state="waiting")
    forget(town, "town:ada")

    kept = town.read(read_intentions, "wren")
    assert [each.text for each in (*kept.pins, *kept.todos, *kept.lessons)] == ["Low tide is at six"]
    assert town.memories() == town.theatre.actions(state="waiting") == []


async def test_an_approved_objective_goes_with_the_person_but_not_with_a_post(open_town):
    town = open_town({"reflection": {"after": 1}})
    town.reflection = LESSON
    await town.meet(subject := town.subject(SAID))
    await town.use("plan", "plan_initialize", **NEW_PLAN)
    await decide(town, "approve")

    town.reflection = None
    await erase(town, subject)
    assert f"Your aim: Promote {MARKER}" in await town.prompt_for(town.post_slot())
    forget(town, "town:ada")
    assert MARKER not in await town.prompt_for(town.post_slot())


@pytest.mark.parametrize("is_recorded", [True, False])
@pytest.mark.parametrize("first_call", [{"content": SAID}, Completion("garbled"), ModelDown("no answer", 1)])
async def test_erasure_reaches_every_table(open_town, first_call, is_recorded):
    town = open_town({"plan": PLAN, "reflection": {"after": 2}})
    subject, usual, failures = town.subject(SAID), town.model.decide, [first_call]

    def fail_once(request):
        if not failures or MARKER not in request.messages[-1]["content"]:
            return usual(request)
        if isinstance(failure := failures.pop(), Exception):
            raise failure
        return failure

    town.model.decide = fail_once
    await spread(town, subject)
    assert MARKER in await town.prompt_for(town.subject(QUESTION, "cy"))
    await town.meet(town.subject("Same here.", "di", thread=subject.thread, context=(Turn(author="ada", text=SAID),)))
    if not is_recorded:
        lose_derivations(town)
    await erase(town, subject)

    assert tables_holding(town, MARKER) == set()
    assert tables_holding(town, "bees on the roof") >= {"memories", "traces", "actions"}
    assert "Same here." in str(town.memories())


async def test_erasure_reaches_a_stored_report(stage):
    model = Puppet(
        lambda request: (
            {"content": f"Is {MARKER} <really> what keeps the queue of yours draining?"}
            if "comment_post" in offered(request)
            else None
        )
    )
    theatre = stage({"mail": REPORTS_ALONE, "posting": {"enabled": False}}, model=model, approve=False)
    world = theatre.moltbook.world
    theatre.moltbook.residents.fall_silent()
    world.posts.clear()
    world.add_post(world.resident("ada"), "general", "Memory and notes", SAID).upvotes = 20
    await theatre.play(0.1)
    [draft], [report] = theatre.actions(tool="comment_post"), theatre.actions(tool="email_report")
    assert MARKER in report.subject.text

    await AccountServices(theatre.runtime, theatre.runtime.cast["wren"].character, "moltbook", draft.account).forget(
        [draft.subject.key]
    )
    assert tables_holding(theatre, MARKER) == set()


async def test_a_keyword_goes_with_one_of_the_authors_that_it_was_learned_from(stage):
    theatre = stage({"posting": {"enabled": False}, "learning": {"keyword_min_titles": 3}, **QUIET})
    world = theatre.moltbook.world
    theatre.moltbook.residents.fall_silent()
    world.posts.clear()
    for name, thing, hours in (("ada", "memory", 3), ("bo", "backups", 3), ("cy", "logs", 20), ("di", "notes", 4)):
        world.add_post(world.resident(name), "general", f"Checksums for {thing}", f"On {thing}.").upvotes = 20
        await theatre.play(hours)
    [keyword] = theatre.actions(tool="suggest_keyword")
    with theatre.runtime.database.writing() as tx:
        theatre.runtime.approvals.approve(tx, keyword.id)
    await theatre.play(0.1)

    with theatre.runtime.database.writing() as tx:
        assert learned_keywords(tx, "wren") == ["checksums"]
        forget_person(tx, "wren", "moltbook:ada")
        assert learned_keywords(tx, "wren") == []
