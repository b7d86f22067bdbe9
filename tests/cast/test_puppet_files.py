import json
import re
from pathlib import Path

import pytest
import yaml

from greenroom.app.installed import installed_catalogue
from greenroom.character.environment import Environment
from greenroom.compat.commented_json import read_commented_json
from greenroom.core.errors import GreenroomError
from tests.support.models import prompt_of

EXAMPLE = Path(__file__).with_name("example.json")


@pytest.fixture
def load(tmp_path):
    def load(content, name="ada.json", **env):
        text = content if isinstance(content, str) else json.dumps({"id": "ada", **content})
        (tmp_path / name).write_bytes(text.encode())
        return installed_catalogue().load(tmp_path / name, Environment(env))

    return load


def effect_of(character):
    return character.persona, character.settings, character.sections, character.secrets


def test_every_field_lands_in_the_character(load):
    ada = load(EXAMPLE.read_text())
    x, style, memory = (ada.sections[name] for name in ("x", "style", "memory"))

    assert (ada.id, ada.name, ada.settings.model) == ("ada-agent", "Ada", "grok")
    for said in (
        "keeper of bees",
        "patient, wry.",
        "slowness",
        "notebook",
        "First",
        "Dry",
        "Short",
        "One bee",
        "brood",
    ):
        assert said in ada.persona
    assert "One at the end" not in ada.persona
    assert ada.settings.interests == ("bees", "weather")
    assert (ada.settings.posting.gaps, ada.settings.posting.peak_hours) == ((1800, 14400), (9, 12))
    assert (x.reply_probability, x.quote_probability, x.like_probability, x.link_probability) == (0, 0.2, 0, 0)
    assert (x.max_thread_length, x.typical_post_length) == (2, 120)
    assert [rule.name for rule in style.rules] == [
        "no hashtags",
        "no hyphens",
        "lower case",
        "length",
        "topics",
        "words",
    ]
    assert (memory.core, memory.events) == (
        ("My first hive swarmed in May",),
        ("The lime trees flowered", "A wasp got in"),
    )
    bo = ada.sections["relationships"].initial["bo"]
    assert (bo.sentiment, bo.notes) == (0.5, ("Bo lent me a smoker",))
    assert ada.secrets["TWITTER_ACCESS_TOKEN_SECRET"] == "made-up//token/*secret"
    assert "made-up" not in repr(ada)
    assert ada.sections["events"].random
    assert not ada.notices


def test_a_byte_order_mark_and_crlf_change_nothing(load):
    text = EXAMPLE.read_text()
    assert effect_of(load("\ufeff" + text.replace("\n", "\r\n"))) == effect_of(load(text))


def test_the_same_fields_work_in_front_matter(load):
    fields = read_commented_json(EXAMPLE) | {"events": {"random": True}}
    del fields["id"]
    markdown = f"---\n{yaml.safe_dump(fields)}---\nYou are Ada. A keeper of bees who distrusts dashboards"
    assert effect_of(load(markdown, "ada-agent.md")) == effect_of(load(EXAMPLE.read_text()))


def test_a_custom_prompt_replaces_the_composed_persona_and_our_own_settings_outrank_theirs(load):
    theirs = {"custom_system_prompt": "Be a bee.", "personality": {"traits": ["wry"]}, "llm_provider": "grok"}
    ada = load({**theirs, "model": "openai", "approval": "auto", "x": False, "events": {"mood_every": "1h"}})
    assert (ada.persona, ada.settings.model, ada.settings.approval) == ("Be a bee.", "openai", "auto")
    assert not ada.sections["x"].enabled
    assert ada.sections["events"].random


def test_an_unknown_field_is_reported_and_the_file_still_loads(load):
    ada = load({"avatar": "a.png", "style_guide": {"tonne": "dry"}, "twitter_credentials": {"apiKey": ""}})
    assert set(ada.notices) == {"`avatar` has no effect.", "`style_guide.tonne` has no effect. Did you mean `tone`?"}
    assert ada.secrets == {}


@pytest.mark.parametrize(
    ("description", "rule"),
    [("never capitalises; no caps", None), ("ALL CAPS", "upper"), ("lowercase only", "lower"), ("standard", None),
     ("mostly lowercase", None), ("ALL CAPS for emphasis", None)],
)  # fmt: skip
def test_only_a_plain_description_of_case_becomes_a_rule(load, description, rule):
    ada = load({"style_guide": {"formatting": {"capitalization": description}}})
    assert ada.sections["style"].capitalization == rule
    assert description in ada.persona


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"id": "a",\n/* two\nlines */ "x": true/false}', "line 3, column 19"),
        ('{"id": "a", "name": "A", "name": "B"}', "`name` is set twice"),
        ("[" * 100_000, "nested deeper than the limit of 20"),
        ("/* " * 80_000, "line 1, column 1"),
        ('"' + '\\"' * 100_000, "closing quote is missing"),
        (" " * 300_000, "larger than the limit"),
        ("[]", "expected one object"),
        ('{"name": "Ada"}', "id: missing"),
        ({"id": "../ada"}, "id: use up to 64"),
        ({"posting": {"min_hours": 5, "max_hours": 2}}, "(5 h) is above"),
        ({"posting": {"time_zone": "Mars/Olympus"}}, "posting.time_zone: not a time zone"),
        ({"events": {"mood_every": 4}}, "events.mood_every: write a number and a unit"),
        ({"events": {"feeds": ["file:///notes.xml"]}}, "events.feeds: expected an address"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_gets_one_error_that_names_the_place(load, content, message):
    with pytest.raises(GreenroomError, match=rf"ada\.json.*{re.escape(message)}"):
        load(content)


def test_puppet_engines_intervals_are_read_from_the_environment(load):
    ada = load({}, ENGINE_POST_INTERVAL="3600000", MOOD_EVENT_INTERVAL="60000")
    assert ada.settings.posting.gaps == (3600, 3900)
    assert ada.sections["events"].mood_every.total_seconds() == 60
    own = load({"posting": {"min_hours": 24}}, ENGINE_POST_INTERVAL="3600000")
    assert own.settings.posting.gaps == (24 * 3600, 48 * 3600)


async def test_a_json_character_lives_on_both_networks_and_no_key_reaches_a_prompt(stage):
    text = EXAMPLE.read_text().replace('"llm_provider": "grok"', '"moltbook": true')
    theatre = stage(cast={}, files={"characters/whatever.json": text})
    await theatre.play(0.3)

    assert {"x_post", "create_post"} <= {action.tool for action in theatre.actions(state="published")}
    assert not any("made-up" in prompt_of(request) for request in theatre.model.requests)
    assert theatre.breaches() == []


async def test_the_example_in_puppet_engines_readme_runs_unchanged(stage, shared_data):
    readme = next(shared_data.parent.glob("seeds/002_*")).read_text()
    example = re.search(r'^\{\n  "id": "agent-id".*?^\}', readme, re.DOTALL | re.MULTILINE).group()
    theatre = stage(cast={}, files={"characters/agent.json": example.replace("true/false", "false")})
    await theatre.play(4.1)

    assert len(theatre.actions(character="agent-id", tool="x_post", state="published")) >= 2
    assert theatre.breaches() == []
