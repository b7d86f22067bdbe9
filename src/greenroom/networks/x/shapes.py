"""X's replies. It is renaming `tweet` to `post`, so both spellings are read."""

import html
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, AliasChoices, AliasPath, AwareDatetime, Field, model_validator

from greenroom.core.errors import Uncertain
from greenroom.core.forgiving import Items
from greenroom.core.integration import Reception
from greenroom.core.pictures import LinkedPicture
from greenroom.social import network
from greenroom.social.reading import Count, Lenient, Shape, Text

Id = Annotated[str, Field(pattern=r"^[0-9]{1,25}$")]


class User(Shape):
    id: Id
    username: str = Field(pattern=r"^\w+$", max_length=50)


class Reference(Shape):
    type: str
    id: Id


class Metrics(Lenient):
    like_count: Count = 0
    reply_count: Count = 0


class Media(Lenient):
    media_key: str
    url: str = Field(default="", validation_alias=AliasChoices("url", "preview_image_url"))
    alt_text: Text = ""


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
    media_keys: Items[str] = Field(default=[], validation_alias=AliasPath("attachments", "media_keys"))

    def translated(self, handle: str, media: Mapping[str, LinkedPicture]) -> network.Post:
        refers_to = {reference.type: reference.id for reference in self.references}
        return network.Post(
            id=self.id,
            author=network.Person(self.author_id, handle),
            text=self.whole or self.opening,  # X cuts `text` at 280 characters, and gives a longer one apart
            root_id=self.conversation_id or self.id,
            position=int(self.id),
            parent_id=refers_to.get("replied_to"),
            quoted_id=refers_to.get("quoted"),
            addressee_id=self.in_reply_to_user_id,
            is_repost="retweeted" in refers_to,
            pictures=tuple(media[key] for key in self.media_keys if key in media),
            created_at=self.created_at.timestamp() if self.created_at else None,
            reception=Reception(votes=self.public_metrics.like_count, replies=self.public_metrics.reply_count),
        )


class Includes(Lenient):
    users: Items[User] = []
    media: Items[Media] = []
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

    def sound(self) -> Self:
        """A listing's page of errors has no token either, so it would pass for the last one."""
        if self.errors and not self.size:
            raise Uncertain("X sent errors in place of the posts")
        return self

    @property
    def posts(self) -> list[network.Post]:
        handles = {user.id: user.username for user in self.includes.users}
        media = {each.media_key: LinkedPicture(each.url, each.alt_text) for each in self.includes.media}
        return [post.translated(handles.get(post.author_id, ""), media) for post in self.data]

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


class Uploaded(Shape):
    id: Id = Field(validation_alias=AliasPath("data", "id"))


class Deleted(Shape):
    deleted: bool = Field(validation_alias=AliasPath("data", "deleted"))


class Liked(Shape):
    liked: bool = Field(validation_alias=AliasPath("data", "liked"))
