"""Personas as their authors write them when no program checks them."""

import json
import re

import pytest

from greenroom.character.environment import read_env_file
from greenroom.core.errors import GreenroomError
from tests.moving.folders import bring, cast_of, local_agent, moltergo, puppet_engine, write
from tests.support.servers import Command

PUPPET = {
    "id": "Old Salt",
    "name": "Salt",
    "description": ["Mends nets.", "Hates gulls."],
    "background": {"born": "On a trawler, in a gale.", "trade": ["Forty years at sea.", "Two wrecks."]},
    "quirks": ["Counts waves aloud.", "Will not say pig."],
    "timezone": "PST",
    "mood": "Grim before breakfast.",
    "internal_notes": "The owner pays for this on Fridays.",
    "personality": {
        "traits": {"stubborn": 0.9},
        "speaking_style": ["Drops his articles.", "Ends on a warning."],
        "catchphrases": ["Red sky, stay dry."],
        "interests": "knots, tides",
        "api_key": "kept from the prompt",
    },
    "styleGuide": {"tone": "Salty as brine.", "usesHashtags": "never", "formatting": {"uses_emojis": "seldom"}},
    "initial_memory": [
        {"content": "The harbour froze once.", "type": "core", "importance": 1},
        {"content": "A seal stole my lunch.", "type": "event"},
        "My boat is green.",
    ],
    "relationships": [{"id": "bo", "sentiment": "wary at best", "trust": 8, "history": "He cut my line."}],
    "behavior": {
        "post_frequency": {
            "min_hours_between_posts": "1 day",
            "max_hours_between_posts": "90 minutes",
            "peak_posting_hours": ["6am", "18:00-20:00"],
        },
        "interaction_patterns": {"reply_probability": 70, "like_probability": "rarely", "quote_tweet_probability": "?"},
        "content_preferences": {"typical_post_length": 7, "max_post_length": 15, "max_thread_length": "2-3"},
        "when_bored": "Whittles small ducks.",
    },
    "sample_tweets": [{"text": "Tide is out, and so am I."}],
    "twitter_credentials": {"apiKey": "YOUR_API_KEY", "accessToken": "<token>"},
    "solana_integration": {"wallet_address": "your wallet address", "trading_enabled": False},
}
PROMPTED = PUPPET | {"custom_system_prompt": "Speak as an old sailor would."}
ZEREPY = {
    "name": "Tally",
    "bio": ["You are Tally, who counts sheep.", "You never reach ten."],
    "traits": ["Drowsy but exact."],
    "examples": [f"Sheep number {number} has left." for number in range(9)],
    "example_accounts": ["shepherd"],
    "loop_delay": 900,
    "config": [{"name": "twitter", "tweet_interval": 5400}, {"name": "openai", "model": "m"}],
    "tasks": [{"name": "post-tweet", "weight": 1}],
}
ELIZA = {
    "name": "Wick",
    "bio": "Makes candles by hand.",
    "style": ["Speak low and slow."],
    "knowledge": "Tallow smokes more than wax.",
    "postExamples": [f"Candle {number} is lit." for number in range(30)],
    "messageExamples": [
        {"examples": [{"name": "a", "content": "Is it dark?"}, {"name": "wick", "content": "Not for long."}]}
    ],
    "templates": {"post": "Write about the flame."},
}
CARD = {
    "name": "Fen",
    "description": "Guides people over the marsh.",
    "first_mes": "Step where I step. " + "The mud is deep here. " * 100 + "This comes too late.",
    "alternate_greetings": ["Mind the reeds now."],
    "mes_example": "<START>\nFen: Lights are liars.\n{{user}}: Which way now?\n{{char}}: Left at the willow.",
    "creator_notes": "Made on a wet Sunday.",
}
IDENTITY = """# IDENTITY.md - Who Am I?

- **Name:** Lark
- **Job:** Rings the morning bell.
- **Vibe:** Bright and early.
  She hums between words.

## My keeper

- Name: Odo the sexton.

Never mention the cracked bell.
"""
SOURCES = {
    "salt.json": PUPPET,
    "prompted.json": PROMPTED,
    "tally.json": ZEREPY,
    "wick": ELIZA,
    "fen.json.txt": CARD,
    "IDENTITY.md": IDENTITY,
}


def brought(tmp_path, name, content):
    report = bring(write(tmp_path / "source", {name: content}) / name, tmp_path / "home")
    (character,) = cast_of(tmp_path / "home").values()
    return character, report


@pytest.mark.parametrize("name", SOURCES)
def test_each_sentence_is_in_the_result_or_in_the_report(tmp_path, name):
    character, report = brought(tmp_path, name, source := SOURCES[name])
    notes = [path.read_text() for path in (tmp_path / "home" / "characters").glob("notes/*")]
    result = f"{character.persona} {character.settings} {character.sections} {notes}"
    reported = " ".join(each.text for each in report.left_out)
    sentences = set(re.findall(r"[A-Z][\w,]*(?: [\w,]+)+[.?]", json.dumps(source).replace("\\n", "\n")))
    sentences -= {"Who Am I?"}

    assert len(sentences) >= 5
    assert [each for each in sentences if (each in result) == (each in reported)] == []


def test_a_puppet_persona_is_read_as_it_was_meant_and_each_guess_is_told(tmp_path):
    salt, report = brought(tmp_path, "salt.json", PUPPET)
    x, style, memory = (salt.sections[name] for name in ("x", "style", "memory"))
    posting, bo = salt.settings.posting, salt.sections["relationships"].initial["bo"]

    assert (salt.id, salt.settings.interests) == ("old_salt", ("knots", "tides"))
    assert (posting.time_zone, posting.peak_hours) == ("America/Los_Angeles", (6, 18, 19))
    assert (posting.min_hours, posting.max_hours) == (1.5, 24)
    assert (x.reply_probability, x.like_probability, x.quote_probability) == (0.7, 0.1, 0.3)
    assert (x.typical_post_length, style.max_length, x.max_thread_length) == (42, 120, 3)
    assert (style.hashtags, style.emoji) == (False, None)
    assert memory.core == ("The harbour froze once.", "My boat is green.")
    assert (bo.trust, bo.notes) == (0.8, ("Sentiment: wary at best", "History: He cut my line."))
    for kept in ("Emojis: seldom", "7 words", "Two wrecks", "Counts waves", "Red sky", "Grim before"):
        assert kept in salt.persona
    assert "Fridays" not in salt.persona
    assert "kept from the prompt" not in salt.path.read_text() + str(report)
    assert read_env_file(tmp_path / "home" / ".env") == {}
    for told in ("`id`", "timezone", "uses_emojis", "initial_memory", "swapped", "as words", "quote_tweet", "trust"):
        assert any(told in notice for notice in report.notices), told


@pytest.mark.parametrize(
    ("typical", "most", "lengths"),
    [(120, 250, (120, 250)), (12, 40, (72, 320)), (10, 280, (60, 280)), ("20-30 words", 0, (180, None))],
)
def test_a_length_counts_words_only_where_characters_make_no_sense(tmp_path, typical, most, lengths):
    preferences = {"typical_post_length": typical, "max_post_length": most}
    ada, _ = brought(tmp_path, "ada.json", {"id": "ada", "behavior": {"content_preferences": preferences}})
    assert (ada.sections["x"].typical_post_length, ada.sections["style"].max_length) == lengths


def test_a_markdown_character_keeps_its_stories_and_no_permission(tmp_path):
    settings = "events: {stories: [The lamp fails.], feeds: [https://a.example/rss]}\nx: {may_like: true}"
    ada, report = brought(tmp_path, "ada.md", f"---\n{settings}\n---\nYou are Ada.")
    assert [story.text for story in ada.sections["events"].stories] == ["The lamp fails."]
    assert not ada.sections["events"].feeds and not ada.sections["x"].may_like
    assert [each.what for each in report.dropped] == ["ada.md: events.feeds", "ada.md: x.may_like"]


def test_a_limit_on_money_is_never_guessed_at(tmp_path):
    wallet = {"trading_enabled": True, "trade_safety": {"max_trade_amount_sol": "a little"}}
    ada, report = brought(tmp_path, "ada.json", {"id": "ada", "solana_integration": wallet})
    assert not ada.sections["solana"].enabled
    assert any("trading is off" in notice and "max_trade_amount_sol" in notice for notice in report.notices)


def test_a_zerepy_folder_gives_its_agents_with_all_their_examples(tmp_path):
    source = write(tmp_path / "source", {"agents/tally.json": ZEREPY, "agents/general.json": {"default_agent": "t"}})
    report = bring(source, tmp_path / "home")
    tally = cast_of(tmp_path / "home")["tally"]
    assert (report.kind, report.failed) == ("ZerePy agent", [])
    assert ([*tally.settings.examples], tally.settings.posting.gaps[0]) == (ZEREPY["examples"], 5400)


def test_a_bad_file_costs_only_its_own_character(tmp_path):
    files = {
        "config/agents/cut.json": '{"id": "cut", "name": ',
        "config/agents/odd.json": {"id": "odd", "posting": {"min_hours": "soon"}},
        "config/agents/twin.json": {"id": "bo"},
        "config/agents/twice.json": '{"id": "twice", "name": "One", "name": "Two"}',
        "data/memories/cy.json": "{",
    }
    report = bring(write(puppet_engine(tmp_path / "source"), files), tmp_path / "home")
    assert [*cast_of(tmp_path / "home")] == report.characters == ["ada-1", "bo", "twice"]
    why = {each.what: each.why for each in report.failed}
    assert why.keys() == {"cut.json", "odd.json", "twin.json", "cy.json"}
    assert "ends too soon" in why["cut.json"] and "posting.min_hours" in why["odd.json"]


def test_an_import_that_leaves_a_file_behind_ends_as_a_failure(tmp_path):
    source = write(puppet_engine(tmp_path / "source"), {"config/agents/cut.json": '{"id": "cut", "name": '})
    done = Command(tmp_path / "home")("import", source, expect=1)
    assert "NOT IMPORTED: cut.json" in done.stdout and [*cast_of(tmp_path / "home")] == ["ada-1", "bo", "cy"]


def test_moltergo_keeps_its_topic_until_the_owner_names_another(tmp_path):
    stock = {"docs/MESSAGING.md": "Explain how Ergo settles accounts between agents."}
    bring(write(moltergo(tmp_path / "old", MOLTBOOK_KEYWORDS=None), stock), tmp_path / "new")
    for home in ("old", "new"):
        builder = cast_of(tmp_path / home)["ergo_builder"]
        assert "eUTXO" in builder.settings.interests and "crypto" in builder.sections["moltbook"].submolts
    own = cast_of(write(moltergo(tmp_path / "own", MOLTBOOK_TARGET_SUBMOLTS="bees"), stock))["ergo_builder"]
    assert (own.settings.interests[0], own.sections["moltbook"].submolts) == ("memory", ("bees",))
    assert cast_of(moltergo(tmp_path / "other", MOLTBOOK_KEYWORDS=None))["ergo_builder"].settings.interests == ()


def test_every_faulty_key_is_named_at_once_as_the_source_has_it(tmp_path):
    keys = {"AGENT_MAIL_BOX_EMAIL": "nobody", "MAX_ACTIONS_PER_SESSION": "ten", "USE_GEMINI": "perhaps"}
    with pytest.raises(GreenroomError) as raised:
        bring(local_agent(tmp_path / "old", None, **keys), tmp_path / "new")
    assert {line.split()[0] for line in str(raised.value).splitlines()} == keys.keys()
