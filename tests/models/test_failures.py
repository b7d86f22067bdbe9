"""A bad prompt is told from an outage, and whatever may have been billed is counted."""

import asyncio

import pytest

from greenroom.models.backend import ModelDown
from tests.models.bench import HELLO, KEY, chat, error, said

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}
REFUSALS = [
    error(400, "Your prompt was flagged.", code="invalid_prompt"),
    error(403, "This model requires moderation, and your input was flagged.", metadata={"reasons": ["x"]}),
    (200, {"error": {"code": 403, "message": "Stopped by moderation."}}),
    (200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}], "usage": USAGE}),
    chat(None, refusal="No."),
    error(400, "This model's maximum context length is 4096 tokens."),
    (413, "<h1>Request Entity Too Large</h1>"),
]
RIDDLES = [
    error(400, "Content Exists Risk"),
    error(400, "Cannot take this: the schema, the temperature, the effort"),
    (403, "<h1>Blocked by the firewall</h1>"),
    error(451, "No."),
    error(500, "Oops"),
    (200, "<h1>Welcome</h1>"),
]
POISON = "Poison: the schema, the temperature, the effort"


def choking_on_poison(failure):
    return lambda sent: failure if "Poison" in said(sent) else chat()


@pytest.mark.parametrize("refusal", REFUSALS)
async def test_a_refused_prompt_costs_one_call(bench, refusal):
    model = bench(refusal, chat())
    answer = await model.ask()

    assert len(model.received) == answer.calls == 1
    assert "refused" in answer.problem or "too long" in answer.problem
    assert "KEY" not in answer.problem and not answer.may_pass
    assert (await model.ask()).value


@pytest.mark.parametrize("failure", RIDDLES)
async def test_a_failure_that_a_harmless_prompt_escapes_is_the_prompts_own(bench, failure):
    model = bench(choking_on_poison(failure))
    answer = await model.ask(POISON)

    assert (answer.value, answer.calls, answer.may_pass) == (None, 1, True)
    assert "KEY" not in answer.problem
    assert [trace.purpose for trace in model.traces] == ["test", "probe"]
    assert (await model.ask()).value
    assert len(model.received) == 3
    assert model.received[2] | {"messages": None} == model.received[0] | {"messages": None}


@pytest.mark.parametrize("failure", [error(500, "Oops"), error(403, "No credit"), error(400, "API key not valid")])
async def test_an_outage_is_met_with_probes_and_not_the_prompt(bench, failure):
    model, waits = bench(lambda sent: failure), []
    for _ in range(8):
        with pytest.raises(ModelDown, match=failure[1]["error"]["message"]) as raised:
            await model.ask()
        waits.append(raised.value.retry_after)

    assert sum("Say hello" in said(sent) for sent in model.received) == 1
    assert (waits[0], waits[-1]) == (60, 300)
    model.replies = [lambda sent: chat()]
    assert (await model.ask()).value
    assert model.received[-1] == model.received[0]


async def test_a_barred_account_is_not_taken_for_a_run_of_bad_prompts(bench):
    model = bench(lambda sent: error(403, "This account is under moderation."))
    assert (await model.ask()).problem and (await model.ask()).problem
    with pytest.raises(ModelDown):
        await model.ask()


async def test_a_prompt_that_brings_the_server_down_is_found_out(bench):
    crash = error(500, "The runner died")
    model = bench(crash, crash, chat(), crash)
    with pytest.raises(ModelDown):
        await model.ask()
    assert (await model.ask()).may_pass


@pytest.mark.parametrize("calls", [1, 2, 3])
@pytest.mark.parametrize("failure", [chat("hello"), error(500, "Oops")])
async def test_a_question_keeps_to_its_calls_with_a_fallback_too(bench, calls, failure):
    model = bench(choking_on_poison(failure), settings={"fallback_model": "openai:other"})
    answer = await model.ask(POISON, calls=calls)
    assert answer.problem
    assert sum("Poison" in said(sent) for sent in model.received) == answer.calls <= calls


async def test_a_bad_prompt_is_found_out_though_the_fallback_is_down(bench):
    primary = choking_on_poison(error(500, "Oops"))
    model = bench(
        lambda sent: error(429, "Wait") if sent["model"] == "other" else primary(sent),
        settings={"fallback_model": "openai:other"},
    )
    assert (await model.ask(POISON)).may_pass


def with_usage(content=HELLO, **usage):
    return 200, chat(content)[1] | {"usage": usage}


@pytest.mark.parametrize(
    ("reply", "billed"),
    [
        (with_usage({"odd": 1}, **USAGE), 1100),
        (with_usage(prompt_tokens=1000, completion_tokens=None), 1400),
        (with_usage(prompt_tokens=1000, completion_tokens=None, total_tokens=1900), 1900),
        (with_usage(**USAGE, completion_tokens_details={"reasoning_tokens": 250}), 1350),
        ((200, {"choices": None, "usage": USAGE}), 1100),
        ((500, {"error": "lost", "usage": USAGE}), 1100),
        ((200, '{"choices": [{"mess'), 420),
        (error(504, "Gateway timeout"), 420),
        (error(400, "Failed to generate JSON.", code="json_validate_failed"), 420),
    ],
)
async def test_what_may_have_been_billed_is_counted(bench, reply, billed):
    model = bench(reply, with_usage(prompt_tokens=1, completion_tokens=1))
    await model.ask(calls=1)

    assert model.spent.tokens == sum(trace.prompt_tokens + trace.answer_tokens for trace in model.traces) >= billed
    assert model.spent.dollars == pytest.approx(sum(trace.dollars for trace in model.traces))


@pytest.mark.parametrize("status", [401, 402, 429, 503])
async def test_what_surely_was_not_billed_is_refunded(bench, status):
    model = bench(lambda sent: error(status, "No."))
    with pytest.raises(ModelDown):
        await model.ask()
    assert model.spent.tokens == 0


@pytest.mark.parametrize("is_cancelled", [False, True])
async def test_a_call_that_is_given_up_is_counted_and_traced(bench, is_cancelled):
    environment = {"OPENAI_BASE_URL": "{url}/v1", "GREENROOM_MODEL_TIMEOUT": "60" if is_cancelled else "1"}
    model = bench(lambda sent: asyncio.sleep(60) if "记" in str(sent) else chat(), **environment)
    asking = asyncio.create_task(model.ask("记" * 500))
    while is_cancelled and not model.received:
        await asyncio.sleep(0.01)
    if is_cancelled:
        asking.cancel()
    await asyncio.gather(asking, return_exceptions=True)

    assert model.spent.tokens >= model.traces[0].prompt_tokens + model.traces[0].answer_tokens >= 1500 + 400


async def test_cache_writes_and_the_providers_own_figure_are_paid_for(bench):
    written = with_usage(**USAGE, prompt_tokens_details={"cache_write_tokens": 1000})
    model = bench(chat(), written, with_usage(**USAGE, cost=0.01))
    for _ in range(3):
        await model.ask()
    assert [trace.dollars for trace in model.traces] == pytest.approx([0.00015, 0.000175, 0.01])
    assert KEY not in str(model.traces)
