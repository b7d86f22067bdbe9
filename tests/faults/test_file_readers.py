"""Whatever a file holds, its reader gives a result or one message that names a file."""

import base64
import json
import os
import struct
import zlib
from pathlib import Path
from random import Random

import pytest
import yaml

from greenroom.app.installed import installed_catalogue
from greenroom.app.memory import read_memories
from greenroom.character.environment import Environment, read_env_file
from greenroom.character.files import BUNDLED
from greenroom.compat.commented_json import read_commented_json
from greenroom.compat.importing.sources import read_source
from greenroom.core.errors import GreenroomError
from greenroom.networks.moltbook.sandbox.residents import SAMPLE
from greenroom.networks.moltbook.sandbox.samples import SamplePost, read_samples

ROUNDS = int(os.environ.get("TEST_FUZZ_ROUNDS", "120"))
CATALOGUE = installed_catalogue()
TOKENS = [
    *(b"\0", b"\xff", b"\xef\xbb\xbf", b"\xff\xfe", b"\r", b"\t", b"\n---\n", b"\\ud800", b'"', b"'", b"/*", b"${"),
    *(b"&a ", b"*a", b"!!binary ", b"!!set ", b"? ", b"<<: ", b"2027-13-45", b"0x", b"=", b"1e999", b"9" * 5000),
    b"[" * 3000,
]
VALUES = [None, True, -1, 10**400, 1e308, float("nan"), float("inf"), "", " ", "\0", "\ud800", "x" * 9000, "../..", "("]
VALUES += ["http://[", "9999-99-99", [], [None], [[]], [{}], {}, {"": None}, {"a": {"b": []}}]
CARD = {
    "spec": "chara_card_v2",
    "data": {
        "name": "Ada",
        "description": "{{char}} keeps bees.",
        "mes_example": "<START>\n{{user}}: Hi\n{{char}}: Hello",
        "tags": ["bees"],
        "character_book": {"entries": [{"keys": ["hive"], "content": "She has nine hives.", "enabled": True}]},
    },
}
ELIZA = {
    "name": "Ada",
    "bio": ["Keeps bees."],
    "topics": ["bees"],
    "knowledge": ["Bees dance.", {"path": "notes.md"}],
    "messageExamples": [[{"name": "Ada", "content": {"text": "Hello"}}]],
    "style": {"all": ["brief"], "post": ["warm"]},
    "settings": {"secrets": {"OPENAI_API_KEY": "none"}},
}
MEMORY = {"content": "Ada keeps bees.", "person": "ada", "importance": 0.5, "created_at": "2026-01-02T03:04:05Z"}


def with_odd_value(value, random):
    if not (value and isinstance(value, dict | list)) or random.random() < 0.1:
        return random.choice(VALUES)
    copy, key = value.copy(), random.choice([*value] if isinstance(value, dict) else range(len(value)))
    copy[key] = with_odd_value(value[key], random)
    return copy


def with_odd_bytes(data, random):
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(data) + 1)
        end = start + random.choice((0, 0, 1, 20, len(data)))
        data = data[:start] + random.choice([*TOKENS, b"", random.randbytes(2), data[:start][-60:]]) + data[end:]
    return data


def as_json(value):
    return json.dumps(value).encode()


def as_markdown(value):
    return f"---\n{yaml.safe_dump(value)}---\nYou are Ada.\n".encode()


def as_png(value):
    chunks = [(b"IHDR", bytes(13)), (b"tEXt", b"chara\0" + base64.b64encode(as_json(value))), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body)) for kind, body in chunks
    )


def as_env(value):
    return (
        "".join(f"{key}={part}\n" for key, part in value.items()).encode(errors="ignore")
        if type(value) is dict
        else b""
    )


def every_setting():
    """A bundled character's front matter, over the defaults of every section."""
    defaults = {name: section().model_dump(mode="json") for name, section in CATALOGUE.sections.items()}
    defaults["backstage"]["pause"] = "6h"
    return defaults | yaml.safe_load((BUNDLED / "halley.md").read_text(encoding="utf-8").split("---")[1])


def load(path):
    return CATALOGUE.load(path, Environment({}))


def bring_in(path):
    return read_source(path, CATALOGUE)


def puppet():
    return read_commented_json(Path(__file__).parents[1] / "cast" / "example.json")


def post():
    return json.loads(SAMPLE.read_text(encoding="utf-8").partition("\n")[0])


READERS = {
    "character": ("ada.md", every_setting, as_markdown, load),
    "Puppet Engine": ("ada.json", puppet, as_json, load),
    "env": (".env", lambda: {"OPENAI_MODEL": "'a b'", "export KEY": '"c" # d'}, as_env, read_env_file),
    "memories": ("ada.jsonl", MEMORY.copy, as_json, lambda path: read_memories(path, {})),
    "posts": ("posts.jsonl", post, as_json, lambda path: read_samples(path, SamplePost)),
    "card": ("ada.json", CARD.copy, as_json, bring_in),
    "PNG card": ("ada.png", CARD.copy, as_png, bring_in),
    "elizaOS": ("ada.json", ELIZA.copy, as_json, bring_in),
}


@pytest.mark.parametrize("kind", READERS)
def test_a_damaged_file_is_read_or_named(tmp_path, kind):
    name, example, encode, read = READERS[kind]
    path, sound, faults = tmp_path / name, example(), {}
    path.write_bytes(whole := encode(sound))
    assert read(path)
    for seed in range(ROUNDS):
        random = Random(seed)
        path.write_bytes(encode(with_odd_value(sound, random)) if seed % 2 else with_odd_bytes(whole, random))
        try:
            read(path)
        except GreenroomError as error:
            if str(tmp_path) not in str(error):
                faults.setdefault(str(error)[:100], seed)
        except Exception as error:  # noqa: BLE001 - all of them are reported, with a seed for each
            faults.setdefault(repr(error)[:100], seed)
    assert faults == {}
