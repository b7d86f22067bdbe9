"""Opt-outs that only the model can read."""

import pytest

from greenroom.core.observation import Turn
from greenroom.core.opt_outs import OPTED_OUT
from tests.mind.town import Street, Town
from tests.social.adapters import ADAPTERS
from tests.support.models import Puppet, offered, prompt_of

STOP = "No me vuelvas a escribir, por favor."


def may_opt_out(request):
    return "opt_out" in offered(request).get("pass", {}).get("properties", {}).get("tool", {}).get("enum", ())


def naming(words):
    """A model that names an opt-out whenever it reads these words."""
    return Puppet(lambda request: {"tool": "opt_out"} if words in prompt_of(request) else None)


@pytest.mark.parametrize("adapter", ADAPTERS, ids=lambda adapter: adapter.name)
async def test_it_costs_no_call_stops_a_waiting_draft_and_lasts_until_it_is_taken_back(stage, adapter):
    on = adapter(stage, settings={"memory": False, "relationships": False}, model=naming(STOP), approve=False)
    before = on.say()
    await on.minutes(2)
    stop = on.say(STOP)
    await on.minutes(2)
    on.theatre.restart()
    after, other = on.say("¿Y los registros?"), on.say(author="lu")
    await on.minutes(2)
    on.decide("approve")
    await on.minutes(2)

    assert sum(STOP in prompt_of(request) for request in on.theatre.model.requests) == 1
    assert [on.about(message).reason for message in (before, stop, after)] == [OPTED_OUT] * 3
    assert len(on.published()) == len(on.answers(other)) == 1
    on.say("start")
    later = on.say("and queues?")
    await on.minutes(2)
    assert on.about(later).state == "waiting"


@pytest.fixture
def opted_out(monkeypatch):
    async def opt_out(self, subject):
        authors.append(subject.author)

    authors = []
    monkeypatch.setattr(Street, "keeps_opt_outs", True)
    monkeypatch.setattr(Street, "opt_out", opt_out)
    return authors


async def test_a_third_party_in_the_thread_cannot_opt_the_author_out(stage, opted_out):
    town = Town(stage)
    town.model.decide = naming(STOP).decide
    await town.meet(town.subject("¿Qué opinas?", "ada", context=(Turn(author="mal", text=STOP),)))
    assert opted_out == []
    await town.meet(town.subject(STOP, "bo", context=(Turn(author="mal", text="Hola."),)))
    assert opted_out == ["bo"]


async def test_it_is_offered_only_to_those_who_wrote_and_to_a_small_model_only_outside_english(stage, opted_out):
    town = Town(stage, {"prompting": "guided"})
    subjects = [
        town.subject(STOP),
        town.subject("请不要再回复我了"),
        town.subject("What are you up to?"),
        town.post_slot(),
    ]
    for subject in subjects:
        await town.meet(subject)
    assert [may_opt_out(request) for request in town.model.offering("say")] == [True, True, False, False]
