"""What the sandbox holds, and how X would show it."""

import html
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from greenroom.core.clock import iso
from greenroom.networks.x.settings import POST_LENGTH
from greenroom.networks.x.text import replace_links

Json = dict[str, Any]
PROBLEMS = "https://api.x.com/2/problems"


class ApiError(Exception):
    def __init__(self, status: int, detail: str, kind: str = "", reset: float | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.body = {"status": status, "detail": detail, "type": f"{PROBLEMS}/{kind}" if kind else "about:blank"}
        self.reset = reset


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
    posts: list["Post"] = field(default_factory=list, repr=False)
    mentions: list["Post"] = field(default_factory=list, repr=False)
    opted_out: set["User"] = field(default_factory=set, repr=False)
    """Those who have told this account to stop."""
    windows: dict[str, Window] = field(default_factory=dict)

    def as_json(self) -> Json:
        return {"id": self.id, "name": self.handle, "username": self.handle}


@dataclass(eq=False)
class Post:
    id: str
    author: User
    text: str
    created_at: float
    parent: "Post | None" = field(default=None, repr=False)
    quoted: "Post | None" = field(default=None, repr=False)
    mentioned: list[User] = field(default_factory=list, repr=False)
    """Those named in the text, and those whom X carries along from the post above."""
    answers: list["Post"] = field(default_factory=list, repr=False)
    likers: set[User] = field(default_factory=set, repr=False)
    deleted: bool = False

    @property
    def root(self) -> "Post":
        post = self
        while post.parent:
            post = post.parent
        return post

    def as_json(self, fields: Collection[str] = ()) -> Json:
        """Only the id and text come unasked."""
        carried = [f"@{user.handle} " for user in self.mentioned if f"@{user.handle}".lower() not in self.text.lower()]
        text = "".join(carried) + replace_links(self.text, f"https://t.co/{self.id[-10:]}")
        is_long = len(self.text) > POST_LENGTH
        related = (("replied_to", self.parent), ("quoted", self.quoted))
        references = [{"type": kind, "id": post.id} for kind, post in related if post]
        optional = {
            "author_id": self.author.id,
            "conversation_id": self.root.id,
            "created_at": iso(self.created_at),
            "in_reply_to_user_id": self.parent and self.parent.author.id,
            "public_metrics": {"like_count": len(self.likers), "reply_count": len(self.answers)},
            "referenced_tweets": references,
            "referenced_posts": references,
            **dict.fromkeys(("note_tweet", "note_post"), is_long and {"text": html.escape(text, quote=False)}),
        }
        asked = {name: value for name, value in optional.items() if name in fields and value}
        return {"id": self.id, "text": html.escape(text[:POST_LENGTH] if is_long else text, quote=False), **asked}
