"""Turns raw settings into typed ones, filling gaps from `.env` and naming whatever is wrong."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError

from greenroom.character.compatibility import Implied, foreign_keys
from greenroom.character.environment import Environment
from greenroom.core.errors import GreenroomError
from greenroom.core.flaws import Flaw, all_flaws
from greenroom.core.patterns import lazy_pattern
from greenroom.core.settings import Env, Settings
from greenroom.core.text import normalized

ModelT = TypeVar("ModelT", bound=BaseModel)
SettingPath = tuple[str, ...]
_MOST_PROBLEMS = 30
_YAML_FILE = lazy_pattern(r"\.(?:md|ya?ml)(?:$|: )", re.IGNORECASE)


class Problems(list[str]):
    """Gathers what is wrong, so that the owner hears all of it at once."""

    @contextmanager
    def gathered(self) -> Iterator[None]:
        try:
            yield
        except GreenroomError as error:
            self.extend(str(error).split("\n"))

    def raise_any(self) -> None:
        if lines := [*dict.fromkeys(self)]:
            more = [f"And {len(lines) - _MOST_PROBLEMS:,} more."] if len(lines) > _MOST_PROBLEMS else []
            raise GreenroomError("\n".join([*lines[:_MOST_PROBLEMS], *more])) from None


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


def _drop(values: Any, path: SettingPath) -> None:
    """Takes out a setting, or the whole list that holds it."""
    if isinstance(values, dict) and path:
        if isinstance(values.get(path[0]), dict) and path[1:]:
            _drop(values[path[0]], path[1:])
        else:
            values.pop(path[0], None)


def _respell(values: Any, path: SettingPath) -> bool:
    """Puts a choice such as `Auto.` into plain lower case, and says whether that changed it."""
    for name in path[:-1]:
        is_place = isinstance(values, list) and name.isdigit()
        values = values[int(name)] if is_place else values.get(name) if isinstance(values, dict) else None
    if not (path and isinstance(values, dict) and isinstance(written := values.get(path[-1]), str)):
        return False
    values[path[-1]] = normalized("NFKC", written).strip(" .").lower()
    return bool(values[path[-1]] != written)


def _is_in_use(settings: object, path: SettingPath) -> bool:
    if not (path and isinstance(settings, Settings) and path[0] in type(settings).model_fields):
        return True
    return settings.is_in_use(path[0]) and _is_in_use(getattr(settings, path[0]), path[1:])


def _built(model: type[ModelT], values: Any) -> tuple[ModelT | None, Sequence[Flaw]]:
    """The settings, and the flaws that matter. A faulty setting of something that is off takes its default."""
    try:
        return model.model_validate(values), ()
    except ValidationError as failure:
        flaws = all_flaws(failure)
    if [flaw for flaw in flaws if flaw.kind in ("enum", "literal_error") and _respell(values, flaw.location)]:
        return _built(model, values)
    for flaw in flaws:
        _drop(values, flaw.location)
    try:
        rest = model.model_validate(values)
    except ValidationError:
        return None, flaws
    return rest, [flaw for flaw in flaws if _is_in_use(rest, flaw.location)]


def _problem(flaw: Flaw, model: type[BaseModel], siblings: Iterable[str], *, is_yaml: bool) -> str:
    if flaw.kind == "extra_forbidden":
        owner: type[BaseModel] | None = model
        for name in flaw.location[:-1]:
            owner = owner and nested_model(owner, name)
        return "not a setting." + suggestion(flaw.location[-1], [*(owner.model_fields if owner else ()), *siblings])
    if is_yaml and flaw.kind == "string_type":
        return "expected text. Put quotes around one that holds a colon, starts with # or a bracket, or is yes or no."
    if is_yaml and flaw.kind in ("model_type", "dict_type"):
        return "expected indented `setting: value` lines below it."
    return flaw.problem if flaw.problem.endswith("?") else f"{flaw.problem}."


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
    settings, flaws = _built(model, values)
    problems, is_yaml = Problems(), bool(_YAML_FILE.search(str(where)))
    for flaw in flaws:
        key = next((key for path, key in from_env.items() if flaw.location[: len(path)] == path), None)
        setting = (prefix.removeprefix(home_prefix(model)) + ".".join(flaw.location)).rstrip(".")
        culprit = f"{key} in .env or the environment" if key else f"{where}: {setting}".removesuffix(": ")
        problems.append(f"{culprit}: {_problem(flaw, model, siblings, is_yaml=is_yaml and not key)}")
    problems.raise_any()
    return cast(ModelT, settings)


def from_environment(
    model: type[ModelT], environment: Environment, character_id: str | None = None, implied: Iterable[Implied] = ()
) -> ModelT:
    """Builds settings that no character file holds."""
    return validate(model, {}, ".env", environment, character_id, implied, home_prefix(model))
