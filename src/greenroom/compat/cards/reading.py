"""Character Cards, versions 1 to 3."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from greenroom.compat.folders import as_id
from greenroom.compat.history.reading import Names, Row, parsed_as
from greenroom.compat.importing.contents import ImportedCharacter, SourceContents, paragraphs
from greenroom.compat.loose import Text, Texts, as_examples, texts_in
from greenroom.core.text import map_strings
from greenroom.features.memory.settings import MAX_MEMORY_CHARACTERS

KIND = "Character Card"
_FATES = {
    "name": "name",
    **dict.fromkeys(("nickname", "description", "personality", "scenario"), "the persona"),
    **dict.fromkeys(("system_prompt", "post_history_instructions"), "the persona, where it sets only the voice"),
    **dict.fromkeys(("first_mes", "alternate_greetings", "mes_example"), "examples"),
    "character_book": "context notes, and memory.core for constant entries",
}
_KEPT = "it enters no prompt, and is kept in characters/originals"
_SELF = re.compile(r"\{\{char\}\}|<bot>|<char>", re.IGNORECASE)
_OTHER = re.compile(r"\{\{user\}\}|<user>", re.IGNORECASE)
_UNSEEN = re.compile(r"\{\{(?:original|//[^{}]*|comment:[^{}]*)\}\}", re.IGNORECASE)
_TURN = re.compile(rf"(<start>|^[ \t]*(?:{_SELF.pattern}|{_OTHER.pattern}):)", re.IGNORECASE | re.MULTILINE)


class _Entry(Row):
    content: Text = ""
    keys: Names = ()
    enabled: bool = True
    constant: bool = False


class _Book(Row):
    entries: Annotated[list[_Entry], BeforeValidator(lambda v: [*v.values()] if isinstance(v, dict) else v)] = []


class _Card(Row):
    name: str = Field(min_length=1)
    nickname: str = ""
    description: Text = ""
    personality: Text = ""
    scenario: Text = ""
    first_mes: Text = ""
    alternate_greetings: Texts = ()
    mes_example: Annotated[str, BeforeValidator(lambda value: "\n".join(texts_in(value)))] = ""
    system_prompt: Text = ""
    post_history_instructions: Text = ""
    character_book: _Book = _Book()

    @property
    def own_lines(self) -> list[str]:
        """Those under its name, or that name no speaker."""
        named = re.sub(rf"(?im)^[ \t]*{re.escape(self.name)}:", "{{char}}:", self.mes_example)
        first, *parts = _TURN.split(named)
        turns = zip(parts[::2], parts[1::2], strict=True)
        return [first, *(text for speaker, text in turns if not _OTHER.match(speaker.strip()))]

    def filled(self, text: str) -> str:
        named = _SELF.sub(lambda _: self.nickname or self.name, _UNSEEN.sub("", text.replace("\r\n", "\n")))
        return _OTHER.sub("the reader", named)


def is_card(fields: Mapping[str, Any]) -> bool:
    is_first_version = "name" in fields and (
        not fields.keys().isdisjoint({"first_mes", "mes_example", "scenario"})
        or (isinstance(fields.get("personality"), str) and "id" not in fields)
    )
    return str(fields.get("spec")).startswith("chara_card") or is_first_version


def read_card(fields: Mapping[str, Any], path: Path, contents: SourceContents) -> ImportedCharacter:
    data = fields["data"] if isinstance(fields.get("data"), dict) else fields
    card = parsed_as(_Card, data, path)
    contents.account_for(data, _FATES, dict.fromkeys(data, _KEPT))
    persona = paragraphs(
        f"You are {card.name}.",
        card.system_prompt,
        card.description,
        card.personality and f"Personality: {card.personality}",
        card.scenario and f"Setting: {card.scenario}",
        card.post_history_instructions,
    )
    examples = as_examples(map(card.filled, [card.first_mes, *card.alternate_greetings, *card.own_lines]))
    entries = [entry for entry in card.character_book.entries if entry.enabled and entry.content]
    if unused := len(card.character_book.entries) - len(entries):
        contents.dropped[f"character_book: {unused} disabled or empty"] = _KEPT
    core = [entry for entry in entries if entry.constant and len(entry.content) < MAX_MEMORY_CHARACTERS // 2]
    notes = (f"{', '.join(e.keys)}: {e.content}" if e.keys else e.content for e in entries if e not in core)
    memory = {"memory": {"core": map_strings([entry.content for entry in core], card.filled)}} if core else {}
    return ImportedCharacter(
        as_id(card.name),
        paragraphs(*card.filled(persona).split("\n\n")),
        {"name": card.name, **({"examples": examples} if examples else {}), **memory},
        card.filled(paragraphs(*notes)),
        original=fields,
        written={name: value for name, value in data.items() if name != "character_book"},
    )
