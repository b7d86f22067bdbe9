"""A server's rules: its own limits, the strictest count of length, and what it takes for a mention."""

import re
from collections.abc import Callable
from functools import partial

from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.observation import Record
from greenroom.core.pictures import PictureRules
from greenroom.core.tool import Limit
from greenroom.social.rules import Rules
from greenroom.social.tools import Tools

HANDLE = r"\w(?:[\w.-]{0,100}\w)?(?:@[\w.:-]{0,260}\w)?"
_LINK = re.compile(r"https?://[!-~]*[\w/]|https?://", re.IGNORECASE | re.ASCII)
_HIDDEN_MENTION = re.compile(r"[\w!#$%&*@＠]@\w")
_LARGEST_PICTURE = 2_000_000


class Terms(Record):
    """What a server says of itself, and its id for the account. The defaults are Mastodon's."""

    account_id: str = ""
    domain: str = ""
    max_characters: int = 500
    characters_reserved_per_url: int = 23
    max_media_attachments: int = 4
    image_size_limit: int = _LARGEST_PICTURE
    description_limit: int = 1500
    notifications_listed: int | None = None


def length(text: str, per_link: int) -> int:
    """The larger of two counts: some servers give every link one length, and others count each code point."""
    return max(len(text), len(_LINK.sub("x" * per_link, text)))


def _hidden_mention(text: str) -> str | None:
    """Some servers find a mention even in the middle of a word, and send the post to whoever has that name."""
    found = _HIDDEN_MENTION.search(re.sub(rf"\A@{HANDLE}", "", _LINK.sub(" ", text)))
    return "it has an @ before a word, which would mention whoever has that name" if found else None


def rules_for(terms: Terms, warning: str = "", post_url: Callable[[str], str] = str) -> Rules:
    """`warning` goes on every post, and counts towards its length."""
    size = min(terms.image_size_limit, _LARGEST_PICTURE)
    return Rules(
        name="mastodon",
        title="Mastodon",
        post_url=post_url,
        max_length=terms.max_characters - len(warning),
        measure=partial(length, per_link=terms.characters_reserved_per_url),
        handle=HANDLE,
        domains_are_handles=True,
        post_id=r"[\w-]{1,100}",
        objection=_hidden_mention,
        limits={
            "post": Limit(2.0, ((3 * HOUR, 300),)),
            "delete": Limit(2.0, ((30 * MINUTE, 30),)),
        },
        pictures=PictureRules(terms.max_media_attachments, size, terms.description_limit),
        shop={"post": "create_post", "reply": "comment_post"},
        mentions_listed=terms.notifications_listed,
        has_private_posts=True,
        names_addressee=True,
    )


TOOLS = Tools(rules_for(Terms()))
