"""What the owner is told about a model."""

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from greenroom.app.doctor.examination import examine
from greenroom.character.home import Home
from greenroom.models import embeddings
from tests.models.bench import chat, error
from tests.support.live import LiveHome
from tests.support.theatre import write_character

PASSING = chat('{"action": {"tool": "pass"}}')


@pytest.fixture
def checkup(tmp_path, serve):
    async def run(reply, listed=("scripted",), about="model of wren", **settings):
        async def answer(request):
            run.received.append(await request.json())
            return JSONResponse(reply[1], reply[0])

        async def models(request):
            return JSONResponse({"data": [{"id": name} for name in listed]})

        routes = [Route("/v1/chat/completions", answer, methods=["POST"]), Route("/v1/models", models)]
        LiveHome(tmp_path, serve).set_env(OPENAI_BASE_URL=f"{serve(Starlette(routes=routes))}/v1")
        write_character(tmp_path, **settings)
        return {each.status: each.message for each in await examine(Home(tmp_path)) if each.about == about}

    run.received = []
    return run


async def test_doctor_asks_as_a_step_does(checkup):
    assert [*await checkup(PASSING, temperature=0.3)] == ["ok"]
    (sent,) = checkup.received
    assert sent["temperature"] == 0.3 and sent["max_tokens"] >= 100
    assert len(sent["response_format"]["json_schema"]["schema"]["properties"]["action"]["anyOf"]) > 1


@pytest.mark.parametrize(
    ("reply", "words"), [(chat(""), "empty"), (chat("{", "length"), "cut off"), (chat("Ready!"), "not JSON")]
)
async def test_doctor_fails_an_unusable_answer(checkup, reply, words):
    assert words in (await checkup(reply))["fail"]


@pytest.mark.parametrize(("reply", "status"), [(PASSING, "note"), (error(404, "Not found"), "fail")])
async def test_doctor_names_a_model_that_is_not_listed(checkup, reply, status):
    assert "openai:scripted is not among" in (await checkup(reply, listed=["scripted-mini"]))[status]


@pytest.fixture
def without_embeddings(monkeypatch):
    monkeypatch.setattr(embeddings, "MODEL", "nobody/nothing")
    monkeypatch.setattr(embeddings, "ORIGINAL", "nobody/nothing")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    embeddings._model.cache_clear()


async def test_a_missing_embedding_model_is_told_once(checkup, stage, without_embeddings):
    theatre = stage(embedder=embeddings.MiniLM())
    await theatre.play(1)
    (problem,) = theatre.told("problem")
    assert "nobody/nothing could not be loaded" in problem
    assert theatre.actions(state="waiting") or theatre.actions(state="published")


async def test_doctor_tells_of_a_missing_embedding_model(checkup, without_embeddings):
    assert "words alone" in (await checkup(PASSING, about="embeddings"))["note"]
