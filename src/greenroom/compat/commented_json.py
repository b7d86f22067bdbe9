"""JSON as people keep it in configuration files: with comments and trailing commas."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Any

from greenroom.character.unvalidated import MAX_NESTING
from greenroom.core.errors import GreenroomError
from greenroom.core.text_files import MAX_FILE_BYTES, read_text, unfenced

# An unclosed string or comment matches to the end, so that no input is scanned twice.
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(?P<noise>//[^\n]*|/\*.*?\*/|\u00a0)|/\*.*", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(?P<noise>,)(?=\s*+[\]}}])", re.DOTALL)
_BRACKET = re.compile(rf"{_STRING}|(?P<opens>[\[{{])|(?P<closes>[\]}}])", re.DOTALL)


def _blanked(match: re.Match[str]) -> str:
    """Turns a comment into spaces, which keep the lines and columns that an error names."""
    return re.sub(r"[^\n]", " ", match["noise"]) if match["noise"] else match.group()


def too_deep_at(text: str) -> int | None:
    """The line on which JSON first nests deeper than the limit."""
    depth = 0
    for match in _BRACKET.finditer(text):
        depth += bool(match["opens"]) - bool(match["closes"])
        if depth > MAX_NESTING:
            return text.count("\n", 0, match.start()) + 1
    return None


def _without_repeats(path: Path, repeated: list[str] | None, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            if repeated is None:
                raise GreenroomError(f"{path}: `{key}` is set twice")
            repeated.append(key)
        found[key] = value
    return found


def repeat_notices(repeated: list[str]) -> list[str]:
    return [f"`{name}` is set twice, and the first value has no effect." for name in dict.fromkeys(repeated)]


def without_comments(text: str) -> str:
    return _TRAILING_COMMA.sub(_blanked, _COMMENT.sub(_blanked, unfenced(text)))


def _fault(error: json.JSONDecodeError) -> str:
    here = error.doc[error.pos : error.pos + 6]
    if not error.doc.strip():
        return "the file is empty."
    if error.msg.startswith("Unterminated"):
        return "a text begins here, and its closing quote is missing."
    if error.msg.startswith("Invalid \\"):
        return "a backslash within a text must be doubled."
    if not error.doc[error.pos :].strip():
        return "the file ends too soon. Look for a bracket that is not closed."
    if here[0] in "'“”‘’„":
        return 'JSON needs straight double quotes (") round names and texts.'
    if here.startswith(("/false", "/true")):
        return "choose either true or false."
    if here.startswith(("True", "False", "None")):
        return "JSON writes true, false and null, in lower case."
    return "this is not JSON. Look for a missing comma, bracket or double quote here or just before."


def read_commented_json(path: Path, max_bytes: int = MAX_FILE_BYTES, repeated: list[str] | None = None) -> Any:
    """A name that is set twice is refused, unless there is a list to note it in. Then the last value holds."""
    text = without_comments(read_text(path, max_bytes))
    if line := too_deep_at(text):
        raise GreenroomError(f"{path}, line {line}: nested deeper than the limit of {MAX_NESTING}")
    try:
        return json.loads(text, strict=False, object_pairs_hook=partial(_without_repeats, path, repeated))
    except json.JSONDecodeError as error:
        raise GreenroomError(f"{path}, line {error.lineno}, column {error.colno}: {_fault(error)}") from None
    except ValueError:
        raise GreenroomError(f"{path}: it holds a number that is too long") from None
