"""Compares a persona with what was made of it, so that no sentence goes missing unannounced."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from greenroom.compat.importing.contents import ImportedCharacter
from greenroom.compat.loose import is_private, snake_case
from greenroom.core.sentences import sentences
from greenroom.core.text import runs_of, words

_RUN = 4
_STAND_IN = re.compile(r"\{\{[^{}]{0,80}\}\}|<(?:bot|char|user|start)>|: ", re.IGNORECASE)
_NO_PROSE = re.compile(r"[!-~]*[\w/=]|\d[\d :./%-]*+[a-z]*|# IDENTITY\.md.*", re.ASCII)
"""One word, a figure with its unit, or a file's title."""
_NO_PERSONA = re.compile(r"settings|config|plugins|tasks|extensions|assets|avatar|id|\w*(?:_integration|wallet|auth)")


def _texts(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each text with its path, except under names that may hold a secret."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            if not (is_private(name) or _NO_PERSONA.fullmatch(snake_case(name))):
                yield from _texts(item, (*path, str(name)))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item, path)
    elif isinstance(value, str):
        yield ".".join(path), value


def left_out(character: ImportedCharacter) -> Iterator[tuple[str, str]]:
    """The sentences of its source that the character lacks, each with its field."""
    kept = words(" ".join([character.persona, *(text for _, text in _texts(character.settings))]))
    runs = {run for length in range(1, _RUN + 1) for run in runs_of(kept, length)}
    for path, text in _texts(character.written):
        for sentence in (each.strip() for line in text.splitlines() for each in sentences(line)):
            parts = filter(None, map(words, _STAND_IN.split(sentence)))
            if not _NO_PROSE.fullmatch(sentence) and not all(
                runs.issuperset(runs_of(part, min(len(part), _RUN))) for part in parts
            ):
                yield path, sentence
