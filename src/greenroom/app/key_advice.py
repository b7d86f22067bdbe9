"""What to tell the owner about each key in `.env` that has no effect."""

import difflib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from greenroom.character.compatibility import foreign_keys
from greenroom.character.environment import Environment, suffix

_CLOSE = 0.8


@dataclass(frozen=True)
class Advice:
    key: str
    kind: Literal["placeholder", "replaced", "misspelt", "unknown"]
    message: str
    """Follows the key. It never holds the value."""

    def __str__(self) -> str:
        return f"{self.key} {self.message}"


def base_key(key: str, known_keys: Collection[str]) -> str | None:
    """The known key that this one is, with or without something like a character's id at its end."""
    return max((known for known in known_keys if f"{key}_".startswith(f"{known}_")), key=len, default=None)


def _advise(key: str, known_keys: Collection[str], endings: Collection[str]) -> Advice | None:
    replacements, prefix = foreign_keys().REPLACEMENTS, foreign_keys().PREFIX
    base = base_key(key, {*known_keys, *replacements})
    if base and (key == base or not endings or key.removeprefix(f"{base}_") in endings):
        return None if base in known_keys else Advice(key, "replaced", f"has no effect. {replacements[base]}")
    # Either the name or the id is taken to be right. Every pair of them would take seconds with a large cast.
    spellings = [
        *known_keys,
        *(f"{known}_{end}" for end in endings if key.upper().endswith(end) for known in known_keys),
    ]
    spellings += [f"{base}_{ending}" for ending in endings] if base in known_keys else []
    prefixed = [known for known in (prefix + key, key.removeprefix(prefix)) if known in known_keys]
    if close := prefixed or difflib.get_close_matches(key.upper(), spellings, n=1, cutoff=_CLOSE):
        return Advice(key, "misspelt", f"has no effect. Did you mean {close[0]}?")
    why = f"no character has the id {key.removeprefix(f'{base}_').lower()}" if base else "Greenroom has no such key"
    return Advice(key, "unknown", f"has no effect: {why}.")


def advice(environment: Environment, known_keys: Collection[str], character_ids: Collection[str] = ()) -> list[Advice]:
    """In the file's order. Given the characters' ids, it also checks the endings of their keys."""
    endings, found = {*map(suffix, character_ids)}, []
    for key in environment.written:
        if objection := _advise(key, known_keys, endings):
            found.append(objection)
        elif key in environment.placeholders:
            found.append(Advice(key, "placeholder", "holds an example's value, so it counts as unset. Fill it in."))
    return found
