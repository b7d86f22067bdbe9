"""The predecessors' `.env` keys, and their folders as homes."""

import re
from pathlib import Path

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from greenroom.app.access import ControlRoomSettings
from greenroom.app.installed import installed_catalogue
from greenroom.app.keys import HOME_WIDE, advice, base_key, character_keys, known_keys
from greenroom.app.opening import OpenHome
from greenroom.app.running.run_settings import RunSettings
from greenroom.character.environment import Environment
from greenroom.character.home import Home
from greenroom.character.validation import env_table, home_prefix
from greenroom.compat.keys import ALIASES, REPLACEMENTS
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http
from greenroom.models.backend import Request
from greenroom.models.providers import Providers
from tests.moving.folders import PERSONA, bring, cast_of, env, local_agent, moltergo, puppet_engine, write

KEYS = dict.fromkeys(("GEMINI_API_KEY", "OPENROUTER_API_KEY", "OPENAI_API_KEY"), "key-1") | {"OLLAMA_MODEL": "qwen3:8b"}
REQUEST = Request([{"role": "user", "content": "Hello"}], {"type": "object"}, 10)


def model_for(keys, http=None):
    return Providers(Environment(keys), http, Path()).resolve(None, "wren")


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        (KEYS | {"USE_GEMINI": "true", "USE_OPENROUTER": "true"}, "gemini:gemini-3.5-flash-lite"),
        (
            KEYS | {"USE_GEMINI": "False", "USE_OPENROUTER": "True", "FREE_MODELS": '["a/b:free"]'},
            "openrouter:a/b:free",
        ),
        (KEYS | {"USE_GEMINI": "false", "USE_OPENROUTER": "false"}, "ollama:qwen3:8b"),
        (KEYS | {"MOLTBOOK_LLM_PROVIDER": "OpenAI"}, "openai:gpt-6-luna"),
        (KEYS | {"MOLTBOOK_LLM_PROVIDER": "auto", "CHATBASE_API_KEY": "k", "CHATBASE_AGENT_ID": "b"}, "chatbase:b"),
        ({"MOLTBOOK_LLM_PROVIDER": "ollama"}, "ollama:llama3.1:8b"),
        ({"GROQ_BASE_URL": "https://api.groq.com/openai/v1/", "OPENAI_API_KEY": "k"}, "openai:gpt-6-luna"),
        ({"OPENAI_API_KEY": "your_api_key_here", "GROK_API_KEY": "k", "GROK_MODEL": "grok-1"}, "grok:grok-1"),
        ({"GROK_API_KEY": "your_key", "GROK_API_ENDPOINT": "https://a.example/v1", "LOCAL_MODEL": "m"}, "local:m"),
    ],
)
def test_the_selectors_choose_the_provider(keys, name):
    assert model_for(keys).name == name


@pytest.fixture
async def server(serve):
    class Server:
        def __init__(self):
            self.http, self.seen = Http(), []
            self.url = serve(Starlette(routes=[Route("/{path:path}", self.answer, methods=["POST"])]))

        async def answer(self, request):
            self.seen.append((model := (await request.json())["model"], request.url.path, request.headers))
            message = {"message": {"content": "{}"}}
            return JSONResponse({**message, "choices": [message]}, 429 if model == "busy" else 200)

    yield (started := Server())
    await started.http.close()


async def test_the_ollama_proxy_is_sent_its_key(server):
    keys = KEYS | {"USE_OLLAMA_PROXY": "true", "OLLAMA_PROXY_URL": server.url}
    with pytest.raises(GreenroomError, match="set OLLAMA_PROXY_API_KEY"):
        model_for(keys)
    await model_for(keys | {"OLLAMA_PROXY_API_KEY": "door"}, server.http).backend.complete(REQUEST)
    ((model, path, headers),) = server.seen
    assert (model, path, headers["x-api-key"], headers.get("authorization")) == ("qwen3:8b", "/api/chat", "door", None)


async def test_free_models_stand_in_for_each_other(server):
    keys = {"OPENROUTER_BASE_URL": server.url, "FREE_MODELS": "busy, idle", "OPENROUTER_APP_NAME": "Café bot"}
    backend = model_for(keys | {"OPENROUTER_SITE_URL": "https://example.org"}, server.http).backend
    for _ in range(2):
        await backend.complete(REQUEST)
    assert [model for model, *_ in server.seen] == ["busy", "idle", "idle"]
    assert [server.seen[0][2][name] for name in ("http-referer", "x-title")] == ["https://example.org", "Caf%C3%A9 bot"]


@pytest.mark.parametrize(
    "written",
    [
        r"agents\custom\NOVA.md",
        r'"agents\custom\nova.md"',
        r"C:\Users\me\my agent\agents\custom\NOVA.md",
        "./agents/custom/NOVA.md",
    ],
)
def test_a_local_agent_folder_is_a_home(tmp_path, written):
    (nova,) = cast_of(local_agent(tmp_path, None, MAIN_AGENT_FILE_PATH=written, MAX_ENTRIES_PER_CATEGORY=7)).values()
    assert (nova.id, nova.name, nova.persona, nova.settings.sessions.steps) == ("nova", "Nova", PERSONA, 6)
    assert (nova.sections["economy"].enabled, nova.sections["memory"].per_category) == (True, 7)


def test_the_base_persona_stands_in_and_says_so(tmp_path):
    nova = cast_of(local_agent(tmp_path, None, MAIN_AGENT_FILE_PATH="agents/gone.md"))["nova"]
    assert nova.persona == "You are plain."
    assert "agents/gone.md" in nova.notices[0]
    (tmp_path / "agents" / "BASE.md").unlink()
    with pytest.raises(GreenroomError, match=r"MAIN_AGENT_FILE_PATH names agents/gone\.md"):
        cast_of(tmp_path)


def test_test_mode_never_falls_back_to_the_real_site(tmp_path):
    keys = {"IS_TEST_MOLTBOOK_MODE": "true", "MOLTBOOK_BASE_URL_NOVA": "https://www.moltbook.com/api/v1"}
    with pytest.raises(GreenroomError, match="set MOCK_MOLTBOOK_BASE_URL"):
        cast_of(local_agent(tmp_path, None, **keys))
    nova = cast_of(local_agent(tmp_path, None, **keys, MOCK_MOLTBOOK_BASE_URL="http://127.0.0.1:9/api/v1"))["nova"]
    assert nova.sections["moltbook"].base_url == "http://127.0.0.1:9/api/v1"


async def test_a_moltergo_folder_is_a_home_whose_drafts_wait(tmp_path):
    keys = {"MOLTBOOK_DRY_RUN": "yes", "MOLTBOOK_LLM_AUTO_FALLBACK_TO_OPENAI": 1, "OPENAI_API_KEY": "k"}
    open_home = OpenHome.open(Home(moltergo(tmp_path, **keys, GROQ_API_KEY="k")))
    assert open_home.prepare_to_run([]) == []
    builder = open_home.runtime.cast["ergo_builder"].character
    assert (builder.name, builder.settings.approval, open_home.runtime.dry_run) == ("Builder", "manual", True)
    assert [model.name for model in open_home.runtime.models.of(builder)] == [
        "groq:openai/gpt-oss-20b",
        "openai:gpt-6-luna",
    ]
    assert builder.sections["notes"].files == (str(tmp_path / "docs" / "CELAUT.md"),)
    await open_home.close()


@pytest.mark.parametrize(
    ("keys", "slug"),
    [
        ({"MOLTBOOK_API_KEY_ALPHA": "k"}, "ergo_builder"),
        ({"MOLTBOOK_API_KEY_ALPHA": "k", "MOLTBOOK_PRIMARY_AGENT_SLUG": "alpha"}, "alpha"),
        ({"MOLTBOOK_API_KEY_ALPHA": "k", "MOLTBOOK_API_KEY_ERGO_BUILDER": ""}, "alpha"),
    ],
)
def test_the_slug_is_the_id(tmp_path, keys, slug):
    assert [*cast_of(moltergo(tmp_path, **keys))] == [slug]


def test_a_puppet_folder_is_a_home_until_it_has_characters(tmp_path):
    cast = cast_of(puppet_engine(tmp_path))
    assert ([*cast], cast["bo"].sections["x"].poll_seconds) == (["ada-1", "bo", "cy"], 60)
    assert [*cast_of(write(tmp_path, {"characters/wren.md": PERSONA}))] == ["wren"]


async def test_a_placeholder_is_no_key(tmp_path):
    open_home = OpenHome.open(Home(local_agent(tmp_path, None, MOLTBOOK_API_KEY="your_api_key_here", OLLAMA_MODEL="m")))
    with pytest.raises(GreenroomError, match="MOLTBOOK_API_KEY still holds an example's value"):
        open_home.prepare_to_run([])
    await open_home.close()


@pytest.mark.parametrize(
    ("keys", "level"),
    [({}, "INFO"), ({"ENVIRONMENT": "dev"}, "DEBUG"), ({"ENVIRONMENT": "dev", "ENGINE_LOG_LEVEL": "warn"}, "WARNING")],
)
def test_the_log_level(keys, level):
    assert RunSettings.read(Environment(keys)).log_level == level


def test_advice_covers_what_has_no_effect_and_only_that(tmp_path, monkeypatch):
    monkeypatch.setenv("SOMEBODY_ELSES", "1")
    written = {
        "MOLTBOOK_API_KEY_WREN": "hidden-value",
        "TWITTER_API_KEY_SECRET": "hidden-value",
        "OPENAI_API_KEY": "your_api_key_here",
        "MOLTBOOK_CONFIRM_ACTIONS": 0,
        "MOLTBOK_API_KEY": "hidden-value",
        "MOLTBOOK_API_KEY_WERN": "hidden-value",
        "ollama_model": "m",
        "DRY_RUN": 1,
        "EDITOR": "vi",
    }
    known = known_keys(installed_catalogue())
    found = advice(Home(write(tmp_path, {".env": env(**written)})).environment, known, ["wren"])
    assert [each.key for each in found] == [*written][2:]
    assert [each.kind for each in found] == ["placeholder", "replaced", *["misspelt"] * 4, "unknown"]
    meant = [each.message.rpartition(" ")[2] for each in found[2:6]]
    assert meant == ["MOLTBOOK_API_KEY?", "MOLTBOOK_API_KEY_WREN?", "OLLAMA_MODEL?", "MOLTBOOK_DRY_RUN?"]
    assert "hidden-value" not in str(found)
    assert known.isdisjoint(REPLACEMENTS)


def test_a_faulty_line_is_named_by_its_own_number(tmp_path):
    with pytest.raises(GreenroomError, match="line 4"):
        Environment.read(write(tmp_path, {".env": "A=1\n\n\nB='open\n"}) / ".env")


async def test_an_example_file_runs_once_its_account_is_filled_in(tmp_path):
    unfilled = {
        "ENABLE_EMAIL_REPORTS": "true",
        "EMAIL_TO": "your_email@gmail.com",
        "AGENT_MAIL_BOX_EMAIL": "agent@example.org",
        "AGENT_MAIL_BOX_PASSWORD": "your_password",
        "BLOG_API_URL": "https://yourdomain.com/api",
        "BLOG_API_KEY": "your_key",
    }
    bring(local_agent(tmp_path / "old", None, **unfilled, OLLAMA_MODEL="m"), tmp_path / "new")
    for name in ("old", "new"):
        open_home = OpenHome.open(Home(tmp_path / name))
        assert open_home.prepare_to_run([]) == []
        assert {"mail", "blog"}.isdisjoint(open_home.runtime.cast["nova"].channels)
        await open_home.close()


def test_every_key_of_the_predecessors_has_an_effect_or_a_replacement(shared_data):
    tables = (shared_data.parent / "contracts" / "predecessors.md").read_text(encoding="utf-8")
    keys = set(re.findall(r"(?<![\w<])[A-Z]{2,}(?:_[A-Z]+)+\b(?!:)", tables))
    covered = {*known_keys(installed_catalogue()), *REPLACEMENTS}
    assert len(keys) > 150
    assert [key for key in keys if not (base_key(key, covered) or f"MOLTBOOK_{key}" in covered)] == []


def test_every_alias_fills_a_setting_that_exists():
    assert {key for keys in ALIASES.values() for key in keys} <= character_keys(installed_catalogue()) | {
        key for model in HOME_WIDE for keys in env_table(model, home_prefix(model)).values() for key in keys
    }


def test_the_control_room_takes_puppet_engines_port():
    assert ControlRoomSettings.read(Environment({"ENGINE_PORT": "3000"})).port == 3000


def test_a_faulty_alias_is_named_as_it_was_written(tmp_path):
    with pytest.raises(GreenroomError, match=r"^MOLTBOOK_MAX_DRAFTS_PER_CYCLE_NOVA in \.env"):
        cast_of(local_agent(tmp_path, None, MOLTBOOK_MAX_DRAFTS_PER_CYCLE_NOVA="many"))
