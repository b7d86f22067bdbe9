"""What a character does, from draft to outcome."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from pydantic import Field

from greenroom.core.clock import HOUR, NEVER
from greenroom.core.deciding import OWNER
from greenroom.core.labels import Label
from greenroom.core.observation import Observation, Record
from greenroom.core.pictures import Picture
from greenroom.core.saved import DeletionRefs


class State(StrEnum):
    WAITING = "waiting"
    APPROVED = "approved"
    SENDING = "sending"
    VERIFYING = "verifying"
    PUBLISHED = "published"
    DELETED = "deleted"
    """It went out, and the owner has had it taken off its service."""
    BLOCKED = "blocked"
    REJECTED = "rejected"
    EXPIRED = "expired"
    FAILED = "failed"
    UNVERIFIED = "unverified"
    UNKNOWN = "unknown"
    DONE = "done"
    """A local or read tool ran, or a deletion was carried out."""
    SKIPPED = "skipped"
    """The character passed, or the subject was screened out."""
    DROPPED = "dropped"
    """The model gave no usable answer."""


class Change(StrEnum):
    """What the journal announces where an action's new state would not say enough."""

    DRAFTED = "drafted"
    """A new draft waits for approval."""
    EDITED = "edited"
    """The owner made a new revision of it."""
    PASSED = "passed"
    """The character read the subject, and there is nothing to send or run."""
    RAN = "ran"
    """A local or read tool did its work."""
    SPOILT = "spoilt"
    """The model's answer was unusable, was blocked, or failed before it could be queued."""


class Clearance(StrEnum):
    """Whether a draft may go out without the owner. It has none once the owner has a hand in it."""

    AUTO = "auto"
    PENDING = "pending"
    """It, or the text that it came with, is being reviewed."""
    PASSED = "passed"
    """By the reviewer, or because it has no text to review."""
    HELD = "held"


UNREAD = "the reviewer has not read it yet"
HELD = "held for you: "
"""Begins the reason of a held draft. What follows in brackets may cite the draft or its sources."""
STAGED = "staged"
"""The key of `progress` that may hold a copy of the text, and is erased with it."""
QUEUED = (State.WAITING, State.APPROVED)
IN_FLIGHT = (State.SENDING, State.VERIFYING)
SENT = (*IN_FLIGHT, State.PUBLISHED, State.DELETED, State.FAILED, State.UNVERIFIED, State.UNKNOWN)


class Draft(Record):
    tool: str
    arguments: Mapping[str, Any] = Field(default_factory=dict)
    subject: Observation
    label: Label
    refs: Mapping[str, str] = Field(default_factory=dict)
    """Targets: the subject's, plus any that the integration adds while preparing the draft."""
    background: tuple[tuple[str, str], ...] = ()
    """The (origin, text) of each fragment that was in the prompt."""
    summary: str = ""
    """For the approval card, where the arguments do not speak for themselves."""
    image: str | None = None
    """An article's header: a file name in the home's `data/media` folder, approved with the text."""
    pictures: tuple[Picture, ...] = ()

    @property
    def content(self) -> str:
        return str(self.arguments.get("content", ""))

    @property
    def title(self) -> str:
        return str(self.arguments.get("title", ""))


class Challenge(Record):
    code: str
    text: str
    expires_at: float
    answer: str | None = None


class Note(Record):
    """Something that a tool asks the character to remember."""

    text: str
    category: str
    label: Label
    origin: str
    sources: tuple[str, ...] = ()
    """The addresses that it rests on. They stay out of the text, from where a model would copy them."""


class Result(Record):
    """What a local or read tool did."""

    summary: str
    next: Observation | None = Field(default=None, exclude=True)
    """Shown in the following step."""
    notes: tuple[Note, ...] = ()
    earns: bool = True
    """False for work that deserves no XP, such as a search that found nothing."""


class Receipt(Record):
    """What a service says of a write."""

    remote_id: str | None = None
    url: str | None = None
    challenge: Challenge | None = None
    live: bool = True
    """False when it exists but failed or awaits a challenge that can no longer be answered."""
    removed: bool = False
    """The service took it, then hid it, as it does with spam."""
    existed: bool = False
    """The service held this already, and made nothing new."""
    unfinished: bool = False
    """One part of several landed. The action is claimed again for the next."""
    progress: Mapping[str, Any] | None = None
    """Replaces the action's `progress`, in the transaction that records this receipt."""
    note: str = ""


def uncited(reason: str) -> str:
    """A reason without what it cites of a draft or its sources, which follows in brackets."""
    return reason.partition(" (")[0]


class Decision(Record):
    """The owner's approval or rejection, during the seconds in which it can be undone."""

    approves: bool
    reason: str = ""
    due_at: float
    by: str = OWNER
    send_at: float | None = None
    advises: bool = False
    withdraws: bool = False
    """It does not reject the draft, but only has it wait again."""


class Take(Record):
    """One of the texts that a draft has had, with what was prepared for it."""

    arguments: Mapping[str, Any]
    original: Mapping[str, Any] | None = None
    refs: Mapping[str, str]
    summary: str
    image: str | None
    note: str = ""
    """What the owner asked of it."""


class Action(Draft):
    id: int
    character: str
    account: str | None
    state: State
    revision: int = 1
    reason: str = ""
    original: Mapping[str, Any] | None = None
    """The model's arguments, once the owner has edited them."""
    takes: tuple[Take, ...] = ()
    """Oldest first. Empty until the owner asks for another."""
    advises: bool = Field(default=False, exclude=True)
    """The owner made the reason for its rejection standing advice."""
    created_at: float
    updated_at: float
    auto_at: float | None = None
    clearance: Clearance | None = Field(default=None, exclude=True)
    decision: Decision | None = Field(default=None, exclude=True)
    decided_by: str | None = None
    """Who last approved, edited or rejected it. None if no person has."""
    dismissed: bool = Field(default=False, exclude=True)
    """The owner has seen that it did not go out, or may not have."""
    editing_until: float | None = Field(default=None, exclude=True)
    """An open editor keeps moving this on."""
    send_at: float | None = None
    """The time that the owner chose for it."""
    expires_at: float | None = None
    sent_at: float | None = None
    deadline: float | None = None
    attempts: int = 0
    setbacks: int = Field(default=0, exclude=True)
    """How often in a row it was turned away without a verdict."""
    retry_at: float | None = Field(default=None, exclude=True)
    remote_id: str | None = None
    url: str | None = None
    challenge: Challenge | None = Field(default=None, exclude=True)
    progress: Mapping[str, Any] = Field(default_factory=dict, exclude=True)
    """What the integration saved while sending."""
    result: Result | None = None
    parent_id: int | None = None
    session_id: int | None = None
    trace_id: int | None = None

    @property
    def deletes(self) -> int | None:
        """For a deletion, the action whose text it takes off its service."""
        return DeletionRefs.of(self).deletes

    @property
    def expiry(self) -> float:
        """Setting the clock back moves `expires_at`, but not the time that the owner chose."""
        return max(self.expires_at or NEVER, self.send_at + HOUR if self.send_at else 0)
