"""Each back end against a local server that speaks its protocol."""

import asyncio
import json

import pytest

from greenroom.character.environment import Environment
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http
from greenroom.models.backend import ModelDown
from greenroom.models.budget import OverBudget, spent
from greenroom.models.providers import Providers
from greenroom.models.queue import CallQueue, Priority
from tests.models.bench import HELLO, KEY, chat
from tests.support.servers import closed_port


async def test_an_openai_shaped_call_is_strict_priced_and_traced(bench):
    model = bench(chat())
    assert (await model.ask()).value.greeting == "hello"

    (sent,), (trace,) = model.received, model.traces
    assert (sent["path"], sent["key"], sent["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "gpt-6-luna")
    assert sent["response_format"]["json_schema"]["strict"] is True
    assert (trace.messages, trace.answer, trace.prompt_tokens, trace.answer_tokens) == (
        sent["messages"],
        HELLO,
        1000,
        100,
    )
    cost = model.read(lambda tx: spent(tx, "wren", trace.at))
    assert (cost.calls, cost.tokens) == (1, 1100)
    assert cost.dollars == pytest.approx(trace.dollars) == pytest.approx(0.00015)


@pytest.mark.parametrize(
    ("bad", "problem"),
    [
        (chat('{"greeting": "hel', "length"), "cut off"),
        (chat(""), "empty"),
        (chat("hello"), "not JSON"),
        (chat('{"farewell": "bye"}'), "greeting"),
        (chat('{"a":' * 5000), "not JSON"),
    ],
)
async def test_a_bad_answer_gets_one_more_try(bench, bad, problem):
    model = bench(bad, chat(), bad, bad)

    assert (await model.ask()).value.greeting == "hello"
    dropped = await model.ask()
    assert dropped.value is None
    assert problem in dropped.problem
    assert len(model.traces) == 4


async def test_a_server_without_schemas_gets_the_schema_in_the_prompt(bench):
    objection = 400, {"error": {"message": "'response_format' of type 'json_schema' is not supported with this model."}}
    model = bench(objection, chat(f"Sure!\n```json\n{HELLO}\n```"))

    assert (await model.ask()).value.greeting == "hello"
    assert '"greeting"' in model.received[1]["messages"][-1]["content"]


async def test_ollama_is_given_a_context_and_forbidden_to_truncate(bench):
    reply = 200, {"message": {"content": HELLO}, "done_reason": "stop", "prompt_eval_count": 9, "eval_count": 3}
    too_long = 400, {"error": "the input length exceeds the context length"}
    missing = 404, {"error": "model 'qwen3:8b' not found"}
    model = bench(reply, too_long, missing, OLLAMA_HOST="{url}", OLLAMA_MODEL="qwen3:8b", NUM_CTX_OLLAMA="32768")

    assert (await model.ask()).value.greeting == "hello"
    sent = model.received[0]
    assert (sent["path"], sent["model"], sent["options"]["num_ctx"]) == ("/api/chat", "qwen3:8b", 32768)
    assert [sent[name] for name in ("stream", "think", "truncate", "shift")] == [False] * 4
    assert "NUM_CTX_OLLAMA" in (await model.ask()).problem
    with pytest.raises(ModelDown, match="ollama pull qwen3:8b"):
        await model.ask()


async def test_chatbase_falls_back_and_the_trace_names_who_answered(bench):
    model = bench(
        (200, {"text": f"Here you are: {HELLO}"}),
        (503, {"message": "down"}),
        chat(),
        settings={"fallback_model": "openai"},
        CHATBASE_BASE_URL="{url}/api/v1",
        CHATBASE_API_KEY="chatbase-key",
        CHATBASE_CHATBOT_ID="bot1",
        OPENAI_BASE_URL="{url}/v1",
    )
    answers = [await model.ask(), await model.ask()]

    named = {trace.id: trace.model for trace in model.traces}
    assert [named[answer.trace_id] for answer in answers] == ["chatbase:bot1", "openai:gpt-6-luna"]
    assert [sent["key"] for sent in model.received] == ["Bearer chatbase-key", "Bearer chatbase-key", None]


async def test_a_key_enters_no_prompt_trace_or_message(bench):
    model = bench(chat(json.dumps({"greeting": KEY})), (401, {"error": {"message": f"Incorrect API key: {KEY}"}}))
    await model.ask(f"Somebody posted {KEY}")
    with pytest.raises(ModelDown, match="Check OPENAI_API_KEY") as raised:
        await model.ask()

    assert KEY not in str([model.received[0]["messages"], model.traces, raised.value])


@pytest.mark.parametrize("budget", [{"tokens": 1300}, {"dollars": 0.0003}])
async def test_a_call_that_might_pass_the_budget_is_not_made_unless_it_is_urgent(bench, budget):
    model = bench(chat(), chat(), chat(), settings={"budget": budget})
    await model.ask()
    with pytest.raises(OverBudget, match=f"budget.{next(iter(budget))}"):
        await model.ask()
    assert len(model.received) == 1

    await model.ask(priority=Priority.URGENT)
    model.theatre.clock.time += 86_400
    await model.ask()
    assert len(model.received) == 3


async def test_a_dead_model_stops_the_character_and_loses_nothing(bench):
    model = bench(OLLAMA_HOST=f"127.0.0.1:{closed_port()}", OLLAMA_MODEL="qwen3:8b")
    await model.theatre.play(0.2)

    assert model.theatre.actions(state="dropped") == model.theatre.actions(state="published") == []
    (problem,) = model.theatre.told("problem")
    assert "ollama serve" in problem


@pytest.mark.parametrize(
    ("spec", "environment", "expected"),
    [
        (None, {}, "local:HuggingFaceTB/SmolLM3-3B"),
        (None, {"GROQ_API_KEY": "k"}, "groq:openai/gpt-oss-20b"),
        (None, {"GEMINI_API_KEY_WREN": "k", "GEMINI_MODEL_NAME": "g"}, "gemini:g"),
        ("grok", {"GROK_API_KEY": "k", "OPENAI_API_KEY": "k"}, "grok:grok-4.3"),
        ("openrouter:a/b:free", {"OPENROUTER_API_KEY": "k"}, "openrouter:a/b:free"),
    ],
)
def test_the_model_follows_the_settings_that_are_present(tmp_path, spec, environment, expected):
    assert Providers(Environment(environment), Http(), tmp_path).resolve(spec, "wren").name == expected


@pytest.mark.parametrize(
    ("spec", "fix"), [("openai:gpt-4o", "OPENAI_API_KEY"), ("olama:x", "mean `ollama`"), ("scripted", "not a provider")]
)
def test_an_unusable_model_is_refused_with_the_fix(tmp_path, spec, fix):
    with pytest.raises(GreenroomError, match=fix):
        Providers(Environment({}), Http(), tmp_path).resolve(spec, "wren")


async def test_a_challenge_passes_a_busy_model_and_replies_go_next():
    queue, order, release = CallQueue(1), [], asyncio.Event()

    async def call(name, priority):
        async with queue.turn(priority):
            order.append(name)
            if name == "busy":
                await release.wait()

    names = {"busy": Priority.ROUTINE, "find": Priority.ROUTINE, "reply": Priority.REPLY, "challenge": Priority.URGENT}
    calls = [asyncio.create_task(call(name, priority)) for name, priority in names.items()]
    await calls[-1]
    release.set()
    await asyncio.gather(*calls)

    assert order == ["busy", "challenge", "reply", "find"]
