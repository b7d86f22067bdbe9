"""A character's past, in Greenroom's terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from greenroom.core.action import State
from greenroom.core.labels import FROM_STRANGER, Label
from greenroom.core.observation import Observation
from greenroom.features.planning.plans import Plan
from greenroom.features.relationships.records import Relationship


@dataclass(frozen=True)
class PastAction:
    tool: str
    subject: Observation
    once_key: str | None = None
    at: float | None = None
    """None where the files say only that it was done."""
    arguments: Mapping[str, str] = field(default_factory=dict)
    state: State = State.PUBLISHED
    remote_id: str | None = None
    url: str | None = None


@dataclass(frozen=True)
class PastMemory:
    text: str
    category: str
    at: float | None = None
    label: Label = FROM_STRANGER
    """A model wrote it after reading strangers, so it never has the owner's trust."""
    importance: float = 0.5
    core: bool = False
    person: str | None = None


@dataclass(frozen=True)
class Reward:
    tool: str
    xp: int
    at: float | None


@dataclass(frozen=True)
class Purchase:
    entry: str
    price: int
    at: float | None
    reasoning: str


@dataclass(frozen=True)
class Savings:
    lifetime: int
    balance: int
    rewards: Sequence[Reward]
    purchases: Sequence[Purchase]
    badges: Mapping[str, float | None]


@dataclass
class History:
    origin: str
    service: str = ""
    actions: list[PastAction] = field(default_factory=list)
    settled: set[str] = field(default_factory=set)
    """The keys of subjects that are not to be taken up again."""
    sent: dict[str, list[float]] = field(default_factory=dict)
    """When the account wrote, by rate-limit class."""
    last_post_at: float | None = None
    votes_unrecorded_until: float | None = None
    memories: list[PastMemory] = field(default_factory=list)
    had_mailbox: bool = False
    plans: list[Plan] = field(default_factory=list)
    """The current one last."""
    relationships: list[Relationship] = field(default_factory=list)
    savings: Savings | None = None
    keywords: list[str] = field(default_factory=list)


@dataclass
class Inventory:
    """What became of each part of a source."""

    mapped: dict[str, str] = field(default_factory=dict)
    """With where it went."""
    dropped: dict[str, str] = field(default_factory=dict)
    """With the reason."""

    def account_for(
        self, fields: Mapping[str, object], fates: Mapping[str, str], losses: Mapping[str, str], prefix: str = ""
    ) -> None:
        """Reports each field that holds something. The prefix says where the fields are."""
        for name in (name for name, value in fields.items() if value):
            if name in fates:
                self.mapped[prefix + name] = fates[name]
            else:
                self.dropped[prefix + name] = losses.get(name, "nothing here corresponds to it")

    def count(self, what: str, number: int, where: str) -> None:
        if number:
            self.mapped[f"{what} ({number:,})"] = where
