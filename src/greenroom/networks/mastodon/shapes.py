"""The parts of Mastodon's replies that are read."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from pydantic import AliasPath, AwareDatetime, Field, RootModel

from greenroom.core.forgiving import Items
from greenroom.core.html_walk import visible_text
from greenroom.core.integration import Reception
from greenroom.core.pictures import LinkedPicture
from greenroom.core.text import one_line
from greenroom.networks.mastodon.rules import Terms
from greenroom.social.network import Person, Post
from greenroom.social.reading import Count, Lenient, Text

Id = Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=100)]  # opaque, but fit for a path
NO_BOTS = "its author's profile says #nobot"
_FILTERED = "the server's moderators, or the account's notification policy, hide it"


class Named(Lenient):
    id: Id
    acct: str = Field(pattern=r"^\w[\w.-]*(?:@[\w.:-]+)?$", max_length=300)

    def person(self, domain: str) -> Person:
        """Known by their full address, which is the same from every server. The handle is the shortest that works."""
        name, _, home = self.acct.partition("@")
        is_local = home.casefold() in ("", domain)
        return Person(f"{name}@{home or domain}".casefold(), name if is_local else self.acct)


class Account(Named):
    url: str = ""
    bot: bool = False
    limited: bool = False
    note: Text = ""
    fields: Items[dict[str, object]] = []

    @property
    def wants_no_bots(self) -> bool:
        profile = "<p>".join([self.note, *("<p>".join(map(str, each.values()))[:5000] for each in self.fields[:20])])
        return bool(re.search(r"[#＃]no_?bots?\b", visible_text(profile), re.IGNORECASE))


class Attachment(Lenient):
    type: str = ""
    url: str = ""
    preview_url: str = ""
    description: Text = ""


class Created(Lenient):
    id: Id
    url: str = ""


class Status(Created):
    account: Account
    created_at: AwareDatetime | None = None
    content: Text = ""
    text: Text = ""
    """As it was typed, where the server tells."""
    spoiler_text: Text = ""
    visibility: str = ""
    local_only: bool = False
    language: str | None = Field(default=None, pattern=r"^[a-z]{2,3}$")
    in_reply_to_id: Id | None = None
    in_reply_to_account_id: str = ""
    mentions: Items[Named] = []
    media_attachments: Items[Attachment] = []
    favourites_count: Count = 0
    replies_count: Count = 0

    @property
    def is_private(self) -> bool:
        return self.local_only or self.visibility not in ("public", "unlisted")

    def post(self, terms: Terms, position: int = 0) -> Post:
        known = {each.id: each.person(terms.domain).id for each in (*self.mentions, self.account)}
        is_own, images = self.account.id == terms.account_id, (e for e in self.media_attachments if e.type == "image")
        return Post(
            id=self.id,
            author=self.account.person(terms.domain),
            text=(is_own and self.text) or visible_text(self.content),
            root_id=self.in_reply_to_id or self.id,
            position=position,
            parent_id=self.in_reply_to_id,
            addressee_id=known.get(self.in_reply_to_account_id, ""),
            is_private=self.is_private,
            warning=one_line(self.spoiler_text, 500),
            off_limits=NO_BOTS if not is_own and self.account.wants_no_bots else "",
            pictures=tuple(LinkedPicture(each.preview_url or each.url, each.description) for each in images),
            created_at=self.created_at.timestamp() if self.created_at else None,
            reception=Reception(votes=self.favourites_count, replies=self.replies_count),
        )


class Notification(Lenient):
    id: Id
    created_at: datetime
    type: str = ""
    filtered: bool = False
    status: Status | None = None

    def post(self, terms: Terms) -> Post:
        """Anything but a mention is a post without an author, which only marks how far the list has been read."""
        status, at = self.status, self.created_at.timestamp()
        if not status or self.type != "mention":
            return Post(id=f"#{self.id}", author=Person(""), text="", root_id="", position=0, created_at=at)
        # Within one instant, by id: longer ones are later, and those of one length sort as text.
        written = int((status.created_at or self.created_at).timestamp() * 1000)
        post = replace(status.post(terms, (written << 256) + int.from_bytes(self.id.encode()[:32])), created_at=at)
        # A new account's policy filters strangers' private mentions, which is nobody's choice.
        is_hidden = self.filtered and (status.account.limited or not status.is_private)
        return replace(post, off_limits=_FILTERED) if is_hidden else post


class Thread(Lenient):
    ancestors: Items[Status] = []
    descendants: Items[Status] = []


Notifications = RootModel[Items[Notification]]
Statuses = RootModel[Items[Status]]


class Figures(Lenient):
    max_characters: int | None = Field(default=None, gt=100)
    characters_reserved_per_url: int | None = Field(default=None, ge=0, le=100)
    max_media_attachments: int | None = Field(default=None, ge=0)
    image_size_limit: int | None = Field(default=None, gt=0)
    description_limit: int | None = Field(default=None, gt=0)


class Rule(Lenient):
    text: Text
    hint: Text = ""


class Instance(Lenient):
    """Either version of `instance`."""

    account_domain: str = ""
    domain: str = ""
    uri: str = ""
    version: str = ""
    max_toot_chars: int = Field(default=500, gt=100)
    statuses: Figures = Field(default=Figures(), validation_alias=AliasPath("configuration", "statuses"))
    media: Figures = Field(default=Figures(), validation_alias=AliasPath("configuration", "media_attachments"))
    rules: Items[Rule] = []

    def terms(self, account_id: str, base_url: str) -> Terms:
        figures = self.statuses.model_dump(exclude_none=True) | self.media.model_dump(exclude_none=True)
        figures["notifications_listed"] = 64 if "snac/" in self.version else None  # however they are paged
        domain = (self.account_domain or self.domain or self.uri or base_url).rpartition("://")[2].partition("/")[0]
        return Terms(account_id=account_id, domain=domain.casefold(), max_characters=self.max_toot_chars).but(**figures)
