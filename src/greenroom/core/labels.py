"""Who wrote a text and who may read it. Whatever is made from texts inherits the strictest label."""

from dataclasses import dataclass
from enum import StrEnum

PUBLIC = "public"
OWNER_ONLY = "owner"


class Trust(StrEnum):
    OWNER = "owner"
    STRANGER = "stranger"


@dataclass(frozen=True, slots=True)
class Label:
    trust: Trust
    audience: str = PUBLIC
    """`public`, `owner`, or the one party that the text is private to, such as `mail:ada@example.org`."""

    def __or__(self, other: "Label") -> "Label":
        private = {self.audience, other.audience} - {PUBLIC}
        audience = OWNER_ONLY if len(private) > 1 else next(iter(private), PUBLIC)
        return Label(self.trust if self.trust == other.trust else Trust.STRANGER, audience)

    def visible_to(self, audience: str) -> bool:
        return audience == OWNER_ONLY or self.audience in (PUBLIC, audience)


FROM_OWNER = Label(Trust.OWNER)
FROM_STRANGER = Label(Trust.STRANGER)


@dataclass(frozen=True, slots=True)
class Fragment:
    """A line of background for a prompt, such as a memory or the mood."""

    text: str
    label: Label
    origin: str
    """Shown to the owner beside the draft: `memory`, `mood`, `plan`."""
    priority: float = 0.0
    """The highest go in first when the token budget is short."""
