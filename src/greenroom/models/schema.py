"""JSON schemas in the strict form that every back end accepts, and the reading of answers."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import BaseModel

from greenroom.models.backend import Message, Request

# A length limit would make a constrained decoder stop in mid-sentence, so lengths are checked afterwards.
_KEPT = ("type", "enum", "description", "maxItems")


def strict_object(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


@cache
def strict_schema(model: type[BaseModel]) -> Mapping[str, Any]:
    root = model.model_json_schema()

    def convert(schema: Mapping[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            return convert(root["$defs"][schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            return {"anyOf": [convert(option) for option in schema["anyOf"]]}
        if schema.get("type") == "object":
            return strict_object({name: convert(part) for name, part in schema.get("properties", {}).items()})
        kept = {key: schema[key] for key in _KEPT if key in schema}
        if "const" in schema:
            kept["enum"] = [schema["const"]]
        if "items" in schema:
            kept["items"] = convert(schema["items"])
        return kept

    return convert(root)


def with_schema_in_prompt(request: Request) -> list[Message]:
    *earlier, last = request.messages
    demand = f"\n\nAnswer only in JSON that fits: {json.dumps(request.schema, separators=(',', ':'))}"
    return [*earlier, {"role": last["role"], "content": last["content"].removesuffix(demand) + demand}]


def read_json(text: str) -> Any:
    """The object in an answer, which servers without a schema mode wrap in prose or a code fence."""
    if not text.lstrip().startswith("{"):  # a draft's own words may hold the tag
        text = text.partition("</think>")[2] if "</think>" in text else text
    if not text.strip():
        raise ValueError("the answer is empty")
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        raise ValueError("the answer is not JSON") from None
