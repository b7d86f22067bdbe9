"""The answers that a step accepts: their schema, and the reading of one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from greenroom.core.labels import Trust
from greenroom.core.quoting import quoted_inline
from greenroom.core.tool import OPT_OUT, PASS, Tool
from greenroom.loop.offers import Offer
from greenroom.models.schema import strict_object, strict_schema

_NAME = re.compile(r"[\w@./:#-]{0,40}", re.ASCII)


@dataclass(frozen=True)
class Choices:
    offers: Sequence[Offer]
    trust: Trust
    """That of the subject, from which the values to choose among come."""
    may_opt_out: bool = False

    @property
    def _passes(self) -> Sequence[Tool]:
        return (PASS, OPT_OUT) if self.may_opt_out else (PASS,)

    @property
    def _with_pass(self) -> Sequence[Offer]:
        return (*self.offers, *(Offer(tool, {}) for tool in self._passes))

    @property
    def schema(self) -> dict[str, Any]:
        passing = strict_object({"tool": {"type": "string", "enum": [tool.name for tool in self._passes]}})
        return strict_object({"action": {"anyOf": [*map(self._option, self.offers), passing]}})

    def _option(self, offer: Offer) -> dict[str, Any]:
        chosen = {name: {"type": "string", "enum": [*self._worded(values)]} for name, values in offer.choices.items()}
        arguments = {**strict_schema(offer.tool.arguments)["properties"], **chosen}
        return strict_object({"tool": {"type": "string", "enum": [offer.tool.name]}, **arguments})

    def _worded(self, values: Sequence[str]) -> dict[str, str]:
        """Each choice by its form in the schema, which the model reads too. A stranger's phrase is quoted there."""
        is_trusted = self.trust is Trust.OWNER
        return {value if is_trusted or _NAME.fullmatch(value) else quoted_inline(value): value for value in values}

    def read(self, answer: Any) -> tuple[Tool, dict[str, Any]]:
        """Holds the answer to what was offered, since not every server enforces the schema."""
        action = answer.get("action") if isinstance(answer.get("action"), dict) else answer
        if not (offer := next((each for each in self._with_pass if each.tool.name == action.get("tool")), None)):
            raise ValueError("the answer names no tool that was offered")
        for name, values in offer.choices.items():
            if isinstance(choice := action.get(name), str):
                action = {**action, name: self._worded(values).get(choice, choice)}
        arguments = offer.tool.arguments.model_validate(action).model_dump(mode="json")
        for name, values in offer.choices.items():
            if arguments.get(name) not in values:
                raise ValueError(f"the answer's {name} is not one of those offered")
        return offer.tool, arguments
