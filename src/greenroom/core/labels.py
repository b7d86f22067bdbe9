"""Who wrote a text and who may read it. Whatever is made from texts inherits the strictest label."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import reduce
from operator import or_
from typing import Any

PUBLIC = "public"
OWNER_ONLY = "owner"


class Trust(StrEnum):
    OWNER = "owner"
    STRANGER = "stranger"


@dataclass(frozen=True, slots=True)
class Label:
    trust: Trust
    audience: str = PUBLIC
    """`public`, `owner`, or the one party that the text is private to, as `SERVICE:ADDRESS`."""
    sources: tuple[str, ...] = field(default=(), compare=False)
    """What the text was drawn from, so that it can go when they do. `store.derivations` keeps the chain."""

    @classmethod
    def of(cls, row: Any) -> "Label":
        """Every table of texts has these two columns."""
        return cls(Trust(row.trust), row.audience)

    @property
    def columns(self) -> dict[str, str]:
        return {"trust": self.trust, "audience": self.audience}

    def __or__(self, other: "Label") -> "Label":
        private = {self.audience, other.audience} - {PUBLIC}
        audience = OWNER_ONLY if len(private) > 1 else next(iter(private), PUBLIC)
        trust = self.trust if self.trust == other.trust else Trust.STRANGER
        return Label(trust, audience, self.sources).drawn_from(*other.sources)

    def drawn_from(self, *sources: str) -> "Label":
        return replace(self, sources=tuple(dict.fromkeys((*self.sources, *sources))))

    def visible_to(self, audience: str) -> bool:
        return audience == OWNER_ONLY or self.audience in (PUBLIC, audience)


FROM_OWNER = Label(Trust.OWNER)
FROM_STRANGER = Label(Trust.STRANGER)
FOR_OWNERS_EYES = Label(Trust.STRANGER, OWNER_ONLY)
"""The strictest there is: no step that can publish or spend sees such a text."""


def strictest(labels: Iterable[Label]) -> Label:
    return reduce(or_, labels, FROM_OWNER)


@dataclass(frozen=True, slots=True)
class Fragment:
    """A line of background for a prompt, such as a memory or the mood."""

    text: str
    label: Label
    origin: str
    """Shown to the owner beside the draft: `memory`, `mood`, `plan`."""
    priority: float = 0.0
    """The highest go in first when the token budget is short."""
    lead: str = ""
    """How the text begins, in the code's own words. Of a stranger's text, all that follows is shown in quotation."""
    has_own_room: bool = False
    """Its feature keeps it within a limit of its own, so it takes none of the room for background."""
    only_with: "Fragment | None" = None
    """One of higher priority, without which this would mislead."""

    @classmethod
    def led(cls, lead: str, text: str, label: Label, origin: str, priority: float) -> "Fragment":
        return cls(f"{lead} {text}", label, origin, priority, lead)
