"""X's replies. It is renaming `tweet` to `post`, so both spellings are read."""

import html
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, AliasPath, AwareDatetime, Field, model_validator

from greenroom.social.reading import Count, Items, Lenient, Shape, Text

Id = Annotated[str, Field(pattern=r"^[0-9]{1,25}$")]


def post_url(post_id: str) -> str:
    return f"https://x.com/i/status/{post_id}"


class User(Shape):
    id: Id
    username: str = Field(pattern=r"^\w{1,50}$")


class Reference(Shape):
    type: str
    id: Id


class Metrics(Lenient):
    like_count: Count = 0
    reply_count: Count = 0


class Post(Lenient):
    id: Id
    opening: Annotated[Text, AfterValidator(html.unescape)] = Field(default="", validation_alias="text")
    whole: Annotated[Text, AfterValidator(html.unescape)] = Field(
        default="", validation_alias=AliasChoices(AliasPath("note_tweet", "text"), AliasPath("note_post", "text"))
    )
    author_id: Id = ""
    conversation_id: Id = ""
    in_reply_to_user_id: Id = ""
    created_at: AwareDatetime | None = None
    references: Items[Reference] = Field(
        default=[], validation_alias=AliasChoices("referenced_tweets", "referenced_posts")
    )
    public_metrics: Metrics = Metrics()

    @property
    def text(self) -> str:
        """X cuts `text` at 280 characters, and gives a longer one apart."""
        return self.whole or self.opening

    def refers_to(self, kind: str) -> str | None:
        return next((reference.id for reference in self.references if reference.type == kind), None)

    @property
    def parent_id(self) -> str | None:
        return self.refers_to("replied_to")


class Includes(Lenient):
    users: Items[User] = []
    posts: Items[Post] = Field(default=[], validation_alias=AliasChoices("tweets", "posts"))


class Meta(Lenient):
    next_token: str | None = None
    newest_id: Id | None = None


class Problem(Lenient):
    resource_id: str = ""
    value: str = ""
    type: str = ""


class Page(Shape):
    """An empty page has no `data`, and a good one may still have `errors`."""

    data: Items[Post] = []
    size: int = 0
    """How many posts X sent, readable or not."""
    includes: Includes = Includes()
    meta: Meta = Meta()
    errors: Items[Problem] = []

    @model_validator(mode="before")
    @classmethod
    def _sized(cls, value: Any) -> Any:
        if not isinstance(value, dict) or not value.keys() & {"data", "meta", "errors"}:
            raise ValueError("it is not a page")
        return {**value, "size": len(value["data"]) if isinstance(value.get("data"), list) else 0}

    @property
    def newest_id(self) -> str | None:
        return max(filter(None, (self.meta.newest_id, *(post.id for post in self.data))), key=int, default=None)

    @property
    def gone(self) -> set[str]:
        """The ids that X says are deleted, or hidden by a suspension or a protected account."""
        endings = ("resource-not-found", "not-authorized-for-resource")
        return {error.resource_id or error.value for error in self.errors if error.type.endswith(endings)}


class Me(Shape):
    data: User


class Created(Shape):
    data: Post


class Liking(Shape):
    liked: bool


class Liked(Shape):
    data: Liking
