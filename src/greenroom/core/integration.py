"""The seam between the engine and an outside service."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from pydantic import BaseModel

from greenroom.core.action import Action, Challenge, Draft, Note, Receipt, Result, State
from greenroom.core.clock import NEVER, Clock
from greenroom.core.errors import GreenroomError, Refused
from greenroom.core.http import Http
from greenroom.core.labels import FROM_OWNER, Label
from greenroom.core.look_ups import LookUp
from greenroom.core.observation import Content, Kind, Menu, Observation, Record, Source
from greenroom.core.saved import SavedValues
from greenroom.core.settings import Leeway, Section
from greenroom.core.tool import Limit, Role, Tool

SectionT = TypeVar("SectionT", bound=Section)
AnswerT = TypeVar("AnswerT", bound=BaseModel)

Secrets = Callable[[str], str | None]
"""Looks up an `.env` key, preferring the one with the character's suffix."""
Painter = Callable[[str], Awaitable[bytes]]
"""Turns a prompt into an image file of any common format."""
SaveProgress = Callable[[Mapping[str, Any]], Awaitable[None]]
"""Commits an action's `progress`. Raises if the claim was lost, so nothing more is sent."""


class Standing(Record):
    """Who the service says that an account is."""

    handle: str = ""
    remote_id: str = ""
    created_at: float | None = None
    url: str = ""
    """Its page on the service, where the owner can see what it has sent."""
    terms: Mapping[str, Any] = {}
    """Limits that differ from server to server, in the integration's own form. `Connection.adapt` is given them."""
    notices: tuple[str, ...] = ()
    """What `doctor` tells the owner about the account, such as its server's rules."""


class Reception(Record):
    votes: int = 0
    replies: int = 0


@dataclass(frozen=True)
class Profile:
    """What an integration may know of a character."""

    id: str
    name: str
    description: str
    interests: tuple[str, ...]
    writes_posts: bool = True
    """False where the owner has turned original posts off."""


class EngineServices(SavedValues, Protocol):
    """The engine's services to one character's connection."""

    async def standing(self) -> Standing: ...

    async def castmates(self, among: Collection[str] | None = None) -> Mapping[str, Standing]:
        """The owner's running characters on this service, by id, this one included: all, or those of some handles."""

    async def history(
        self,
        *,
        tools: Collection[str] = (),
        states: Collection[State] = (),
        thread: str | None = None,
        author: str | None = None,
        since: float = 0.0,
        limit: int = 100,
    ) -> Sequence[Action]:
        """The account's actions, newest first. `thread` and `author` are those of the subject."""

    async def action(self, action_id: int) -> Action:
        """One of those that `history` gave, as it is now."""

    async def notes(self, tool: str, *, since: float = 0.0, limit: int = 10) -> Sequence[Note]:
        """The public notes that the character has made with a tool of any integration, newest first."""

    async def unseen(self, keys: Collection[str]) -> set[str]:
        """Those of the observation keys that the character has not met."""

    async def forget(self, keys: Collection[str], reason: str = "it was deleted at the source") -> None:
        """Erases the stored text of observations, and withdraws any drafts about them."""

    def may_link(self, url: str) -> bool:
        """Whether the character's `links` allow an address."""

    async def ask(
        self,
        prompt: str,
        answer: type[AnswerT],
        *,
        label: Label,
        instruction: str = "",
        urgent_seconds: float | None = None,
    ) -> AnswerT | None:
        """None when the model gives no answer. An urgent question passes the queue and the budget.

        A prompt with a stranger's label is shown in quotation, below the `instruction`.
        """

    async def charge(self, dollars: float, *, force: bool = False) -> bool:
        """Counts a service's charge against the daily cap. False, and nothing counted, if it does not fit."""


@dataclass(frozen=True)
class Context(Generic[SectionT]):
    profile: Profile
    settings: SectionT
    secrets: Secrets
    engine: EngineServices
    clock: Clock
    random: Random
    http: Http
    home: Path
    """Resolves the paths in settings."""
    data: Path
    """Where files may be written. A throwaway folder in a rehearsal."""


class Connection:
    """One character's connection to one service. Override what the service has; raise `ServiceError`s."""

    tools: Sequence[Tool] = ()
    sources: Sequence[Source] = ()
    look_ups: Sequence[LookUp] = ()
    """What the character may consult before it writes a public text."""
    send_seconds: float = 30.0
    """How long a claim lasts. After that, the service is asked what happened."""
    is_conclusive: bool = False
    """The service can always tell whether a write landed, so it is asked for as long as that takes."""
    acts: bool = True
    """False where it gives the character nothing to do, as when it only mails reports."""
    keeps_opt_outs: bool = False
    """It has `opt_out`, so the model may say that whoever addressed the character wants no more answers."""
    venue: str = ""
    """Completes "You are on …" in a prompt, such as `a library's guestbook`."""
    own_links: Sequence[str] = ()
    """Domains or address prefixes that belong on the link allowlist."""
    own_server: str = ""
    """The address that the owner gave for the service. Pictures are fetched from there even if it is private."""
    notices: Sequence[str] = ()
    """What the owner should hear at start-up, such as a setting that has no effect."""

    async def check(self) -> Standing:
        """Confirms, read-only, that the account can be used."""
        return Standing()

    def adapt(self, standing: Standing) -> bool:
        """Takes what the last check found, in this process or another. True if its `tools` have changed with that."""
        return False

    def limits(self, standing: Standing) -> Mapping[str, Limit]:
        return {}

    def subject_of(self, post_id: str) -> Observation | None:
        """A post that the owner names by its id, with the tool that answers it. `expand` will read it."""
        return None

    async def imagine(self, role: Role, post: Content) -> Observation:
        """A subject for a take: a made-up post as a source would yield it, or an occasion to post. Makes no request."""
        tools = tuple(tool.name for tool in self.tools if tool.role is role)[:1]
        if not tools:
            raise GreenroomError(f"this network has no tool for a {role}.")
        if role is Role.POST:
            return Observation(key="", kind=Kind.POST, tools=tools, label=FROM_OWNER)
        kind = Kind.REPLY if role is Role.REPLY else Kind.FIND
        return Observation(key="", kind=kind, tools=tools, heading=f"{post.author} wrote:", **dict(post))

    async def expand(self, subject: Observation) -> Observation:
        """Fetches what the step needs, just before it. Setting `skip` calls the step off."""
        return subject

    async def opt_out(self, subject: Observation) -> None:
        """Records that the subject's author must not be written to again."""

    async def screen(self, mode: str) -> Observation | None:
        """What a free step in this mode sees and may do."""
        return None

    async def run(self, draft: Draft) -> Result:
        """Runs a local or read tool."""
        raise Refused(f"{draft.tool} cannot be run here")

    async def prepare(self, draft: Draft) -> Sequence[Draft]:
        """Completes a draft before the owner sees it. Any after the first are proposed with it."""
        return [draft]

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        """Makes the write, once. `NotSent` promises that it had no effect."""
        raise Refused(f"{action.tool} cannot be sent here")

    async def look_up(self, action: Action) -> Receipt | None:
        """Whether a write landed. None: no trace, which proves nothing.

        `Refused`: it surely never will. `NeverArrived`: it is to be sent again.
        """
        return None

    def deletion_of(self, published: Action) -> Menu | None:
        """The `deletion_tool` and the refs with which `send` would take a text off the service, if it can."""
        return None

    def keeps_until(self, draft: Draft) -> float:
        """The latest that a draft can be scheduled for, where the service has what it answers erased in time."""
        return NEVER

    async def solve(self, challenge: Challenge) -> str:
        """Always gives an answer, and in time."""
        raise Refused("this service sets no challenges")

    async def verify(self, action: Action, challenge: Challenge) -> Receipt:
        """Posts the stored answer. Safe to repeat."""
        raise Refused("this service sets no challenges")

    async def measure(self, published: Sequence[Action]) -> Mapping[int, Reception]:
        """How published actions have fared, by action id, in as few requests as the service allows."""
        return {}

    async def status(self) -> Mapping[str, str]:
        """Labelled lines for `status` and the page, from saved state alone."""
        return {}


@dataclass(frozen=True)
class Stage:
    """What a sandbox is built from."""

    clock: Clock
    random: Random
    folder: Path
    """A throwaway folder."""
    posts: Path | None = None
    comments: Path | None = None


@dataclass(frozen=True)
class Enrolment:
    secrets: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Overrides for the character's section, such as the base URL."""


class Sandbox(ABC):
    """A local stand-in for a service, which enforces its rules."""

    integration: "Integration[Any]"
    """Connects to this sandbox and to nothing else."""
    apps: Mapping[str, Any] = {}
    """ASGI applications by the host that they stand in for. `*` takes any other host."""
    address_key: ClassVar[str | None] = None
    """The `.env` key that points a client at it. With one, `greenroom sandbox` can serve the first application."""
    base_path: ClassVar[str] = ""

    @abstractmethod
    def enrol(self, profile: Profile, settings: Any) -> Enrolment:
        """Opens an account for a character."""

    @cached_property
    def broken_rules(self) -> list[str]:
        """Where a sandbox notes each breach as it happens."""
        return []

    def breaches(self) -> Sequence[str]:
        """Every rule of the service that a client has broken."""
        return self.broken_rules

    def close(self) -> None:  # noqa: B027 - most sandboxes hold nothing
        """Stops any server that it started."""


@dataclass(frozen=True)
class Registration:
    secrets: Mapping[str, str]
    instructions: str


class Integration(ABC, Generic[SectionT]):
    """Registered in the entry-point group `greenroom.integrations`. One instance serves a process."""

    name: ClassVar[str]
    section: type[SectionT]
    tools: Sequence[Tool] = ()
    """Every tool that a connection can have, for the docs and for checking settings."""
    credentials: ClassVar[Sequence[str]] = ()
    """The `.env` keys that turn it on."""
    other_keys: ClassVar[Sequence[str]] = ()
    """Further `.env` keys that it reads as secrets, so that `doctor` knows them."""
    env_example: ClassVar[str] = ""
    """Its comment lines in the `.env` that `init` writes."""
    key_shape: ClassVar[str] = ""
    """A pattern for anybody's keys to the service, each one word of 16 characters or more. They are redacted."""
    place_field: ClassVar[str] = "place"
    """What a `--posts` file calls the place of a post."""
    network: ClassVar[bool] = False
    """A social network, rather than a means such as mail."""
    default_stage: ClassVar[bool] = False
    """Rehearses the characters that name no network."""
    only_looks_up: ClassVar[bool] = False
    """It has look-ups and no sandbox. A rehearsal or a take leaves it out, unless the owner asks for the real thing."""
    leeway: ClassVar[Mapping[str, Leeway]] = {}
    """The settings of its section that the page may change, which are those that permit nothing new."""

    def identity(self, profile: Profile, settings: SectionT, secrets: Secrets) -> str | None:
        """What tells one account from another; only its hash is kept. None turns the integration off."""
        values = [secrets(key) or "" for key in self.credentials]
        return "\n".join(values) if all(values) else None

    @abstractmethod
    def connect(self, context: Context[SectionT]) -> Connection:
        """Makes no request."""

    def painter(self, context: Context[SectionT]) -> Painter | None:
        """What makes pictures for the character, if that is set up. It needs no account, and counts its own cost."""
        return None

    def reset(self) -> None:
        """Drops what its connections share in memory. The clock has jumped, and each will be made anew."""

    def sandbox(self, stage: Stage) -> Sandbox | None:
        return None

    def server(self, environment: Secrets, http: Http) -> Any:
        """An ASGI application of its own that a command can serve, if it has one."""
        return None

    async def register(self, profile: Profile, settings: SectionT, http: Http) -> Registration:
        raise GreenroomError(f"{self.name} accounts are opened at the service, not from here")
