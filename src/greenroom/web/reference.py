"""Turns the OpenAPI document into what the reference page shows, so that the page needs no script from elsewhere."""

from collections.abc import Iterator
from dataclasses import dataclass

from greenroom.web.examples import Schema, example_answers, example_request, resolved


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
    request: str
    answer: str | None


def _kind(schema: Schema) -> str:
    return " | ".join(schema["enum"]) if "enum" in schema else str(schema.get("type", "any"))


def _fields(schema: Schema, document: Schema, prefix: str = "") -> Iterator[Parameter]:
    schema = resolved(schema, document)
    for name, part in schema.get("properties", {}).items():
        required = name in schema.get("required", ())
        yield Parameter(prefix + name, "body", _kind(resolved(part, document)), required, part.get("description", ""))
        yield from _fields(part, document, f"{prefix}{name}.")


def describe(document: Schema, site: str) -> dict[str, list[Route]]:
    """By tag."""
    groups: dict[str, list[Route]] = {}
    answers = example_answers(document)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            parameters = [
                Parameter(each["name"], each["in"], _kind(resolved(each["schema"], document)), each["required"], "")
                for each in operation.get("parameters", ())
            ]
            if body := operation.get("requestBody"):
                parameters += _fields(body["content"]["application/json"]["schema"], document)
            request = example_request(method.upper(), site.rstrip("/") + path, operation, document)
            status, answer = min(operation["responses"]), answers.get(operation["operationId"])
            route = Route(method.upper(), path, operation["description"], status, parameters, request, answer)
            groups.setdefault(operation["tags"][0], []).append(route)
    return groups
