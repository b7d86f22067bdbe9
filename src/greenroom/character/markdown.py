"""The Markdown character format: optional YAML front matter, then the persona."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from greenroom.character.unvalidated import MAX_NESTING, RawCharacter
from greenroom.core.errors import GreenroomError
from greenroom.core.text_files import read_text

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)


def read_markdown(path: Path) -> RawCharacter:
    text = read_text(path)
    opening = _OPENING.match(text)
    if not opening:
        return RawCharacter(path.stem, text.strip(), {})
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise GreenroomError(f"{path}: the front matter has no closing --- line")
    # Blank lines stand in for the opening, so that errors give the file's own line numbers.
    front_matter = "\n" * opening.group().count("\n") + text[opening.end() : closing.start()]
    return RawCharacter(path.stem, text[closing.end() :].strip(), _parse(path, front_matter))


def _parse(path: Path, front_matter: str) -> Mapping[str, Any]:
    front_matter = front_matter.replace("\u00a0", " ").expandtabs(2)
    try:
        _check_structure(path, front_matter)
        settings = yaml.load(front_matter, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "Put quotes around a value that holds a colon or starts with a symbol."
        raise GreenroomError(f"{path}{line}: {error.problem}. {hint}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise GreenroomError(f"{path}: the front matter is not valid YAML ({error})") from error
    if settings is not None and not isinstance(settings, dict):
        raise GreenroomError(f"{path}: the front matter must be lines of `setting: value`")
    return settings or {}


def _check_structure(path: Path, front_matter: str) -> None:
    """Refuses what YAML would accept silently or slowly: repeated keys, aliases and deep nesting."""
    open_collections: list[tuple[bool, list[str | None]]] = []
    for event in yaml.parse(front_matter, yaml.CSafeLoader):
        where = f"{path}, line {event.start_mark.line + 1}" if event.start_mark else path
        if isinstance(event, yaml.AliasEvent):
            raise GreenroomError(f"{where}: put quotes around a value that starts with *")
        if isinstance(event, yaml.NodeEvent) and open_collections:
            is_mapping, items = open_collections[-1]
            value = event.value if isinstance(event, yaml.ScalarEvent) else None
            if is_mapping and len(items) % 2 == 0 and value in items[::2]:
                raise GreenroomError(f"{where}: `{value}` is set twice")
            items.append(value)
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((isinstance(event, yaml.MappingStartEvent), []))
            if len(open_collections) > MAX_NESTING:
                raise GreenroomError(f"{where}: nested deeper than the limit of {MAX_NESTING}")
        elif isinstance(event, yaml.CollectionEndEvent):
            open_collections.pop()
