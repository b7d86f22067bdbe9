"""X's replies. It is renaming `tweet` to `post`, so both spellings are read."""

import html
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, model_validator

Id = Annotated[str, Field(pattern=r"^[0-9]{1,25}$")]


def post_url(post_id: str) -> str:
    return f"https://x.com/i/status/{post_id}"


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: object) -> object:
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


class User(Shape):
    id: Id
    username: str


class Reference(Shape):
    type: str
    id: Id


class Metrics(Shape):
    like_count: int = 0
    reply_count: int = 0


class Post(Shape):
    id: Id
    text: Annotated[str, AfterValidator(html.unescape)] = ""
    author_id: str = ""
    conversation_id: str = ""
    in_reply_to_user_id: str = ""
    created_at: datetime | None = None
    references: tuple[Reference, ...] = Field(
        default=(), validation_alias=AliasChoices("referenced_tweets", "referenced_posts")
    )
    public_metrics: Metrics = Metrics()

    def refers_to(self, kind: str) -> str | None:
        return next((reference.id for reference in self.references if reference.type == kind), None)

    @property
    def parent_id(self) -> str | None:
        return self.refers_to("replied_to")


class Includes(Shape):
    users: tuple[User, ...] = ()


class Meta(Shape):
    next_token: str | None = None


class Problem(Shape):
    resource_id: str = ""
    value: object = ""
    type: str = ""


class Page(Shape):
    """An empty page has no `data`, and a good one may still have `errors`."""

    data: tuple[Post, ...] = ()
    includes: Includes = Includes()
    meta: Meta = Meta()
    errors: tuple[Problem, ...] = ()

    @property
    def gone(self) -> set[str]:
        """The ids that X says are deleted, or hidden by a suspension or a protected account."""
        endings = ("resource-not-found", "not-authorized-for-resource")
        return {error.resource_id or str(error.value) for error in self.errors if error.type.endswith(endings)}


class Me(Shape):
    data: User


class Created(Shape):
    data: Post


class Liking(Shape):
    liked: bool


class Liked(Shape):
    data: Liking
