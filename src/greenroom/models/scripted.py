"""A stand-in for tests and benchmarks. It is not a provider, so no character can go live on it."""

import json
from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from greenroom.core.patterns import lazy_pattern
from greenroom.core.text import estimate_tokens, map_strings
from greenroom.models.backend import Completion, Request
from greenroom.models.providers import Model

NAME = "scripted"
_STYLE_LIMIT = lazy_pattern(r"At most (\d+) characters\.")
_WORDS = """
anchor archive backlog beacon bridge budget cache canvas channel circuit compass copper courier current
cursor draft engine fabric ferry garden glacier granite harbour harvest index journal kettle ladder lantern
ledger lever lighthouse marble meadow mirror monsoon needle notebook orchard parcel pebble pendulum pillar
pocket quarry queue rafter ribbon river saddle satchel shelter signal spindle station summit thicket timber
tunnel valley velvet window workshop balances borrows carries counts follows gathers guards lifts measures
mends outlasts records repairs shapes sorts steadies tests weighs ancient brittle careful distant eager
faithful gentle hollow idle narrow patient quiet rusty sturdy tidy uneven vivid weary
""".split()


class Scripted:
    """Always takes the first tool offered, and writes distinct nonsense. Subclass it to script more."""

    def __init__(self, seed: int = 0) -> None:
        self.random = Random(seed)

    def sentence(self, length: int) -> str:
        return " ".join(self.random.sample(_WORDS, length)).capitalize()

    def fill(self, schema: Mapping[str, Any], name: str = "") -> Any:
        if "anyOf" in schema:
            return self.fill(schema["anyOf"][0], name)
        if "enum" in schema:
            return schema["enum"][0]
        match schema.get("type"):
            case "object":
                return {key: self.fill(part, key) for key, part in schema["properties"].items()}
            case "array":
                return [self.fill(schema["items"], name)]
            case "string" if name == "content":
                return f"{self.sentence(12)}. {self.sentence(12)}?"
            case "string":
                return self.sentence(6)
            case "boolean":
                return True
            case _:
                return 1

    def answer(self, request: Request) -> Any:
        limit = _STYLE_LIMIT.search(" ".join(message["content"] for message in request.messages))
        answer = self.fill(request.schema)
        return map_strings(answer, lambda text: text[: int(limit[1])]) if limit else answer

    async def complete(self, request: Request) -> Completion:
        text = json.dumps(self.answer(request))
        prompt_tokens = sum(estimate_tokens(message["content"]) for message in request.messages)
        return Completion(text, prompt_tokens, estimate_tokens(text))


def resolver(seed: int = 0) -> Callable[[str | None, str], Model]:
    """Gives every character the stand-in, under a name that says what it is."""
    stand_in = Model(f"{NAME} (not a real model)", Scripted(seed), NAME)
    return lambda spec, character_id: stand_in
