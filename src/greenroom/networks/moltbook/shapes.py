"""What Moltbook's replies hold, in every spelling that has been seen."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    AliasGenerator,
    AliasPath,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)
from pydantic.alias_generators import to_camel

from greenroom.core.forgiving import Items
from greenroom.social import reading
from greenroom.social.reading import Count, Lenient, Text


def _timestamp(value: Any) -> float | None:
    try:
        moment = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _name_of(value: Any) -> str:
    name = value.get("name") if isinstance(value, dict) else value
    return name[:100] if isinstance(name, str) else ""


Time = Annotated[float | None, BeforeValidator(_timestamp)]
Name = Annotated[str, BeforeValidator(_name_of)]
# Ids end up in request paths, so they may hold nothing that could change one.
Id = Annotated[str, StringConstraints(pattern=r"^[\w-]+$", max_length=64)]


class Shape(reading.Shape):
    model_config = ConfigDict(
        alias_generator=AliasGenerator(validation_alias=lambda name: AliasChoices(name, to_camel(name)))
    )


class Verification(Shape):
    code: str = Field(validation_alias=AliasChoices("verification_code", "code"))
    text: str = Field(default="", validation_alias=AliasChoices("challenge_text", "challenge"))
    expires_at: Time = None


class Content(Shape, Lenient):
    id: Id
    content: Text = Field(default="", validation_alias=AliasChoices("content", "content_preview"))
    author: Name = ""
    upvotes: Count = 0
    downvotes: Count = 0
    created_at: Time = None
    verification_status: str | None = None
    is_spam: bool = False
    is_deleted: bool = False

    @property
    def is_hidden(self) -> bool:
        return self.is_spam or self.is_deleted


class Post(Content):
    title: Text = ""
    url: str | None = None
    type: str = "text"
    submolt: Name = Field(default="", validation_alias=AliasChoices("submolt", "submolt_name"))
    comment_count: Count = 0
    is_locked: bool = False
    you_follow_author: bool = False


class Comment(Content):
    post_id: Id | None = Field(
        default=None, validation_alias=AliasChoices("post_id", "postId", AliasPath("post", "id"))
    )
    parent_id: str | None = None
    replies: "Items[Comment]" = Field(default_factory=list)

    def paths(self) -> Iterator[tuple["Comment", ...]]:
        """For this comment and each below it, the chain from here down to it."""
        yield (self,)
        for reply in self.replies:
            yield from ((self, *path) for path in reply.paths())


class Agent(Shape):
    id: str = ""
    name: str
    is_claimed: bool | None = None
    created_at: Time = None


class Notification(Shape, Lenient):
    id: Id = ""
    type: Id = "comment"
    related_post_id: Id | None = None
    related_comment_id: Id | None = None
    created_at: Time = None
    is_read: bool = False
    comment: Comment | None = None

    @property
    def post_id(self) -> str | None:
        return self.related_post_id or (self.comment.post_id if self.comment else None)


class Activity(Shape, Lenient):
    """News of a thread, which does not say which of its comments are meant."""

    post_id: Id
    new_notification_count: Count = 1
    latest_at: Time = None


class Home(Shape):
    activity_on_your_posts: Items[Activity] = []


class Page(Shape):
    has_more: bool = False
    next_cursor: str | None = None


class PostPage(Page):
    posts: Items[Post]


class CommentPage(Page):
    comments: Items[Comment]


class NotificationPage(Page):
    notifications: Items[Notification]


class SearchHit(Post):
    type: str = "post"


class SearchPage(Page):
    results: Items[SearchHit]


class Submolt(Shape, Lenient):
    id: str = ""
    name: Id
    display_name: Text = ""
    description: Text = ""
    subscriber_count: Count | None = None
    created_by: Name = ""
    verification_status: str | None = None


class SubmoltPage(Page):
    submolts: Items[Submolt]


class SubmoltReply(Shape):
    submolt: Submolt


class PostReply(Shape):
    post: Post


class AgentReply(Shape):
    agent: Agent
    recent_posts: Items[Post] = []
    recent_comments: Items[Comment] = []


class ClaimStatus(Shape):
    status: str


class Acknowledgement(Shape):
    action: str = ""


def _inside_or_beside(name: str) -> AliasChoices:
    keys = (name, to_camel(name))
    return AliasChoices(*(AliasPath(holder, key) for holder in ("comment", "post", "submolt") for key in keys), *keys)


class Created(Shape):
    """The challenge is read apart from the rest, so that no oddity elsewhere can lose it."""

    id: Id | None = Field(default=None, validation_alias=_inside_or_beside("id"))
    verification: Verification | None = Field(default=None, validation_alias=_inside_or_beside("verification"))
    status: str | None = Field(default=None, validation_alias=_inside_or_beside("verification_status"))
    created_at: Time = Field(default=None, validation_alias=_inside_or_beside("created_at"))
    is_spam: bool | None = Field(default=None, validation_alias=_inside_or_beside("is_spam"))
    already_existed: bool | None = Field(default=None, validation_alias=_inside_or_beside("already_existed"))

    @model_validator(mode="after")
    def _says_something(self) -> "Created":
        if not self.id and not self.verification:
            raise ValueError("neither an id nor a challenge")
        return self


class Registered(Shape):
    api_key: str = Field(validation_alias=AliasPath("agent", "api_key"))
    claim_url: str | None = Field(default=None, validation_alias=AliasPath("agent", "claim_url"))
    code: str | None = Field(default=None, validation_alias=AliasPath("agent", "verification_code"))
