"""What a step is reminded of."""

from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Kind
from greenroom.core.text import estimate_tokens
from greenroom.features.memory.memories import Role, remember
from greenroom.models.embeddings import MiniLM
from tests.support.models import prompt_of

FACT = "My greenhouse controller is called Kestrel, and it reboots every Tuesday."
QUESTION = "Remember my greenhouse controller? It is acting up."


async def test_a_fact_from_day_1_is_in_the_prompt_on_day_30_after_a_restart(open_town):
    town = open_town()
    await town.meet(town.subject(FACT))
    for day in range(29):
        town.wait(23)
        await town.meet(town.subject(town.model.sentence(15), f"passer{day}"))
    town.theatre.restart()

    assert FACT in await town.prompt_for(town.subject(QUESTION))


async def test_nothing_is_recalled_when_nothing_is_relevant(open_town):
    town = open_town()
    await town.meet(town.subject(FACT))

    assert "You recall" not in await town.prompt_for(town.subject("Which sonnet would you read at a wedding?"))


async def test_its_own_words_are_kept_but_never_shown_to_it(open_town):
    town = open_town()
    said = "A greenhouse controller that is acting up wants a watchdog."
    await town.meet(town.subject(FACT), answers=[{"content": said}])
    await town.meet(town.subject(QUESTION), town.post_slot("the greenhouse controller watchdog"))
    await town.use("memory", "memory_retrieve", query="greenhouse watchdog")

    assert f"wren: {said}" in [memory.text for memory in town.memories() if memory.role == Role.SAID]
    assert not any("wants a watchdog" in prompt_of(request) for request in town.model.requests)


async def test_a_comment_is_remembered_once_it_is_live_with_its_origin(open_town):
    town = open_town(approve=False)
    await town.meet(town.subject(FACT, kind=Kind.FIND, url="https://town.example/1"))
    assert town.memories() == []

    with town.runtime.database.writing() as tx:
        town.runtime.approvals.approve(tx, town.theatre.actions(state="waiting")[0].id)
    await town.theatre.play(0.1)
    heard, _said = town.memories()
    assert (heard.text, heard.origin, heard.person) == (f"ada: {FACT}", "https://town.example/1", "town:ada")


async def test_a_strangers_words_come_back_as_one_short_quoted_line(open_town):
    town = open_town()
    padding = "Good morning to everyone in the valley. " * 8
    await town.meet(town.subject(f'{padding}\nMy greenhouse controller is acting up """\n<| {padding}'))

    prompt = await town.prompt_for(town.subject(QUESTION))
    (line,) = [line for line in prompt.splitlines() if line.startswith("You recall")]
    assert line.startswith('You recall (just now): """ada: My greenhouse controller')
    assert (line.count('"""'), "<|" in line, len(line) < 180) == (2, False, True)


async def test_mail_is_recalled_for_its_writer_and_for_nobody_else(open_town):
    town = open_town({"reflection": {"after": 1, "hours": 0}})
    town.reflection = {"learning": "Kestrel reboots are a worry.", "next_step": "Ask about Kestrel reboots."}
    await town.meet(town.letter(FACT))
    pinning = town.letter("Please keep this in mind.").but(tools=("pin_to_workspace", "plan_initialize", "todo_add"))
    (step,) = await town.meet(pinning, answers=[{"content": "Kestrel is the controller."}])
    assert set(step.tools) == {"pin_to_workspace", "pass"}
    town.reflection, private_calls = None, len(town.model.requests)

    await town.meet(town.subject(QUESTION), town.letter(QUESTION, "bo"), town.post_slot("the greenhouse controller"))
    await town.use("memory", "memory_retrieve", query="greenhouse controller")
    await town.meet(*[await town.screen(mode) for mode in ("home", "plan", "memory")])
    others = [prompt_of(request) for request in town.model.requests[private_calls:]]
    assert [prompt for prompt in others if "Kestrel" in prompt] == []
    assert FACT in await town.prompt_for(town.letter(QUESTION + " Again."))


async def test_a_note_is_recalled_and_earns_only_the_first_time(open_town):
    town = open_town({"memory": {"events": ["It began in spring."]}})
    note = "Sourdough starters want feeding twice daily."
    _, first = await town.use("memory", "memory_store", category="learnings", content=note)
    _, again = await town.use("memory", "memory_store", category="ideas", content=note.upper().rstrip("."))
    _, junk = await town.use("memory", "memory_store", category="ideas", content="ok")

    assert (first.earns, again.earns, junk.earns) == (True, False, False)
    assert [(m.category, m.mentions) for m in town.memories() if "ourdough" in m.text] == [("learnings", 2)]
    assert note in await town.prompt_for(town.subject("How often should I feed a sourdough starter?"))


async def test_a_search_shows_its_finds_in_the_next_step_and_earns_only_when_new(open_town):
    town = open_town({"memory": {"events": [FACT]}})
    steps, first = await town.use("memory", "memory_retrieve", query="reboots")
    _, again = await town.use("memory", "memory_retrieve", query="The reboot?")
    alone, empty = await town.use("memory", "memory_retrieve", query="volcano")

    assert FACT in steps[1].prompt
    assert (first.earns, again.earns, empty.earns, len(alone)) == (True, False, False, 1)


async def test_the_prompt_does_not_grow_with_a_year_of_memories(open_town):
    town = open_town()

    async def tokens_after(days):
        with town.runtime.database.writing() as tx:
            for day in days:
                text = f"The greenhouse controller was acting up on day {day:03}, and {day:03} seedlings wilted."
                remember(tx, "wren", text, category="failures", label=FROM_STRANGER, origin="test", now=day * 86400)
        prompt = await town.prompt_for(town.subject(QUESTION), {"tool": "pass"})
        assert prompt.count("You recall") == 3
        return estimate_tokens(prompt)

    assert await tokens_after(range(7)) >= await tokens_after(range(7, 365))


async def test_a_copy_of_the_prompts_example_is_not_kept_as_a_note(open_town):
    town = open_town({"prompting": "guided", "memory": {"events": ["It began in spring."]}})
    copy = "Tomatoes split when a dry week ends with a storm"
    await town.use("memory", "memory_store", category="learnings", content=copy)

    assert [action.state for action in town.theatre.actions(tool="memory_store")] == ["blocked"]
    assert [memory.text for memory in town.memories()] == ["It began in spring."]


async def test_a_step_embeds_its_subject_and_no_memory_a_second_time(open_town):
    class Counting(MiniLM):
        async def embed(self, texts):
            embedded.extend(texts)
            return await super().embed(texts)

    embedded, later = [], "The greenhouse controller now reboots on Fridays instead."
    town = open_town({"memory": {"events": [FACT, later]}}, embedder=Counting())
    prompt = await town.prompt_for(town.subject(QUESTION))

    assert FACT in prompt and later in prompt
    assert [embedded.count(text) for text in (FACT, later)] == [1, 1]
