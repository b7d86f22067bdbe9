"""Turns raw settings into typed ones, filling gaps from `.env` and naming whatever is wrong."""

import difflib
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from greenroom.character.compatibility import Implied, foreign_keys
from greenroom.character.environment import Environment
from greenroom.core.errors import GreenroomError
from greenroom.core.flaws import Flaw, first_flaw
from greenroom.core.settings import Env

ModelT = TypeVar("ModelT", bound=BaseModel)
SettingPath = tuple[str, ...]


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(known), n=1)
    return f" Did you mean `{close[0]}`?" if close else ""


def nested_model(model: type[BaseModel], name: object) -> type[BaseModel] | None:
    field = model.model_fields.get(str(name))
    kind = field.annotation if field else None
    return kind if isinstance(kind, type) and issubclass(kind, BaseModel) else None


@cache
def env_table(model: type[BaseModel], prefix: str = "") -> Mapping[str, tuple[str, ...]]:
    """The `.env` keys of each setting that has any, by its dotted path: those that it declares, then its aliases."""
    table: dict[str, tuple[str, ...]] = {}
    for name, field in model.model_fields.items():
        declared = (key for mark in field.metadata if isinstance(mark, Env) for key in mark.keys)
        if keys := (*declared, *foreign_keys().ALIASES.get(prefix + name, ())):
            table[prefix + name] = keys
        if inner := nested_model(model, name):
            table |= env_table(inner, f"{prefix}{name}.")
    return table


def home_prefix(model: type[BaseModel]) -> str:
    """How the paths begin of settings that no character file holds."""
    return f"{model.__name__}."


def _tidy(value: Any) -> Any:
    """A copy without the settings that were left blank."""
    if isinstance(value, Mapping):
        return {key: _tidy(item) for key, item in value.items() if item is not None}
    return value


def _fill(values: Any, path: SettingPath, value: Any) -> bool:
    """Sets a value unless one is written there, and says whether it did."""
    for name in path[:-1]:
        values = values.setdefault(name, {}) if isinstance(values, dict) else None
    if is_gap := isinstance(values, dict) and path[-1] not in values:
        values[path[-1]] = value
    return is_gap


def _problem(flaw: Flaw, model: type[BaseModel], siblings: Iterable[str]) -> str:
    if flaw.kind == "extra_forbidden":
        owner: type[BaseModel] | None = model
        for name in flaw.location[:-1]:
            owner = owner and nested_model(owner, name)
        return "not a setting." + suggestion(flaw.location[-1], [*(owner.model_fields if owner else ()), *siblings])
    if flaw.kind == "string_type":
        return "expected text. Put quotes around one that holds a colon, starts with # or a bracket, or is yes or no."
    return "expected indented `setting: value` lines below it." if flaw.kind == "model_type" else f"{flaw.problem}."


def validate(
    model: type[ModelT],
    raw: Any,
    where: object,
    environment: Environment | None = None,
    character_id: str | None = None,
    implied: Iterable[Implied] = (),
    prefix: str = "",
    siblings: Iterable[str] = (),
) -> ModelT:
    """Builds typed settings. What is written outranks what is `implied`, which outranks the settings' keys."""
    values, environment = _tidy(raw), environment or Environment({})
    from_env: dict[SettingPath, str] = {}
    keyed = (
        Implied(setting, environment.values[key], key)
        for setting, keys in env_table(model, prefix).items()
        if (key := environment.find(*keys, character_id=character_id))
    )
    for each in (*implied, *keyed):
        path = tuple(each.setting.removeprefix(prefix).split("."))
        if each.setting.startswith(prefix) and path[0] in model.model_fields and _fill(values, path, each.value):
            from_env[path] = each.key
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        flaw = first_flaw(failure)
        key = next((key for path, key in from_env.items() if flaw.location[: len(path)] == path), None)
        setting = (prefix.removeprefix(home_prefix(model)) + ".".join(flaw.location)).rstrip(".")
        culprit = f"{key} in .env or the environment" if key else f"{where}: {setting}"
        raise GreenroomError(f"{culprit}: {_problem(flaw, model, siblings)}") from None


def from_environment(
    model: type[ModelT], environment: Environment, character_id: str | None = None, implied: Iterable[Implied] = ()
) -> ModelT:
    """Builds settings that no character file holds."""
    return validate(model, {}, ".env", environment, character_id, implied, home_prefix(model))
