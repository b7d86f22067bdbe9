"""Turns the OpenAPI document into what the reference page shows, so that the page needs no script from elsewhere."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Schema = Mapping[str, Any]


@dataclass(frozen=True)
class Parameter:
    name: str
    place: str
    kind: str
    required: bool
    meaning: str


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    meaning: str
    status: str
    parameters: list[Parameter]


def _resolved(schema: Schema, document: Schema) -> Schema:
    """Follows references, and takes the first of several forms."""
    while "$ref" in schema or "anyOf" in schema:
        name = schema.get("$ref", "").rpartition("/")[2]
        schema = document["components"]["schemas"][name] if name else schema["anyOf"][0]
    return schema


def _kind(schema: Schema) -> str:
    return " | ".join(schema["enum"]) if "enum" in schema else str(schema.get("type", "any"))


def _fields(schema: Schema, document: Schema, prefix: str = "") -> Iterator[Parameter]:
    schema = _resolved(schema, document)
    for name, part in schema.get("properties", {}).items():
        required = name in schema.get("required", ())
        yield Parameter(prefix + name, "body", _kind(_resolved(part, document)), required, part.get("description", ""))
        yield from _fields(part, document, f"{prefix}{name}.")


def describe(document: Schema) -> dict[str, list[Route]]:
    """By tag."""
    groups: dict[str, list[Route]] = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            parameters = [
                Parameter(each["name"], each["in"], _kind(_resolved(each["schema"], document)), each["required"], "")
                for each in operation.get("parameters", ())
            ]
            if body := operation.get("requestBody"):
                parameters += _fields(body["content"]["application/json"]["schema"], document)
            route = Route(method.upper(), path, operation["description"], min(operation["responses"]), parameters)
            groups.setdefault(operation["tags"][0], []).append(route)
    return groups
