"""Servers differ in the options that they take and the shapes that they give."""

import json

import pytest

from greenroom.character.environment import Environment
from greenroom.character.model import Budget
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http
from greenroom.core.labels import FROM_OWNER
from greenroom.models import budget
from greenroom.models.asking import Question
from greenroom.models.backend import Completion
from greenroom.models.providers import PROVIDERS, Providers
from tests.models.bench import HELLO, KEY, chat, error, said


def has_schema(sent):
    return sent.get("response_format", {}).get("type") == "json_schema"


@pytest.mark.parametrize(
    ("objects", "objection"),
    [
        (has_schema, error(400, "This response_format type is unavailable now")),
        (has_schema, (422, {"detail": [{"loc": ["body", "response_format"], "msg": "not permitted"}]})),
        (has_schema, error(400, "Bad request")),
        (lambda sent: "response_format" in sent, error(400, "Unknown field response_format")),
        (lambda sent: "temperature" in sent, error(400, "'temperature' does not support 0.7 with this model.")),
        (lambda sent: "temperature" in sent, error(400, "Sampling cannot be changed")),
        (lambda sent: "max_tokens" in sent, error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")),
        (lambda sent: sent.get("reasoning_effort") != "low", error(400, "`reasoning_effort` must be low or high")),
        (lambda sent: "reasoning_effort" in sent, error(400, "Unrecognized argument: reasoning_effort")),
        (lambda sent: "reasoning_effort" in sent, error(400, "Invalid argument")),
    ],
)
async def test_an_option_that_the_server_refuses_is_left_out_from_then_on(bench, objects, objection):
    model = bench(lambda sent: objection if objects(sent) else chat())
    assert (await model.ask(calls=1)).value
    before = len(model.received)
    assert len(model.traces) == before

    assert (await model.ask()).value
    (sent,) = model.received[before:]
    assert has_schema(sent) or "greeting" in said(sent)


async def test_a_server_that_ignores_schemas_gets_them_in_the_prompt(bench):
    model = bench(lambda sent: chat(HELLO if "greeting" in said(sent) else "Hello there!"))
    assert (await model.ask()).value
    assert (await model.ask(calls=1)).value


async def test_an_answer_in_parts_is_read_without_its_thinking(bench):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": '{"greeting": "hm"}'}]}
    model = bench(chat([thinking, {"type": "text", "text": HELLO[:5]}, {"type": "text", "text": HELLO[5:]}]))
    assert (await model.ask()).value.greeting == "hello"


async def test_a_model_that_must_think_is_given_room_and_asked_for_little_effort(bench):
    model = bench(lambda sent: chat() if sent["max_tokens"] > 1500 else chat("", "length"))
    assert (await model.ask()).value
    assert (await model.ask(calls=1)).value
    assert model.received[0]["reasoning_effort"] == "none"


def message(stop="end_turn"):
    usage = {"input_tokens": 100, "output_tokens": 50, "cache_read_input_tokens": 2000}
    content = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": HELLO}]
    return 200, {"content": content, "stop_reason": stop, "usage": usage | {"cache_creation_input_tokens": 1000}}


async def test_anthropic_is_spoken_natively(bench):
    no_effort = error(400, "This model does not support the effort parameter.")
    replies = no_effort, message(), message("refusal"), error(400, "prompt is too long: 300000 tokens"), message()
    model = bench(*replies, ANTHROPIC_API_KEY=KEY, ANTHROPIC_BASE_URL="{url}", ANTHROPIC_MODEL="claude-haiku-4-5")
    assert (await model.ask()).value.greeting == "hello"

    first, sent = model.received
    assert (sent["path"], sent["key"], model.headers["x-api-key"]) == ("/v1/messages", None, KEY)
    assert model.headers["anthropic-version"] and first["output_config"]["effort"] == "low"
    assert sent["system"] == [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]
    assert sent["messages"] == [{"role": "user", "content": "Say hello."}]
    assert sent["output_config"]["format"]["schema"]["required"] == ["greeting"]
    assert model.spent.tokens == 3150
    assert model.spent.dollars == pytest.approx((100 + 2000 * 0.1 + 1000 * 1.25 + 50 * 5) / 1e6)
    assert "refused" in (await model.ask()).problem
    assert "too long" in (await model.ask()).problem

    schema = {"type": "object", "properties": {"notes": {"type": "array", "maxItems": 3}}}
    question = Question("test", sent["messages"], schema, dict, FROM_OWNER)
    await model.theatre.runtime.models.ask(model.theatre.cast[0], question)
    assert "maxItems" not in json.dumps(model.received[-1]) and "At most 3" in json.dumps(model.received[-1])


def resolved(spec=None, **environment):
    return Providers(Environment(environment), Http(), None).resolve(spec, "wren")


@pytest.mark.parametrize("provider", [each for each in PROVIDERS.values() if each.price_list], ids=lambda p: p.name)
def test_every_default_model_has_a_listed_price(provider):
    assert budget.listed_price(resolved(**{provider.api_key: KEY}), budget.Usage(1000, 100)) > 0


@pytest.mark.parametrize(
    ("name", "url", "dollars"),
    [
        ("claude-haiku-4-5", "https://api.anthropic.com/v1", 0.001),
        ("brand-new", "https://api.example.com/v1", 0.005),
        ("brand-new", "http://192.168.1.9:8000/v1", 0),
    ],
)
def test_a_paid_model_is_never_counted_as_free(name, url, dollars):
    model = resolved(f"openai:{name}", OPENAI_API_KEY=KEY, OPENAI_BASE_URL=url)
    assert budget.price(model, Budget(), Completion("", 1000)).dollars == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("written", "key", "url"),
    [
        ("api.example.com/v1", KEY, "https://api.example.com/v1"),
        ("api.example.com:8443/v1", "", "https://api.example.com:8443/v1"),
        ("192.168.1.9:8000/v1", KEY, "https://192.168.1.9:8000/v1"),
        ("192.168.1.9:8000/v1", "", "http://192.168.1.9:8000/v1"),
        ("localhost:8000/v1", KEY, "http://localhost:8000/v1"),
        ("http://192.168.1.9:8000/v1", KEY, "http://192.168.1.9:8000/v1"),
        ("http://vllm:8000/v1", KEY, "http://vllm:8000/v1"),
    ],
)
def test_an_address_without_a_scheme_means_tls_where_it_matters(written, key, url):
    assert resolved(OPENAI_BASE_URL=written, OPENAI_API_KEY=key).queue == url


@pytest.mark.parametrize("url", ["http://api.example.com", "http://203.0.113.9", "http://134744072", "ftp://x", "[:x"])
@pytest.mark.parametrize("provider", [each for each in PROVIDERS.values() if each.api_key], ids=lambda p: p.name)
def test_no_key_travels_in_the_clear(provider, url):
    with pytest.raises(GreenroomError, match=provider.url_keys[0]):
        resolved(f"{provider.name}:x", **{provider.api_key: KEY, provider.url_keys[0]: url})


def test_nor_does_that_of_the_ollama_proxy():
    with pytest.raises(GreenroomError, match="OLLAMA_PROXY_URL"):
        resolved("ollama", USE_OLLAMA_PROXY="true", OLLAMA_PROXY_API_KEY=KEY, OLLAMA_PROXY_URL="http://a.example.com")


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("0.0.0.0:9", "http://127.0.0.1:9"),
        ("http://0.0.0.0:9", "http://127.0.0.1:9"),
        (":9", "http://127.0.0.1:9"),
        ("[::]", "http://[::1]:11434"),
    ],
)
def test_an_address_that_ollama_listens_on_means_this_machine(host, url):
    assert resolved("ollama", OLLAMA_HOST=host).queue == url
