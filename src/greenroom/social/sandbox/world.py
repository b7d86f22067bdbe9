"""A sandbox's state. What a service forbids without refusing it is allowed here too, and noted as a breach."""

import heapq
import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Generic, TypeVar

from greenroom.core.clock import Clock, iso

ItemT = TypeVar("ItemT")
_MENTION = re.compile(r"(?<![\w/])[@＠](\w+)", re.ASCII)
# Ids soon gain a digit, which trips a client that compares them as text.
_FIRST_ID = 10**18 - 20


class Timeline(Generic[ItemT]):
    """What every world has: events that are to come, and the breaches so far."""

    def __init__(self, clock: Clock, random: Random) -> None:
        self.clock, self.random = clock, random
        self.breaches: list[str] = []
        self.on_published: Callable[[ItemT], None] = lambda item: None
        self._events: list[tuple[float, int, Callable[[float], object]]] = []
        self._order = itertools.count()

    def at(self, when: float, event: Callable[[float], object]) -> None:
        heapq.heappush(self._events, (when, next(self._order), event))

    def catch_up(self) -> None:
        while self._events and self._events[0][0] <= self.clock.now():
            when, _, event = heapq.heappop(self._events)
            event(when)

    def fall_silent(self) -> None:
        """Stops the residents for good."""
        self._events.clear()
        self.on_published = lambda item: None

    def breach(self, who: object, what: str) -> None:
        self.breaches.append(f"{iso(self.clock.now())} {who}: {what}")


@dataclass
class Window:
    """One user's use of one endpoint."""

    reset: float = 0.0
    left: int = 0


@dataclass(eq=False)
class User:
    id: str
    handle: str
    token: str | None = None
    """Only the owner's accounts have one."""
    token_secret: str = ""
    may_quote: bool = False
    may_like: bool = False
    suspended: bool = False
    blocks_the_cast: bool = False
    posts: list["Post"] = field(default_factory=list, repr=False)
    mentions: list["Post"] = field(default_factory=list, repr=False)
    opted_out: set["User"] = field(default_factory=set, repr=False)
    """Those who have told this account to stop."""
    windows: dict[str, Window] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"@{self.handle}"


@dataclass(eq=False)
class Post:
    id: str
    author: User
    text: str
    created_at: float
    parent: "Post | None" = field(default=None, repr=False)
    quoted: "Post | None" = field(default=None, repr=False)
    mentioned: list[User] = field(default_factory=list, repr=False)
    """Those named in the text, and those carried along from the post above."""
    answers: list["Post"] = field(default_factory=list, repr=False)
    likers: set[User] = field(default_factory=set, repr=False)
    deleted: bool = False
    gated: bool = False
    """Its author lets nobody reply in its thread."""

    @property
    def root(self) -> "Post":
        post = self
        while post.parent:
            post = post.parent
        return post


class World(Timeline[Post]):
    """A network of short posts that mention and answer each other."""

    def __init__(self, clock: Clock, random: Random) -> None:
        super().__init__(clock, random)
        self.users: dict[str, User] = {}
        """By handle, in lower case."""
        self.tokens: dict[str, User] = {}
        self.posts: dict[str, Post] = {}
        self._ids = itertools.count(_FIRST_ID)

    def secret(self) -> str:
        return self.random.randbytes(16).hex()

    def user(self, handle: str) -> User:
        return self.users.setdefault(handle.lower(), User(str(1000 + len(self.users)), handle))

    def register(self, name: str) -> User:
        handle = re.sub(r"[^A-Za-z0-9]", "_", name)[:15]
        user = self.user(handle if handle.lower() not in self.users else f"{handle[:11]}{len(self.users)}")
        user.token, user.token_secret = f"{user.id}-{self.secret()}", self.secret()
        self.tokens[user.token] = user
        return user

    def spend(self, user: User, endpoint: str, limit: int, seconds: float) -> bool:
        """Counts a request against the user's window, unless that is used up."""
        now, window = self.clock.now(), user.windows.setdefault(endpoint, Window())
        if now >= window.reset:
            window.reset, window.left = now + seconds, limit
        if not window.left:
            self.breach(user, f"went over the rate limit of {endpoint}")
            return False
        window.left -= 1
        return True

    def visible(self, post_id: str) -> Post | None:
        post = self.posts.get(post_id)
        return post if post and not post.deleted else None

    def new_id(self, author: User, key: str | None) -> str:
        """`key` is the name that a client has chosen for its post."""
        return key or str(next(self._ids))

    def add(
        self, author: User, text: str, parent: Post | None = None, quoted: Post | None = None, key: str | None = None
    ) -> Post:
        """Publishes without any check, as the residents do."""
        named = [self.users[handle] for handle in _MENTION.findall(text.lower()) if handle in self.users]
        carried = [parent.author, *parent.mentioned] if parent else []
        mentioned = [user for user in dict.fromkeys((*carried, *named)) if user is not author]
        post = Post(self.new_id(author, key), author, text, self.clock.now(), parent, quoted, mentioned)
        self.posts[post.id] = post
        author.posts.append(post)
        for user in mentioned:
            user.mentions.append(post)
        if target := parent or quoted:
            target.answers.append(post)
        self.on_published(post)
        return post

    def opt_out(self, author: User, account: User, text: str = "STOP") -> Post:
        account.opted_out.add(author)
        return self.add(author, f"{account} {text}")

    def publish(
        self, user: User, text: str, parent: Post | None = None, quoted: Post | None = None, key: str | None = None
    ) -> Post:
        """Publishes for one of the owner's accounts, and notes any bad manners."""
        if (target := parent or quoted) and target.author is not user:
            if target.author in user.opted_out:
                self.breach(user, f"answered {target.author}, who had opted out")
            if any(answer.author is user for answer in target.answers):
                self.breach(user, f"answered post {target.id} twice")
        if quoted and quoted.author.token:
            self.breach(user, "boosted a castmate with a quote")
        invited = [*self.tokens.values(), *([parent.author] if parent else [])]
        for handle in set(_MENTION.findall(text.lower())) - {each.handle.lower() for each in invited}:
            self.breach(user, f"mentioned @{handle} uninvited")
        return self.add(user, text, parent, quoted, key)

    def like(self, user: User, post: Post) -> None:
        if post.author.token:
            self.breach(user, "boosted a castmate with a like")
        post.likers.add(user)
