"""elizaOS character files, old and new."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from greenroom.character.environment import is_placeholder
from greenroom.compat.folders import as_id
from greenroom.compat.history.reading import Row, parsed_as
from greenroom.compat.importing.contents import (
    MOST_EXAMPLES,
    ImportedCharacter,
    SourceContents,
    examples,
    listed,
    paragraphs,
)
from greenroom.compat.paths import is_within, locate
from greenroom.compat.puppet.fields import Texts
from greenroom.core.text import one_line
from greenroom.core.text_files import read_text
from greenroom.features.notes.files import MAX_NOTES_BYTES

KIND = "elizaOS character"
_PERSONA = "the persona"
_FATES = {
    "name": "name",
    "username": "the id",
    **dict.fromkeys(("system", "bio", "adjectives", "style"), _PERSONA),
    **dict.fromkeys(("postExamples", "messageExamples"), f"{_PERSONA}, which shows {MOST_EXAMPLES} examples in all"),
    "topics": "interests",
    "lore": "memory.events",
    "people": "context notes",
    "knowledge": "context notes",
}
_LOSSES = {
    **dict.fromkeys(("plugins", "clients"), "no code is loaded. A network is on once its keys are in .env"),
    **dict.fromkeys(("settings", "modelProvider"), "the owner's .env and front matter choose the model"),
    "templates": "Greenroom writes its own prompts",
}
_TEXT_FILES = (".md", ".markdown", ".txt")
_FILE_NAME = re.compile(r"\S[^\s/\\]*[/\\]\S+|[^\n]{1,200}\.(?:md|markdown|txt|pdf|json|docx?)", re.IGNORECASE)
_MOST_FILES = 200
# Keys only. An address from a stranger's file could send the owner's own keys elsewhere, and a wallet is a permission.
_SINGLE_KEYS = ("MOLTBOOK_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GROQ_API_KEY", "GROK_API_KEY")
_X_KEYS = {
    "TWITTER_API_KEY": "TWITTER_API_KEY",
    "TWITTER_API_SECRET_KEY": "TWITTER_API_KEY_SECRET",
    "TWITTER_ACCESS_TOKEN": "TWITTER_ACCESS_TOKEN",
    "TWITTER_ACCESS_TOKEN_SECRET": "TWITTER_ACCESS_TOKEN_SECRET",
}


class _Style(Row):
    all: Texts = ()
    chat: Texts = ()
    post: Texts = ()


class _Message(Row):
    speaker: str = Field(default="", validation_alias=AliasChoices("name", "user"))
    content: Annotated[str, BeforeValidator(lambda v: v.get("text") or "" if isinstance(v, dict) else v)] = ""


class _Knowledge(Row):
    content: str = ""
    path: str = Field(default="", validation_alias=AliasChoices("path", "directory"))


def _as_knowledge(item: Any) -> Any:
    """Sorts a bare string, which is a path in elizaOS's schema and a fact in its manual."""
    if not isinstance(item, str):
        return item
    return {"path" if _FILE_NAME.fullmatch(item) and "://" not in item else "content": item}


class _Settings(Row):
    secrets: Mapping[str, Any] = {}


class _Character(Row):
    name: str = Field(min_length=1)
    username: str = ""
    system: str = ""
    bio: Texts = ()
    lore: Texts = ()
    people: Texts = ()
    topics: Texts = ()
    adjectives: Texts = ()
    style: _Style = _Style()
    posts: Texts = Field(default=(), validation_alias="postExamples")
    conversations: list[list[_Message]] = Field(default=[], validation_alias="messageExamples")
    knowledge: list[Annotated[_Knowledge, BeforeValidator(_as_knowledge)]] = []
    secrets: Mapping[str, Any] = {}
    settings: _Settings = _Settings()


def is_eliza(fields: Mapping[str, Any]) -> bool:
    return "name" in fields and not fields.keys().isdisjoint(
        {"bio", "lore", "postExamples", "messageExamples", "system"}
    )


def _knowledge(character: _Character, folder: Path, contents: SourceContents) -> Iterator[str]:
    for item in character.knowledge:
        if item.content or not item.path:
            yield item.content
            continue
        places = (locate(folder, start + item.path, confined=True) for start in ("", "knowledge/"))
        found = next(filter(None, places), None)
        paths = (sorted(found.rglob("*")) if found.is_dir() else [found]) if found else []
        texts = [p for p in paths if p.suffix.lower() in _TEXT_FILES and p.is_file() and is_within(folder, p)]
        yield from (read_text(path, MAX_NOTES_BYTES) for path in texts[:_MOST_FILES])
        if not 0 < len(texts) <= _MOST_FILES:
            why = f"only .md and .txt files within the character's folder are read, {_MOST_FILES} at most"
            contents.dropped[f"knowledge: {one_line(item.path, 80)}"] = why


def _keys(character: _Character, contents: SourceContents) -> dict[str, str]:
    given = {name: str(value).strip() for name, value in {**character.settings.secrets, **character.secrets}.items()}
    given = {name: value for name, value in given.items() if value and not is_placeholder(value)}
    contents.secrets |= {f"{name}_SECRET": value for name, value in given.items() if "USERNAME" not in name}
    names = {key: key for key in _SINGLE_KEYS} | (_X_KEYS if _X_KEYS.keys() <= given.keys() else {})
    why = "only the keys of models, of Moltbook and all four of X are carried"
    contents.account_for(given, dict.fromkeys(names, ".env"), dict.fromkeys(given, why), "secrets: ")
    return {ours: given[theirs] for theirs, ours in names.items() if theirs in given}


def read_eliza(fields: Mapping[str, Any], path: Path, contents: SourceContents) -> ImportedCharacter:
    character = parsed_as(_Character, fields, path)
    contents.account_for({name: value for name, value in fields.items() if name != "secrets"}, _FATES, _LOSSES)
    name, style = character.name, character.style
    own = (name, "{{agentName}}", "{{agent}}")
    answers = [message.content for talk in character.conversations for message in talk if message.speaker in own]
    persona = paragraphs(
        f"You are {name}.",
        character.system,
        listed("About you", character.bio),
        f"You are {', '.join(character.adjectives)}." if character.adjectives else "",
        listed("Your style", style.all),
        listed("In posts", style.post),
        listed("In replies", style.chat),
        examples([*character.posts[: MOST_EXAMPLES - bool(answers)], *answers]),
    )
    persona = re.sub(r"\{\{(?:agentName|agent|name)\}\}", lambda _: name, persona)
    settings = {
        "name": name,
        "description": one_line(next(iter(character.bio), ""), 200),
        "interests": character.topics,
        "memory": {"events": character.lore} if character.lore else None,
    }
    return ImportedCharacter(
        as_id(character.username or name),
        re.sub(r"\{\{(?:user|name)\d*\}\}", "someone", persona),
        {key: value for key, value in settings.items() if value},
        paragraphs(*_knowledge(character, path.parent, contents), listed("People you know", character.people)),
        keys=_keys(character, contents),
    )
