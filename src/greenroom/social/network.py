"""What a network gives the kit: five calls, and any of the optional protocols. Each call raises `ServiceError`s."""

from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from greenroom.core.integration import Reception, Standing
from greenroom.core.observation import Cursor, Observation, Record
from greenroom.core.pictures import LinkedPicture, PictureFile
from greenroom.core.saved import Refs
from greenroom.core.tool import Role
from greenroom.social.rules import Rules


@dataclass(frozen=True)
class Person:
    id: str
    """What the network knows them by for good."""
    handle: str = ""


class Target(Refs):
    """The post that a subject or a draft is about."""

    post_id: str = ""
    author_id: str = ""
    parent_id: str | None = None
    root_id: str | None = None
    position: int | None = None
    is_private: bool | None = None
    warning: str | None = None
    """The content warning that an answer carries. It is set only for `publish`."""


@dataclass(frozen=True, kw_only=True)
class Post:
    id: str
    author: Person
    text: str
    root_id: str
    """The first post of its thread, which may be itself. If a listing does not say, its parent: `ancestors` tells."""
    position: int
    """Higher for a later post."""
    parent_id: str | None = None
    quoted_id: str | None = None
    addressee_id: str = ""
    """Whom it answers."""
    is_repost: bool = False
    is_private: bool = False
    """Not for everybody. Its answer is for its author alone, and so is whatever is learnt from it."""
    warning: str = ""
    """Its content warning, which an answer repeats."""
    off_limits: str = ""
    """Why it must be neither answered nor shown to the model. An opt-out in it still counts."""
    pictures: tuple[LinkedPicture, ...] = ()
    created_at: float | None = None
    reception: Reception = field(default_factory=Reception)


@dataclass(frozen=True)
class MentionPage:
    posts: Sequence[Post]
    cursor: Cursor
    """Where the next read begins."""
    has_more: bool = False
    overflow_id: str | None = None
    """The newest mention, if there were more before it than the network lists."""


@dataclass(frozen=True)
class Found:
    posts: Sequence[Post]
    gone: Collection[str]
    """The ids that the network says are deleted or hidden. One that it is silent about is in neither."""


class Heard(Record):
    """How far an account's mentions have been searched for opt-outs."""

    cursor: Cursor = {}
    has_backlog: bool = False


class Reads(Protocol):
    @property
    def rules(self) -> Rules: ...

    async def me(self) -> Standing: ...

    async def mentions(self, cursor: Cursor) -> MentionPage:
        """One page of the posts that address the account. With an empty cursor, it looks back `first_look_hours`."""

    async def ancestors(self, post: Target) -> Sequence[Post] | None:
        """The posts above one that are worth reading before answering it. None if it has been deleted."""

    async def find_sent(self, key: str, text: str, since: float) -> Sequence[Post]:
        """The account's posts among which a lost one would be. All since that time will do: the kit compares."""


class Publishes(Reads, Protocol):
    async def publish(self, text: str, reply_to: Target | None, pictures: Sequence[PictureFile], key: str) -> str:
        """Makes one post, and returns its id. `key` is the same on every try of it.

        The pictures are within `rules.pictures`. An upload posts nothing, so wrap it in `before_sending`.
        """


class Staged(Record):
    """A post as it will be sent."""

    body: Mapping[str, Any]
    version: str = ""
    """Of the account's posts just before: whatever changes when one is made or deleted."""


@runtime_checkable
class WritesOnce(Reads, Protocol):
    """In place of `publish`, where the client names its posts: a repeat is harmless, and `find_sent` is conclusive."""

    async def stage(
        self, text: str, reply_to: Target | None, pictures: Sequence[PictureFile], key: str, earlier: Staged | None
    ) -> Staged:
        """Checks, uploads and composes, and posts nothing. `earlier` is what a lost try sent."""

    async def commit(self, staged: Staged) -> str:
        """Makes the post unless it is there, and returns its id."""

    async def version(self) -> str:
        """Empty where the server has none."""


Network = Publishes | WritesOnce
"""One character's client for a network."""


@runtime_checkable
class MarksBots(Protocol):
    """A network whose profiles can say that they are automated."""

    async def is_marked_as_bot(self) -> bool: ...

    async def mark_as_bot(self) -> None:
        """Keeps the rest of the profile. Safe to repeat."""


@runtime_checkable
class LooksUp(Protocol):
    """Gives deletion checks, the measuring of posts, and replies that the owner asks for."""

    async def look_up(self, ids: Collection[str], *, with_authors: bool = False) -> Found: ...


@runtime_checkable
class ListsAnswers(Protocol):
    """For a network whose `find_sent` can miss an answer, as it may a private one."""

    async def answers_to(self, post: Target) -> Sequence[Post]:
        """The account's own answers to a post."""


@runtime_checkable
class Varies(Protocol):
    """A network whose servers each have their own limits, which `me` returns as its standing's `terms`."""

    def adopt(self, terms: Mapping[str, Any]) -> None:
        """Changes its `rules` to fit."""


@runtime_checkable
class Feeds(Protocol):
    async def feed(self) -> Sequence[Post]:
        """Posts that the character may answer unasked."""


@runtime_checkable
class Quotes(Protocol):
    async def quote(self, text: str, post: Target, key: str) -> str: ...


@runtime_checkable
class Likes(Protocol):
    async def like(self, post: Target) -> None: ...


@runtime_checkable
class Follows(Protocol):
    async def follow(self, person: Person) -> None: ...


@runtime_checkable
class Deletes(Protocol):
    async def delete(self, post_id: str) -> None:
        """Deletes one of the account's posts. Safe to repeat: a post that is gone already counts as deleted."""


@runtime_checkable
class Metered(Protocol):
    """A network that bills its calls. Any of them may raise `OverBudget`."""

    async def afford(self, role: Role) -> None:
        """Raises unless such a text could be paid for, before the model is asked to write it."""

    async def set_aside(self, mentions: Sequence[Observation]) -> None:
        """Keeps back what they will cost to answer."""

    async def release(self, mention: Observation) -> None: ...

    def unheard(self, heard: Heard, post: Target) -> AsyncIterator[MentionPage]:
        """The cheapest pages that would hold an opt-out by a post's author. A page's cursor may be empty."""
