"""Turns raw settings into typed ones, filling gaps from `.env` and naming whatever is wrong."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from greenroom.character.environment import Environment
from greenroom.core.errors import GreenroomError
from greenroom.core.flaws import first_flaw
from greenroom.core.settings import Env

ModelT = TypeVar("ModelT", bound=BaseModel)
SettingPath = tuple[str, ...]


@dataclass(frozen=True)
class Implied:
    """A value that follows from a `.env` key without being that key's own."""

    path: SettingPath
    value: Any
    key: str


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(known), n=1)
    return f" Did you mean `{close[0]}`?" if close else ""


def nested_model(model: type[BaseModel], name: object) -> type[BaseModel] | None:
    field = model.model_fields.get(str(name))
    kind = field.annotation if field else None
    return kind if isinstance(kind, type) and issubclass(kind, BaseModel) else None


@cache
def env_table(model: type[BaseModel]) -> Mapping[SettingPath, tuple[str, ...]]:
    """The `.env` keys that each setting declares."""

    def walk() -> Iterator[tuple[SettingPath, tuple[str, ...]]]:
        for name, field in model.model_fields.items():
            yield from (((name,), mark.keys) for mark in field.metadata if isinstance(mark, Env))
            if inner := nested_model(model, name):
                yield from (((name, *path), keys) for path, keys in env_table(inner).items())

    return dict(walk())


def _tidy(value: Any) -> Any:
    """A copy without the settings that were left blank."""
    if isinstance(value, Mapping):
        return {key: _tidy(item) for key, item in value.items() if item is not None}
    return value


def validate(
    model: type[ModelT],
    raw: Any,
    *,
    where: object,
    environment: Environment | None = None,
    character_id: str | None = None,
    prefix: SettingPath = (),
    siblings: Iterable[str] = (),
    implied: Iterable[Implied] = (),
) -> ModelT:
    """What is written outranks what is `implied`, which outranks the keys that the settings declare."""
    values, environment = _tidy(raw), environment or Environment({})
    from_env: dict[SettingPath, str] = {}
    declared = (
        Implied(path, environment.values[key], key)
        for path, keys in env_table(model).items()
        if (key := environment.find(*keys, character_id=character_id))
    )
    for filler in (*implied, *declared):
        holder = values
        for name in filler.path[:-1]:
            holder = holder.setdefault(name, {}) if isinstance(holder, dict) else None
        if isinstance(holder, dict) and filler.path[-1] not in holder:
            holder[filler.path[-1]] = filler.value
            from_env[filler.path] = filler.key
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        flaw = first_flaw(failure)
        location, problem = flaw.location, f"{flaw.problem}."
        if flaw.kind == "extra_forbidden":
            owner: type[BaseModel] | None = model
            for name in location[:-1]:
                owner = owner and nested_model(owner, name)
            known = [*(owner.model_fields if owner else ()), *siblings]
            problem = "not a setting." + suggestion(location[-1], known)
        elif flaw.kind == "model_type":
            problem = "expected indented `setting: value` lines below it."
        if key := next((key for path, key in from_env.items() if location[: len(path)] == path), None):
            raise GreenroomError(f"{key} in .env or the environment: {problem}") from None
        raise GreenroomError(f"{where}: {'.'.join((*prefix, *location))}: {problem}") from None


def from_environment(model: type[ModelT], environment: Environment, character_id: str | None = None) -> ModelT:
    """For settings that no character file holds."""
    return validate(model, {}, where=".env", environment=environment, character_id=character_id)
