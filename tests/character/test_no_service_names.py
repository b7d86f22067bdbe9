"""The engine names no service and none of its tools. The names are those of the installed integrations."""

import re
from pathlib import Path

import pytest

import greenroom
from greenroom.character.validation import env_table
from greenroom.core.registry import integration_classes

PACKAGE = Path(greenroom.__file__).parent
MAY_NAME_THEM = {"cli", "web", "mcp", "rehearsal", "compat", "networks", "integrations"}
DATA = ("bundled/", "store/migrations/versions/0001_")
ORDINARY_WORDS = {"x", "mail", "blog", "research", "mcp"}
"""Prose may use these. As names they are caught: quoted, or before a setting or a handle."""
JARGON = {"submolt", "submolts", "twitter", "wikipedia", "jupiter"}
OWN_WORDS = {
    ("core/tool.py", 'RESEARCH = "research"'),
    ("features/economy/focus.py", 'RESEARCH = "research"'),
    ("features/economy/focus.py", 'BLOG = "blog"'),
}
"""A role and two modes, which any integration's tools may take."""
SHARED_KEYS = {"OLLAMA_PROXY_URL", "RPC_URL"}
"""A model provider reads the first too, and the second is no one service's name."""


def service_names():
    kinds = integration_classes()
    names = {kind.name for kind in kinds}
    keys = {key for kind in kinds for keys in env_table(kind.section).values() for key in keys} - SHARED_KEYS
    keys |= {key for kind in kinds for key in (*kind.credentials, *kind.other_keys)}
    distinct = (names - ORDINARY_WORDS) | JARGON | {tool.name for kind in kinds for tool in kind.tools}
    ordinary = "|".join(names & ORDINARY_WORDS)
    return re.compile(
        rf"""(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:{"|".join(distinct)})(?![a-z])
        | \b(?:{"|".join(keys)})
        | (?<!open\()["'`](?:{ordinary})(?:["'`]|:|\.[a-z])
        | \bX\b(?!-)""",
        re.VERBOSE,
    )


NAMES = service_names()


@pytest.mark.parametrize(
    "line",
    [
        "# as Moltbook does",
        "class FakeSolanaNode:",
        "is_on_moltbook = True",
        'if tool.name == "x_reply":',
        "{{ email_report }}",
        'channels["mail"]',
        'person = f"x:{handle}"',
        "See `blog.folder`.",
        "Posts on X are short.",
        "Set EMAIL_TO first.",
    ],
)
def test_a_name_is_found_in_any_form(line):
    assert NAMES.search(line)


@pytest.mark.parametrize("line", ["Private mail stays private.", 'path.open("x")', "X-API-Key", "max_posts = x + 1"])
def test_ordinary_words_pass(line):
    assert not NAMES.search(line)


def test_the_engine_names_no_service():
    files = {
        name: path
        for path in PACKAGE.rglob("*")
        if path.is_file() and path.suffix not in (".pyc", ".npz")
        if (name := path.relative_to(PACKAGE).as_posix()).split("/")[0] not in MAY_NAME_THEM
        if not name.startswith(DATA)
    }
    assert {"core", "social", "loop", "features", "app"} <= {name.split("/")[0] for name in files}
    found = [
        f"{name}:{number}: {match.group()}"
        for name, path in files.items()
        for number, line in enumerate([name, *path.read_text(encoding="utf-8").splitlines()])
        if (name, line.strip()) not in OWN_WORDS
        for match in NAMES.finditer(line)
    ]
    assert not found, "\n".join(found)
