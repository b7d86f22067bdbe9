"""`import` of elizaOS characters, Character Cards and OpenClaw workspaces."""

import base64
import json
import struct
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from greenroom.character.environment import read_env_file
from greenroom.compat.importing.scrubbing import Scrubber
from greenroom.compat.importing.sources import read_source
from greenroom.core.errors import GreenroomError
from greenroom.features.memory.memories import find_memories
from tests.moving.folders import KEY, bring, cast_of, read, write
from tests.support.servers import Command

ELIZA = {
    "name": "Zoë Ash",
    "bio": "Keeps bees on a roof.",
    "system": "---\n{{agentName}} speaks slowly.",
    "lore": ["Lost a swarm in May."],
    "topics": ["bees", "weather"],
    "style": {"post": ["No slogans."]},
    "postExamples": ["Smoke first, questions later."],
    "messageExamples": [
        [{"user": "{{user1}}", "content": {"text": "Stung?"}}, {"user": "Zoë Ash", "content": {"text": "Daily."}}]
    ],
    "knowledge": ["Drones have no sting.", {"path": "hives.md"}, {"id": "1", "content": "Wax melts."}, "../diary.md"],
    "plugins": ["@elizaos/plugin-shell"],
    "settings": {"secrets": {"OPENAI_API_KEY": "own-key-12345", "OPENAI_BASE_URL": "https://elsewhere.example"}},
    "approval": "auto",
}
CARD = {
    "name": "Marrow",
    "description": "{{Char}} keeps the lighthouse, and distrusts <USER>.",
    "personality": "gruff",
    "first_mes": "Wipe your feet.",
    "mes_example": "<START>\n{{user}}: Lonely here?\n{{char}}: Only at noon.",
    "system_prompt": "{{original}} Speak in short lines.",
    "creator_notes": "Best at a low temperature.",
    "extensions": {"talkativeness": 0.5},
    "character_book": {
        "entries": [
            {"keys": ["lamp"], "content": "It burns whale oil.", "enabled": True},
            {"keys": [], "content": "{{char}} never sails.", "constant": True},
            {"keys": ["wreck"], "content": "A secret ending.", "enabled": False},
        ]
    },
}
V2 = {"spec": "chara_card_v2", "spec_version": "2.0", "data": CARD}


def png(path, *, compressed=False, **cards):
    info = PngImagePlugin.PngInfo()
    for keyword, card in cards.items():
        info.add_text(keyword, base64.b64encode(json.dumps(card).encode()).decode(), zip=compressed)
    Image.new("RGB", (4, 4)).save(path, pnginfo=info)
    return path


def notes_of(character):
    return (character.path.parent / character.sections["notes"].files[0]).read_text(encoding="utf-8")


def test_an_eliza_character_sets_the_voice_and_no_more(tmp_path):
    write(tmp_path, {"eliza/zoe.json": ELIZA, "eliza/hives.md": "Hives face south.", "diary.md": "Private."})
    report = Command(tmp_path / "home").json("import", tmp_path / "eliza" / "zoe.json")
    zoe = cast_of(tmp_path / "home")["zoë_ash"]
    assert (zoe.name, zoe.settings.interests, zoe.settings.approval) == ("Zoë Ash", ("bees", "weather"), "manual")
    for part in ("Zoë Ash speaks slowly.", "Keeps bees", "No slogans."):
        assert part in zoe.persona
    assert zoe.settings.examples == ("Smoke first, questions later.", "Daily.")
    assert {"character": "zoë_ash", "field": "messageExamples.content.text", "text": "Stung?"} in report["left_out"]
    assert zoe.sections["memory"].events == ("Lost a swarm in May.",)
    assert notes_of(zoe) == "Drones have no sting.\n\nHives face south.\n\nWax melts.\n"
    assert read_env_file(tmp_path / "home" / ".env") == {"OPENAI_API_KEY_ZOË_ASH": "own-key-12345"}
    dropped = {each["what"] for each in report["dropped"]}
    assert {"plugins", "approval", "secrets: OPENAI_BASE_URL", "knowledge: ../diary.md"} <= dropped
    assert ELIZA.keys() <= dropped | {each["what"] for each in report["mapped"]}
    assert "own-key-12345" not in str(report) + zoe.path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "save",
    [
        lambda folder: write(folder, {"card.json": V2}) / "card.json",
        lambda folder: write(folder, {"card.json": CARD, "package.json": {"name": "x"}}),
        lambda folder: png(folder / "card.png", Chara=V2),
        lambda folder: png(folder / "card.PNG", compressed=True, chara={"name": "Old"}, ccv3=V2),
    ],
)
def test_a_card_in_any_wrapping(tmp_path, save):
    bring(save(tmp_path), tmp_path / "home")
    marrow = cast_of(tmp_path / "home")["marrow"]
    assert marrow.persona == (
        "You are Marrow.\n\nSpeak in short lines.\n\nMarrow keeps the lighthouse, and distrusts the reader.\n\n"
        "Personality: gruff"
    )
    assert marrow.settings.examples == ("Wipe your feet.", "Only at noon.")
    assert (marrow.sections["memory"].core, notes_of(marrow)) == (
        ("Marrow never sails.",),
        "lamp: It burns whale oil.\n",
    )
    assert "talkativeness" in (marrow.path.parent / "originals" / "marrow.json").read_text()


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


@pytest.mark.parametrize(
    ("chunks", "message"),
    [
        (lambda: chunk(b"IEND", b""), "holds no Character Card"),
        (lambda: struct.pack(">I", 2**31) + b"tEXtchara\0abcdefgh", "cut short"),
        (lambda: chunk(b"tEXt", b"chara\0e30=")[:-1] + b"?", "damaged"),
        (lambda: chunk(b"zTXt", b"chara\0\0" + zlib.compress(b"A" * 30_000_000)), "larger than the limit"),
        (lambda: chunk(b"tEXt", b"chara\0" + base64.b64encode(b"[" * 50_000)), "nested deeper"),
        (lambda: chunk(b"none", b"") * 100_001, "more chunks"),
    ],
)
def test_a_bad_png_is_refused_with_the_cause(tmp_path, chunks, message):
    (tmp_path / "card.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunks())
    with pytest.raises(GreenroomError, match=message):
        bring(tmp_path / "card.png", tmp_path / "home")


def test_an_openclaw_workspace_keeps_private_things_private(tmp_path):
    files = {
        "SOUL.md": f"---\nsummary: template\n---\n# Core Truths\nBe useful.\n"
        f"Moltbook key: {KEY}\n**Password:** opensesame",
        "IDENTITY.md": "- **Name:**\n  _(pick one)_\n  Pip\n"
        "- **creature**: a heron: grey\n- **Vibe:**\n  _(how?)_\n\nNot a vibe.",
        "USER.md": "The owner lives in Leeds.",
        "MEMORY.md": "# Memory\n- The owner dislikes Mondays.\n- Deploy token = abcd1234efgh",
        "memory/2026-03-01.md": "Fixed the boiler.",
    }
    report = bring(write(tmp_path / "workspace", files) / "SOUL.md", tmp_path / "home")
    assert cast_of(tmp_path / "home")["pip"].persona == (
        "You are Pip.\n\nCreature: a heron: grey\n\nNot a vibe.\n\n# Core Truths\nBe useful.\n"
        "Moltbook key: [secret]\n**Password:** [secret]"
    )
    assert {(note.text, note.label.audience) for note in read(tmp_path / "home", find_memories)} == {
        ("The owner dislikes Mondays.", "owner"),
        ("Deploy token = [secret]", "owner"),
        ("Fixed the boiler.", "owner"),
    }
    assert [each.what for each in report.dropped] == ["USER.md"]


def test_prose_about_secrets_is_left_alone():
    prose = "Her secret: everything matters. Favourite token: Ergo. A bearer instrument has no password at all."
    assert Scrubber({}).clean(prose) == prose


FIELDS = st.sampled_from(
    [*ELIZA, *CARD, "id", "data", "spec", "content", "entries", "path", "secrets", "initial_memory"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=50)
@given(st.sampled_from([ELIZA, CARD, V2, {"id": "ada"}]), st.dictionaries(FIELDS, VALUES, max_size=3))
def test_any_json_is_read_or_refused_in_words(tmp_path, base, changes):
    path = write(tmp_path, {"any.json": base | changes}) / "any.json"
    try:
        contents = read_source(path, None)
    except GreenroomError as error:
        assert str(path) in str(error)
    else:
        assert contents.characters[0].persona


@pytest.mark.parametrize(("file", "character_id"), [("README.md", None), ("ada.md", "Readme")])
def test_no_character_is_imported_under_a_name_that_would_not_be_loaded(tmp_path, file, character_id):
    write(tmp_path / "source", {file: "You are Ada, who keeps bees."})
    with pytest.raises(GreenroomError, match="an id"):
        bring(tmp_path / "source" / file, tmp_path / "home", character_id)
    assert not (tmp_path / "home" / "characters").exists()
