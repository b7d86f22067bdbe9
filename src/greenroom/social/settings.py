"""The settings that every network on the kit has."""

from pydantic import Field

from greenroom.core.settings import Chance, Section, Words
from greenroom.core.text import words

USUAL_THREAD = 3
_ENGLISH = frozenset(
    "the and of to is it that this you your with what when which why how who not but are have has be would should "
    "can does from they there about if or my one".split()
)


class SocialSettings(Section):
    timeout_seconds: float = Field(default=30, gt=0)
    """How long a write may take, and so how long a lost one is waited out."""
    poll_seconds: float = Field(default=60, ge=1)
    """Time between looks at the mentions. Unless it is set, a quiet account looks a quarter as often."""
    reply_probability: Chance = 0.5
    """The chance of replying to a castmate. Mentions by anybody else are always answered."""
    quote_probability: Chance = 0.3
    """The chance that quoting a mention is offered beside replying to it. Needs `may_quote`."""
    like_probability: Chance = 0.7
    """The chance of liking a mention that is answered. Needs `may_like`."""
    max_thread_length: int = Field(default=USUAL_THREAD, ge=1, le=25)
    """The most posts in one thread."""
    thread_probability: Chance = 0.15
    """The chance that a scheduled post is asked for as a thread."""
    typical_post_length: int | None = Field(default=None, ge=20)
    """The length to aim for, in characters, up to one post. Without it the persona decides."""
    link_probability: Chance = 0.2
    """The chance that a post about a page ends with its link, if the character's `links` allow that address."""
    may_quote: bool = False
    """States that the network lets this account quote posts."""
    may_like: bool = False
    """States that the network lets this account like posts."""
    may_mention_castmates: bool = False
    """Lets the character open a conversation by mentioning another of the owner's characters."""
    max_replies_per_conversation: int = Field(default=3, ge=1)
    """The most answers to one account in one conversation, so that two bots cannot talk for ever."""
    max_replies_per_person: int = Field(default=10, ge=1)
    """The most answers to one account in 24 hours, whatever the conversation."""
    never_answer: Words = ()
    """Handles that are treated as having opted out."""
    first_look_hours: float = Field(default=1, ge=0)
    """On an account's first run, mentions older than this are left alone."""
    language: str | None = Field(default=None, pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$")
    """The code of the language that its posts are marked with, where the network has such a mark. Without it, a post
    that is plainly English is marked `en`, and any other is left unmarked."""
    posts_per_day: int = Field(default=500, ge=0)
    """The most posts and replies from the account in any 24 hours. The network's shorter limits apply as well."""
    recheck_hours: float = Field(default=20, gt=0, le=24)
    """Time between checks for stored posts that were deleted, where the network requires their erasure."""
    recheck_days: float = Field(default=3, ge=1)
    """How long a mention may wait for its answer, and another account's post is stored where it must be checked."""

    def language_of(self, text: str) -> str | None:
        said = words(text)
        english = sum(word in _ENGLISH for word in said)
        return self.language or ("en" if english >= 2 and english * 6 >= len(said) else None)
