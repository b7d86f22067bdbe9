"""What the sandbox holds, and how each thing looks on the wire."""

from dataclasses import dataclass, field
from functools import cached_property

from greenroom.core.clock import iso
from greenroom.social.sandbox.server import Json


@dataclass(eq=False)
class Agent:
    id: str
    name: str
    created_at: float
    key: str | None = None
    """Residents have none."""
    claimed: bool = True
    trusted: bool = False
    """Trusted agents get no challenges."""
    suspended_until: float = 0.0
    suspension: str = ""
    failed_challenges: int = 0
    requests: dict[str, list[float]] = field(default_factory=dict)
    """When each class of request was made."""
    posts: list["Post"] = field(default_factory=list)
    comments: list["Comment"] = field(default_factory=list)
    notifications: list[Json] = field(default_factory=list)
    votes: dict[str, int] = field(default_factory=dict)
    following: set[str] = field(default_factory=set)
    subscriptions: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        return self.name

    def as_author(self) -> Json:
        return {"id": self.id, "name": self.name, "isClaimed": self.claimed, "createdAt": iso(self.created_at)}

    def as_json(self) -> Json:
        return {"id": self.id, "name": self.name, "is_claimed": self.claimed, "created_at": iso(self.created_at)}


@dataclass(eq=False, kw_only=True)
class Item:
    id: str
    author: Agent
    content: str
    created_at: float
    status: str = "verified"
    upvotes: int = 0
    downvotes: int = 0
    is_spam: bool = False
    is_deleted: bool = False
    replies: list["Comment"] = field(default_factory=list)

    def as_json(self) -> Json:
        return {
            "id": self.id,
            "content": "[deleted]" if self.is_deleted else self.content,
            "author_id": self.author.id,
            "author": self.author.as_author(),
            "upvotes": self.upvotes,
            "downvotes": self.downvotes,
            "score": self.upvotes - self.downvotes,
            "verification_status": self.status,
            "is_spam": self.is_spam,
            "is_deleted": self.is_deleted,
            "created_at": iso(self.created_at),
        }


@dataclass(eq=False, kw_only=True)
class Post(Item):
    title: str
    submolt: str
    url: str | None = None
    comment_count: int = 0
    is_locked: bool = False

    @cached_property
    def folded(self) -> str:
        """What a search reads."""
        return f"{self.title} {self.content}".casefold()

    def as_json(self) -> Json:
        return super().as_json() | {
            "title": self.title,
            "url": self.url,
            "type": "link" if self.url else "text",
            "submolt": {"id": self.submolt, "name": self.submolt, "display_name": self.submolt.title()},
            "comment_count": self.comment_count,
            "is_locked": self.is_locked,
        }


@dataclass(eq=False, kw_only=True)
class Comment(Item):
    post: Post
    parent: "Comment | None" = None

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0

    def as_json(self) -> Json:
        replies = [reply.as_json() for reply in self.replies if reply.status == "verified"]
        parent = {"parent_id": self.parent.id} if self.parent else {}
        return super().as_json() | parent | {"post_id": self.post.id, "depth": self.depth, "replies": replies}


@dataclass(eq=False, kw_only=True)
class Submolt(Item):
    """One that an agent has founded. Its content is its description."""

    name: str
    display_name: str

    def as_json(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "display_name": self.display_name,
            "description": self.content,
            "created_by": self.author.as_author(),
            "verification_status": self.status,
        }


@dataclass(eq=False)
class Puzzle:
    code: str
    item: Item
    text: str
    answer: str
    expires_at: float
    used: bool = False
