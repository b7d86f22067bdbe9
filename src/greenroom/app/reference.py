"""The reference pages for settings and tools, made from their declarations."""

import ast
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from enum import Enum
from functools import cache
from inspect import getsource
from itertools import pairwise
from textwrap import dedent
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from greenroom.app.keys import HOME_WIDE
from greenroom.character.compatibility import foreign_keys
from greenroom.character.model import CharacterSettings
from greenroom.character.validation import env_table, home_prefix, nested_model
from greenroom.core.clock import span
from greenroom.core.tool import Tool
from greenroom.loop.catalogue import Catalogue
from greenroom.models.providers import PROVIDERS, ProviderChoice

GENERATED = "<!-- Made by `greenroom reference`. Edit the declarations, not this page. -->"
_WORDS: Mapping[Any, str] = {bool: "true or false", int: "whole number", float: "number", timedelta: "duration"}
_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
_SETTINGS = """A setting goes in a character's front matter. A dot stands for indentation, so `budget.tokens` is
`budget: {tokens: …}`, and `mood: false` is short for `mood: {enabled: false}`. A duration is written as `90s`, `30m`,
`6h` or `2d`.

The front matter outranks the environment, which outranks `.env`. A key that belongs to a character may end in its id,
as in `OPENAI_API_KEY_WREN`, and then outranks the plain key."""
FIRST_SETTINGS = (
    "name",
    "model",
    "interests",
    "examples",
    "language",
    "links",
    "notes.files",
    "approval",
    "budget.dollars",
    "posting.min_hours",
    "posting.time_zone",
    "quiet_hours",
)
_TOOLS = """A `publish` or `spend` tool goes through the outbox, and so waits for approval. A `local` or `read`
tool runs at once unless it is marked `manual`. `disabled_tools` and `tool_approval` take these names. The shop
applies only with `economy: true`."""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def page(title: str, *blocks: str) -> str:
    return "\n\n".join([f"# {title}", GENERATED, *filter(None, blocks)]) + "\n"


def code(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names if name)


def _kind(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _kind(arguments[0])
    if origin in (Union, UnionType):
        return " or ".join(dict.fromkeys(_kind(each) for each in arguments if each is not NoneType))
    if origin is Literal:
        return code(arguments)
    if origin in (dict, Mapping):
        return f"names, each with {_kind(arguments[1])}"
    if origin:
        return f"list of {_kind(arguments[0])}"
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return code(member.value for member in annotation)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return "entries"
    return _WORDS.get(annotation, "text")


def _takes(field: FieldInfo) -> str:
    marks = [(sign, getattr(mark, name, None)) for mark in field.metadata for name, sign in _BOUNDS.items()]
    return ", ".join([_kind(field.annotation), *(f"{sign} {bound:,}" for sign, bound in marks if bound is not None)])


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, timedelta):
        return span(value.total_seconds())
    plain = sorted(value) if isinstance(value, set | frozenset) else to_jsonable_python(value)
    if plain in (None, "", [], {}):
        return ""
    return code([plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)])


def _entries(annotation: Any) -> type[BaseModel] | None:
    """The model within a list, a mapping or an optional value."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_entries, get_args(annotation))), None)


@cache
def _docstrings(model: type) -> dict[str, str]:
    """The text below each field. Pydantic can read it too, but only on import, which every command would pay for."""
    found: dict[str, str] = {}
    for owner in (each for each in reversed(model.__mro__) if issubclass(each, BaseModel) and each is not BaseModel):
        for field, below in pairwise(cast(ast.ClassDef, ast.parse(dedent(getsource(owner))).body[0]).body):
            match field, below:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = text
    return found


def _rows(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, ...]]:
    for name, field in model.model_fields.items():
        path = prefix + (field.alias or name)
        if inner := nested_model(model, name):
            yield from _rows(inner, f"{path}.")
            continue
        meaning = (
            field.description
            or _docstrings(model).get(name)
            or ("Turns the section on or off." if name == "enabled" else "")
        )
        keys = code(env_table(model, prefix).get(prefix + name, ()))
        yield f"`{path}`", _takes(field), _default(field), keys, meaning
        if (inner := _entries(field.annotation)) and inner is not model:
            yield from _rows(inner, f"{path}[].")


def settings_page(catalogue: Catalogue) -> str:
    header = ("Setting", "Takes", "Default", "`.env` keys", "Meaning")
    rows = {"The character": list(_rows(CharacterSettings))}
    rows |= {name: list(_rows(section, f"{name}.")) for name, section in sorted(catalogue.sections.items())}
    by_name = {row[0].strip("`"): row for section in rows.values() for row in section}
    blocks = [_SETTINGS, "## Start with these", table(header, (by_name[name] for name in FIRST_SETTINGS))]
    credentials = {each.name: each.credentials for each in catalogue.integrations}
    for name, section in rows.items():
        keys = f"Its keys in `.env`: {code(credentials[name])}." if credentials.get(name) else ""
        blocks += [f"## {name}", keys, table(header, section)]
    only_in_env = (
        row
        for model in (*HOME_WIDE, ProviderChoice, foreign_keys().Switches)
        for row in _rows(model, home_prefix(model))
    )
    providers = (
        [code(names) for names in ([name], [each.api_key], each.model_keys, each.url_keys, [each.default_model])]
        for name, each in PROVIDERS.items()
    )
    return page(
        "Settings",
        *blocks,
        "## Only in `.env`",
        table(
            ("Keys", "Takes", "Default", "Meaning"), ((keys, *row, why) for _, *row, keys, why in only_in_env if keys)
        ),
        "## Model providers",
        table(("Provider", "Key", "Model from", "Address from", "Default model"), providers),
    )


def _tool_row(tool: Tool) -> tuple[str, ...]:
    effect = tool.effect + (f", `{tool.approval}`" if tool.approval else "")
    arguments = (f"`{name}`" + " (from a list)" * (name in tool.chosen) for name in tool.arguments.model_fields)
    limits = [tool.limit and f"counts as `{tool.limit}`", tool.once and f"once for each `{tool.once}`"]
    facts = (", ".join(arguments), "; ".join(filter(None, limits)), str(tool.xp or ""), code([tool.shop]))
    return code([tool.name]), tool.description, effect, *facts


def tools_page(catalogue: Catalogue) -> str:
    header = ("Tool", "The model is told", "Effect", "Arguments", "Limits", "XP", "Shop entry")
    groups = {each.name: each.tools for each in catalogue.integrations} | {f.name: f.tools for f in catalogue.features}
    sections = (
        f"## {name}\n\n{table(header, map(_tool_row, tools))}" for name, tools in sorted(groups.items()) if tools
    )
    return page("Tools", _TOOLS, *sections)
