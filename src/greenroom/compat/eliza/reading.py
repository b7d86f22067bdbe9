"""elizaOS character files, old and new."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from greenroom.character.environment import is_placeholder
from greenroom.compat.folders import as_id
from greenroom.compat.history.reading import Row, parsed_as
from greenroom.compat.importing.contents import ImportedCharacter, SourceContents, listed, paragraphs
from greenroom.compat.loose import Text, Texts, as_examples
from greenroom.compat.paths import is_within, locate
from greenroom.core.text import map_strings, one_line
from greenroom.core.text_files import read_text
from greenroom.features.notes.files import MAX_NOTES_BYTES

KIND = "elizaOS character"
_PERSONA = "the persona"
_FATES = {
    "name": "name",
    "username": "the id",
    **dict.fromkeys(("system", "bio", "description", "adjectives", "style"), _PERSONA),
    "postExamples": "examples",
    "messageExamples": "examples, which take the character's own lines",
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
_SELF = re.compile(r"\{\{(?:agentName|agent|name|char)\}\}")
_OTHER = re.compile(r"\{\{(?:user|name)\d*\}\}")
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
    content: Annotated[Text, BeforeValidator(lambda v: v.get("text") if isinstance(v, dict) else v)] = ""


def _messages(value: Any) -> list[Any]:
    """The messages of all conversations, however those are nested."""
    if isinstance(value, Mapping):
        return _messages(value["examples"]) if "examples" in value else [value]
    return [message for item in value for message in _messages(item)] if isinstance(value, list) else []


class _Knowledge(Row):
    content: Text = Field(default="", validation_alias=AliasChoices("content", "text"))
    path: str = Field(default="", validation_alias=AliasChoices("path", "directory"))


def _as_knowledge(item: Any) -> Any:
    """Sorts a bare string, which is a path in elizaOS's schema and a fact in its manual."""
    if not isinstance(item, str):
        return item
    return {"path" if _FILE_NAME.fullmatch(item) and "://" not in item else "content": item}


class _Settings(Row):
    secrets: Mapping[str, Any] = {}


class _Character(Row):
    name: Text = ""
    username: str = ""
    system: Text = ""
    description: Text = ""
    bio: Texts = ()
    lore: Texts = ()
    people: Texts = ()
    topics: Texts = ()
    adjectives: Texts = ()
    style: Annotated[_Style, BeforeValidator(lambda v: v if isinstance(v, dict) else {"all": v})] = _Style()
    posts: Texts = Field(default=(), validation_alias="postExamples")
    messages: Annotated[list[_Message], BeforeValidator(_messages)] = Field(
        default=[], validation_alias="messageExamples"
    )
    knowledge: Annotated[
        list[Annotated[_Knowledge, BeforeValidator(_as_knowledge)]],
        BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    ] = []
    secrets: Mapping[str, Any] = {}
    settings: _Settings = _Settings()


def is_eliza(fields: Mapping[str, Any]) -> bool:
    is_named = "name" in fields and not fields.keys().isdisjoint({"bio", "lore", "system"})
    return is_named or not fields.keys().isdisjoint({"postExamples", "messageExamples", "adjectives"})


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
    name, style = character.name or path.name.partition(".")[0], character.style
    own = {each.casefold() for each in (name, character.username or name, "{{agentName}}", "{{agent}}", "{{char}}")}
    own |= {"agent", "assistant", name.casefold().partition(" ")[0]}
    answers = [message.content for message in character.messages if message.speaker.casefold() in own]
    persona = paragraphs(
        f"You are {name}.",
        character.system,
        character.description,
        listed("About you", character.bio),
        f"You are {', '.join(character.adjectives)}." if character.adjectives else "",
        listed("Your style", style.all),
        listed("In posts", style.post),
        listed("In replies", style.chat),
    )

    def filled(text: str) -> str:
        return _OTHER.sub("someone", _SELF.sub(lambda _: name, text))

    settings = {
        "name": name,
        "description": one_line(next(iter(character.bio), ""), 200),
        "interests": character.topics,
        "examples": as_examples(map(filled, [*character.posts, *answers])),
        "memory": {"events": character.lore} if character.lore else None,
    }
    return ImportedCharacter(
        as_id(character.username or name),
        filled(persona),
        map_strings({key: value for key, value in settings.items() if value}, filled),
        paragraphs(*_knowledge(character, path.parent, contents), listed("People you know", character.people)),
        keys=_keys(character, contents),
        written={key: value for key, value in fields.items() if key not in ("knowledge", "people")},
    )
