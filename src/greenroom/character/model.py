"""A character: persona text plus typed settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from greenroom.character.environment import Environment
from greenroom.character.posting import Posting
from greenroom.character.quiet_hours import QuietHours
from greenroom.core.integration import Profile, SectionT
from greenroom.core.patterns import lazy_pattern
from greenroom.core.settings import Section, Settings, Words
from greenroom.core.text import one_line
from greenroom.core.tool import Approval, Effect, Tool

LONGEST_EXAMPLE = 2000


class Prompting(StrEnum):
    OPEN = "open"
    GUIDED = "guided"


_PLACEHOLDER = lazy_pattern(r"\{{1,2} *[\w.-]{1,40} *\}{1,2}")
_FILLED_IN = ("{name}", "{angle}", "{topic}")


def _only_known_placeholders(request: str) -> str:
    for unknown in (each for each in _PLACEHOLDER.findall(request) if each not in _FILLED_IN):
        raise ValueError(f"`{unknown}` would reach the model as it is. Only {', '.join(_FILLED_IN)} are filled in")
    return request


Request = Annotated[str, AfterValidator(_only_known_placeholders)]


class Requests(Settings):
    comment: Request = ""
    """Replaces the request for a comment. `{name}` and `{angle}` are filled in."""
    reply: Request = ""
    """The same for a reply."""
    post: Request = ""
    """The same for an original post. `{topic}` is filled in too."""


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value or ()


class Budget(Settings):
    tokens: int = Field(default=300_000, ge=0)
    """Model tokens a day (UTC), prompts and answers together."""
    dollars: float = Field(default=1.0, ge=0)
    """Dollars a day (UTC), for models and paid services together."""
    dollars_per_million_tokens: float | None = Field(default=None, ge=0)
    """The price of a model that is not in the built-in price list."""


class Sessions(Settings):
    minutes: float = Field(default=30, gt=0)
    """Time between sessions. A reply starts one sooner."""
    steps: int = Field(default=12, ge=1, le=200)
    """The most steps in one session."""
    free_share: float = Field(default=0.25, ge=0, le=1)
    """The share of steps kept for the character's own plans."""
    reply_share: float = Field(default=0.3, ge=0, le=1)
    """The share of a daily quota kept for replies."""
    background_tokens: int | None = Field(default=None, ge=0)
    """Room in each prompt for memories, mood and plan. Defaults to 250, or 200 in a guided prompt."""


class Queue(Settings):
    comments: int = Field(default=10, ge=0)
    """The most comments and other texts that wait for approval at once."""
    replies: int = Field(default=10, ge=0)
    """The same for replies."""
    posts: int = Field(default=1, ge=0)
    """The same for original posts."""
    expire_hours: float = Field(default=24, gt=0)
    """A draft expires after this long, and again this long after its approval."""


class CharacterSettings(Settings):
    name: str = ""
    """Defaults to the file's name."""
    description: str = ""
    """One line, used when registering."""
    model: str | None = None
    """Such as `ollama:qwen3:8b`. Defaults to the provider whose settings are present, else the embedded model."""
    fallback_model: str | None = None
    """Used while the model is down. Without one the character waits."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    """Defaults to 0.4 on the embedded model, to 0.7 on other local ones, and to the provider's own elsewhere."""
    prompting: Prompting | None = None
    """`open` leaves manner and length to the persona. `guided`, the default up to about 4B, leads a small model."""
    sees_pictures: bool | None = None
    """Whether the model is shown the pictures of a post that it answers. Defaults to whether it is known to see."""
    examples: Annotated[
        tuple[Annotated[str, Field(min_length=1, max_length=LONGEST_EXAMPLE)], ...], BeforeValidator(_listed)
    ] = ()
    """Sample texts in the character's voice. A few are shown at a time, and none is published as it is."""
    language: str | None = Field(default=None, max_length=60)
    """Such as `Spanish`. Defaults to the language of what is answered."""
    requests: Requests = Requests()
    approval: Approval = Approval.MANUAL
    """`manual`: drafts wait for the owner. `auto`: they go out. `reviewed`: those that `reviewer` passes go out."""
    reviewer: str | None = None
    """The model that checks texts under `reviewed`. It sees the writer's sources. Defaults to `model`."""
    approval_seconds: float = Field(default=5, ge=0)
    """The window in which a draft that goes out by itself can be stopped."""
    tool_approval: Mapping[str, Approval] = {}
    """Exceptions to `approval`, by tool name."""
    disabled_tools: Words = ()
    """Tools that are never offered."""
    interests: Words = ()
    """Topics that rank what the character reads."""
    angles: tuple[str, ...] = ()
    """Ways in which the character takes up a post, such as `what might go wrong`. Each comment gets one."""
    links: Words = ()
    """Domains or address prefixes that its texts may link to, replies included."""
    quiet_hours: QuietHours = ()
    """Such as `23:00-07:00`, in `posting.time_zone`. Nothing is sent then, except what the owner has scheduled."""
    trace_days: float = Field(default=14, ge=0)
    """How long prompts and answers are kept."""
    budget: Budget = Budget()
    sessions: Sessions = Sessions()
    queue: Queue = Queue()
    posting: Posting = Posting()


@dataclass(frozen=True)
class Character:
    id: str
    path: Path
    persona: str
    settings: CharacterSettings
    sections: Mapping[str, Section]
    """The settings of every integration and feature, by name."""
    named: frozenset[str] = frozenset()
    """The sections that the file itself mentions."""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Credentials that a file format carries inline, under their `.env` names."""
    notices: Sequence[str] = ()
    """What the owner should hear about the file, such as a field that has no effect."""

    @property
    def name(self) -> str:
        return self.settings.name or self.id

    @property
    def profile(self) -> Profile:
        description = self.settings.description or f"{one_line(self.name, 60)}, an AI character."
        return Profile(self.id, self.name, description, self.settings.interests, self.settings.posting.enabled)

    @property
    def is_reviewed(self) -> bool:
        return Approval.REVIEWED in (self.settings.approval, *self.settings.tool_approval.values())

    def secret(self, environment: Environment, key: str) -> str | None:
        return self.secrets.get(key) or environment.get(key, character_id=self.id)

    def section(self, kind: type[SectionT]) -> SectionT:
        return next(section for section in self.sections.values() if isinstance(section, kind))

    def approval_for(self, tool: Tool) -> Approval:
        if tool.effect is Effect.SPEND:
            return tool.approval or Approval.MANUAL
        if tool.approval is Approval.MANUAL:
            return Approval.MANUAL
        return self.settings.tool_approval.get(tool.name) or tool.approval or self.settings.approval
