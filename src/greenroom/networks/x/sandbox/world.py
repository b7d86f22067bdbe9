"""What X refuses, and how it counts and shows a post. It shares no code with the client, so each checks the other."""

import html
import math
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from random import Random

from greenroom.core.clock import HOUR, Clock, iso
from greenroom.social.sandbox.server import HttpError, Json
from greenroom.social.sandbox.world import Post, User, Window, World

PROBLEMS = "https://api.x.com/2/problems"
DUPLICATE = "You are not allowed to create a Tweet with duplicate content."
_LONGEST, _POSTS_IN_THREE_HOURS = 280, 300
_LINK = re.compile(r"https?://[!-~]*[\w/]|(?<![\w@.-])[a-z0-9-]{1,63}\.(?:com|org|net|io|fun)\b(?![./-]\w)", re.ASCII)
_PART_OF_AN_EMOJI = re.compile("\u200d[\u2300-\U0001faff]|[\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")
# The last two are half of a keycap and half of a flag.
_WEIGH_ONE = ((0, 4351), (8192, 8205), (8208, 8223), (8242, 8247), (0x20E3, 0x20E3), (0x1F1E6, 0x1F1FF))


def pace(window: Window) -> dict[str, str]:
    return {"x-rate-limit-remaining": str(window.left), "x-rate-limit-reset": str(math.ceil(window.reset))}


def problem(status: int, detail: str, kind: str = "", reset: float | None = None) -> HttpError:
    body = {"status": status, "detail": detail, "type": f"{PROBLEMS}/{kind}" if kind else "about:blank"}
    return HttpError(status, body, pace(Window(reset)) if reset else None)


def length(text: str) -> int:
    counted = _PART_OF_AN_EMOJI.sub("", _LINK.sub("x" * 23, unicodedata.normalize("NFC", text)))
    return sum(1 if any(low <= ord(each) <= high for low, high in _WEIGH_ONE) else 2 for each in counted)


def show_user(user: User) -> Json:
    return {"id": user.id, "name": user.handle, "username": user.handle}


def show_post(post: Post, fields: Collection[str] = ()) -> Json:
    """Only the id and text come unasked."""
    carried = [f"{user} " for user in post.mentioned if str(user).lower() not in post.text.lower()]
    text = "".join(carried) + _LINK.sub(f"https://t.co/{post.id[-10:]}", post.text)
    is_long = len(post.text) > _LONGEST
    related = (("replied_to", post.parent), ("quoted", post.quoted))
    references = [{"type": kind, "id": other.id} for kind, other in related if other]
    optional = {
        "author_id": post.author.id,
        "conversation_id": post.root.id,
        "created_at": iso(post.created_at),
        "in_reply_to_user_id": post.parent and post.parent.author.id,
        "public_metrics": {"like_count": len(post.likers), "reply_count": len(post.answers)},
        **dict.fromkeys(("referenced_tweets", "referenced_posts"), references),
        **dict.fromkeys(("note_tweet", "note_post"), is_long and {"text": html.escape(text, quote=False)}),
    }
    asked = {name: value for name, value in optional.items() if name in fields and value}
    return {"id": post.id, "text": html.escape(text[:_LONGEST] if is_long else text, quote=False), **asked}


@dataclass
class Upload:
    data: bytes
    alt: str = ""


class XWorld(World):
    def __init__(self, clock: Clock, random: Random) -> None:
        super().__init__(clock, random)
        self.uploads: dict[str, Upload] = {}
        self.attached: dict[str, list[Upload]] = {}
        """By post id."""

    def upload(self, media_id: str) -> Upload:
        if media_id not in self.uploads:
            raise problem(400, "Your media IDs are invalid.", "invalid-request")
        return self.uploads[media_id]

    def refuse(self, user: User, what: str, error: HttpError) -> HttpError:
        self.breach(user, what)
        return error

    def target(self, post_id: str) -> Post:
        if not (post := self.visible(post_id)):
            raise problem(403, "You attempted to reply to a Tweet that is deleted or not visible to you.")
        return post

    def publish(
        self, user: User, text: str, parent: Post | None = None, quoted: Post | None = None, key: str | None = None
    ) -> Post:
        if not text.strip() or length(text) > _LONGEST:
            raise self.refuse(user, "sent an empty or overlong post", problem(400, "Your Tweet text is too long."))
        if len(re.findall(r"\B\$[A-Za-z]", text)) > 1:
            raise self.refuse(user, "used several cashtags", problem(403, "Posts are limited to one cashtag."))
        # X puts the addressee before a reply, so the same words to another person are another text.
        addressed = (post for post in user.posts if (post.parent and post.parent.author) is (parent and parent.author))
        if any(post.text == text and not post.deleted for post in addressed):
            raise self.refuse(user, "sent a duplicate", problem(403, DUPLICATE))
        recent, now = user.posts[-_POSTS_IN_THREE_HOURS:], self.clock.now()
        if len(recent) == _POSTS_IN_THREE_HOURS and (reset := recent[0].created_at + 3 * HOUR) > now:
            raise self.refuse(user, "posted too often in three hours", problem(429, "Too Many Requests", reset=reset))
        if quoted and not user.may_quote:
            raise self.refuse(user, "quoted without access", problem(403, "Quoting is not available on your plan."))
        target = parent or quoted
        if target and user not in (target.author, *target.mentioned, target.quoted and target.quoted.author):
            error = problem(403, "Reply to this conversation is not allowed because you have not been mentioned.")
            raise self.refuse(user, "answered a post that did not mention it", error)
        return super().publish(user, text, parent, quoted, key)

    def like(self, user: User, post: Post) -> None:
        if not user.may_like:
            raise self.refuse(user, "liked without access", problem(403, "Likes are not available on your plan."))
        super().like(user, post)
