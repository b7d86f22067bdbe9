"""A tool is declared once. Schemas, limits, the shop and the docs derive from the declaration."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from greenroom.core.errors import GreenroomError
from greenroom.core.pictures import PictureRules


class Effect(StrEnum):
    LOCAL = "local"
    READ = "read"
    PUBLISH = "publish"
    SPEND = "spend"


class Role(StrEnum):
    """What a tool is to the engine, whatever its service calls it."""

    POST = "post"
    """An original post. It must work on any subject, finding its own targets in `prepare`."""
    COMMENT = "comment"
    """An answer to a post that did not address the character."""
    REPLY = "reply"
    VOTE = "vote"
    """Also a like or a repost."""
    FOLLOW = "follow"
    UNFOLLOW = "unfollow"
    ARTICLE = "article"
    RESEARCH = "research"
    """A search of a work of reference."""
    REPORT = "report"
    """Takes a report to the owner."""


class Approval(StrEnum):
    MANUAL = "manual"
    REVIEWED = "reviewed"
    AUTO = "auto"


class Arguments(BaseModel):
    """What the model fills in. A tool's main text is named `content`, and its headline `title`."""

    model_config = ConfigDict(extra="ignore", str_strip_whitespace=True, defer_build=True)


@dataclass(frozen=True)
class TextRules:
    max_length: int
    min_length: int = 20
    max_title: int = 300
    links: Literal["none", "allowed"] = "none"
    """`allowed` lets the owner's own `links` through."""
    markup: Literal["markdown", "plain"] = "markdown"
    """`plain` where marks are shown as typed, so that a model's are removed."""
    links_bare_domains: bool = True
    """False where a domain without a scheme stays text, so that one in code or in a product's name is no link."""
    handle: str | None = None
    """The pattern of what follows the @ of a mention, which is no link even if it has a domain."""
    punishes_repeats: bool = True
    """False where the same short answer may be given to a second person."""
    measure: Callable[[str], int] = len
    check: Callable[[Mapping[str, Any]], str | None] | None = None
    """The service's own rule: given the arguments, returns what is wrong."""
    summarise: Callable[[Mapping[str, Any]], str] | None = None
    """Where a draft's summary shows its text: makes the summary afresh after an edit."""
    part_length: int | None = None
    """Where a longer text goes out as a thread: the most in one post."""
    max_tokens: int = 400


@dataclass(frozen=True)
class Example:
    """One exchange that shows the form of an answer. Small models need it."""

    situation: str
    arguments: Mapping[str, Any]
    may_be_copied: bool = False
    """Whether it would do as any character's own answer. Otherwise a copy is refused."""


@dataclass(frozen=True)
class Limit:
    """A rate-limit class of one account."""

    gap: float = 0.0
    windows: tuple[tuple[float, int], ...] = ()
    """Pairs of (seconds, most writes within them)."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    effect: Effect
    arguments: type[Arguments] = Arguments
    chosen: tuple[str, ...] = ()
    """Arguments that are picked from the subject's `choices`. Without any, the tool is not offered."""
    text: TextRules | None = None
    pictures: PictureRules | None = None
    """Without them, no picture can be attached."""
    example: Example | None = None
    limit: str | None = None
    once: str | None = None
    """Names the ref or argument that an account may target only once, ever, with tools of this `family`."""
    family: str | None = None
    """Tools of one family exclude each other on a target, as up- and downvotes do."""
    approval: Approval | None = None
    """Overrides the character's setting. `manual` also sends a local tool through the outbox."""
    private: bool = False
    """Discloses nothing beyond the subject's audience, so it may be offered on private material."""
    boosts: bool = False
    """A vote, like, follow or repost: never for another of the owner's characters."""
    disapproves: bool = False
    """A vote against."""
    toggles: bool = False
    """A repeat takes the first one back, as with a vote, so it is never sent again."""
    traceable: bool = True
    """False where the service may keep no sign of a text that it took, so that only this database knows of it."""
    challenged: bool = False
    """The service answers with a challenge, so a lost reply counts as a strike."""
    role: Role | None = None
    place: str | None = None
    """Names the ref that holds the community in which its text appears."""
    mode: str = "social"
    """The screen that offers it in free steps."""
    xp: int = 0
    shop: str | None = None
    """The shop entry that unlocks it. Without one it is free."""
    to_enable: str = ""
    """What the owner must set before any character has it."""
    starter: bool = False
    """Its shop entry is owned from the start, as is that of a plain comment or reply."""
    needs: str | None = None
    """The shop entry that must be bought first, because this tool works on what that one turns up."""

    @property
    def uses_outbox(self) -> bool:
        return self.effect in (Effect.PUBLISH, Effect.SPEND) or self.approval is Approval.MANUAL

    def typed(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments that were written freely, as a switch or a choice from a list is not."""
        written = {name: value for name, value in arguments.items() if value and not isinstance(value, bool)}
        return {name: value for name, value in written.items() if name not in self.chosen}


def tools_by_name(groups: Iterable[tuple[str, Iterable[Tool]]]) -> dict[str, Tool]:
    """Takes each owner's name with its tools. A stored action knows its tool by name alone, so none may recur."""
    found: dict[str, tuple[str, Tool]] = {}
    for owner, tools in groups:
        for tool in tools:
            if tool.name in found:
                both = f"{found[tool.name][0]} and {owner}"
                raise GreenroomError(f"{both} both have a tool named `{tool.name}`. Rename one, or uninstall it.")
            found[tool.name] = owner, tool
    return {name: tool for name, (_, tool) in found.items()}


DELETION_LIMIT = "delete"


def deletion_tool(name: str, service: str) -> Tool:
    """A service's tool for `Connection.deletion_of`. Only the owner uses it, and sending it must be safe to repeat."""
    description = f"delete one of its texts from {service}, at the owner's request"
    return Tool(
        name, description, Effect.PUBLISH, limit=DELETION_LIMIT, once="deletes", approval=Approval.MANUAL, private=True
    )


PASS = Tool("pass", "do nothing", Effect.LOCAL, private=True)
OPT_OUT = Tool("opt_out", "if they ask you never to write to them", Effect.LOCAL, private=True)
"""A pass that lasts. It has no target: it concerns the subject's author, and nobody else."""
