"""What a character notices, and where it comes from."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from greenroom.core.labels import FROM_STRANGER, Label
from greenroom.core.tool import Example

REQUESTED = "request:"
"""Begins the key of a post or reply that the owner asked for."""
SCREEN = "screen:"
"""Begins the key of a mode's merged screen."""


class Kind(StrEnum):
    """The lanes of the agenda, in the order in which they are served."""

    REPLY = "reply"
    """Somebody addressed the character. Starts a session early."""
    POST = "post"
    """An occasion for an original post."""
    TASK = "task"
    """Something that code or the owner asks for. Starts a session early."""
    FIND = "find"
    """Something worth joining, ranked against other finds."""
    FREE = "free"
    """A screen, or the result of a tool, in the character's own time."""


class Record(BaseModel):
    """An immutable value that is stored as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        if unknown := changes.keys() - self.__dict__.keys():
            raise TypeError(f"{type(self).__name__} has no field {', '.join(sorted(unknown))}")
        return self.model_copy(update=changes)


class Turn(Record):
    author: str
    text: str


class Content(Record):
    """What was written, by whom and where."""

    author: str = ""
    title: str = ""
    has_warning: bool = False
    """The title is a content warning. An answer repeats it, and no post is prompted by such a text."""
    text: str = ""
    pictures: tuple[str, ...] = ()
    """Their addresses. What their author says of them belongs in the text, where it is screened with the rest."""
    context: tuple[Turn, ...] = ()
    """What was said before, oldest first."""
    others: tuple[Turn, ...] = Field(default=(), exclude=True)
    """What others have answered already, best first. It is only shown, and never stored."""
    url: str | None = None
    place: str = ""
    """The community or folder that it belongs to."""
    thread: str | None = None
    created_at: float | None = None
    label: Label = FROM_STRANGER


class Wording(Record):
    """How the prompt puts a subject, and the terms that an answer must keep."""

    heading: str = ""
    """Introduces the text in the prompt, such as `Post by ada in m/general`."""
    request: str = ""
    """Ends the prompt: what is asked of the character. `{name}` and `{angle}` are filled in.
    Without one, a comment, reply or post gets the owner's request, or else the engine's."""
    form: str = ""
    """What the owner wants a post to hold, such as `a recipe in three steps`."""
    guidance: str = ""
    """The same, for a small model only."""
    examples: tuple[Example, ...] = Field(default=(), exclude=True)
    """The exchanges that a small model is shown in place of the usual one. They are never stored."""
    footer: str = ""
    """Added by code to the end of any text written about it, and required to stay there."""
    reserved: int = 0
    """How much of a tool's length is taken by what code sends with such a text, such as its addressee's handle."""
    forbidden: Mapping[str, str] = Field(default_factory=dict)
    """Patterns that such a text may not match, each with the objection to give."""


class Menu(Record):
    """What may be done about a subject, and to which targets."""

    tools: tuple[str, ...]
    """Outside free steps, no step is spent unless the first is usable.
    They may belong to other integrations; those that the character lacks are left out."""
    refs: Mapping[str, str] = Field(default_factory=dict)
    """Targets for the tools. The model never sees or types them. `core.saved.Refs` gives them types."""
    choices: Mapping[str, tuple[str, ...]] = Field(default_factory=dict)
    """The values allowed for each of a tool's `chosen` arguments, by `argument` or `tool.argument`."""

    def choices_for(self, tool: str, argument: str) -> tuple[str, ...]:
        return self.choices.get(f"{tool}.{argument}", self.choices.get(argument, ()))


class ScoreCard(Record):
    """What a find is ranked by, and how its score was reached."""

    sources: tuple[str, ...] = ()
    """The feeds or searches that turned it up."""
    signals: Mapping[str, float] = Field(default_factory=dict)
    """The service's figures, such as `upvotes` and `comments`."""
    parts: Mapping[str, float] = Field(default_factory=dict)


class Observation(Content, Wording, Menu):
    """The subject of one step: its content, wording and menu, and its place on the agenda."""

    model_config = ConfigDict(extra="forbid")

    key: str
    """Starts with the integration's name. A character meets each key once."""
    kind: Kind
    score: float = 0.0
    """The highest of its kind is served first."""
    card: ScoreCard = Field(default_factory=ScoreCard)
    expires_at: float | None = None
    recipient: str | None = None
    """The character that it concerns, where several share an account."""
    skip: str | None = None
    """Why it must not be answered. The reason goes into the journal."""

    @property
    def is_requested(self) -> bool:
        return self.key.startswith(REQUESTED)


Cursor = Mapping[str, Any]


@dataclass(frozen=True)
class Findings:
    observations: Sequence[Observation] = ()
    cursor: Cursor | None = None
    """Saved in the transaction that saves the observations, and handed to the next read."""
    again_in: float | None = None
    """Overrides the source's interval once."""
    proposals: Sequence[Observation] = ()
    """From a polled source. Each becomes a draft of its first tool, which takes no arguments, without the model.
    Its `heading` is the draft's summary."""


@dataclass(frozen=True)
class Source:
    name: str
    kind: Kind
    read: Callable[[Cursor], Awaitable[Findings]]
    tool: str | None = None
    """The source is not read while this tool is unusable."""
    every: float | None = None
    """Seconds between reads. Without it: finds at the start of a session, posts when the slot opens."""
    shared: bool = False
    """The cursor and the interval belong to the account, so one character reads for all that use it."""
    always: bool = False
    """It is read even while the character is paused, for a duty that cannot wait. Needs `every`."""
    slowest: float | None = None
    """The most seconds between reads once nothing has been said by or to the account for a while. Needs `every`."""
