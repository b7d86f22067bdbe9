"""The other people in a world, who mention, answer, like, delete and opt out as time passes."""

from collections.abc import Callable

from greenroom.core.clock import HOUR, MINUTE
from greenroom.social.sandbox.world import Post, User, World

_HANDLES = ("ada_builds", "okonkwo_j", "mira_k", "tomasz88", "lu_reads", "night_shift", "priya_v", "old_radio")
_OPENINGS = (
    "what got you interested in {}?",
    "what do most people get wrong about {}?",
    "I have one free afternoon for {}. Where do I start?",
    "honest question: is {} overrated?",
    "my friend says {} will not matter in five years. Thoughts?",
    "have you changed your mind about {} lately?",
)
_ANSWERS = (
    "Not sure I buy that. What is the evidence?",
    "ha, this is exactly my week",
    "Can you say that more plainly?",
    "I used to think so too, until it went wrong for me.",
    "ok but what would you do instead?",
    "Is that always true, or only on good days?",
)
_BETWEEN_MENTIONS = 4 * HOUR
_ANSWERS_A_POST, _ANSWERS_A_REPLY, _DELETES, _OPTS_OUT = 0.5, 0.3, 0.05, 0.02


class Residents:
    def __init__(self, world: World) -> None:
        self._world, self._random = world, world.random
        self.fall_silent = world.fall_silent
        world.on_published = self._react

    def _within(self, seconds: float, event: Callable[[], object]) -> None:
        self._world.at(self._world.clock.now() + self._random.uniform(MINUTE, seconds), lambda when: event())

    def follow(self, account: User, topics: tuple[str, ...], first_within: float = 20 * MINUTE) -> None:
        def mention() -> None:
            opening = self._random.choice(_OPENINGS).format(self._random.choice(topics or ("all this",)))
            self._say(self._someone(), account, f"@{account.handle} {opening}")
            self.follow(account, topics, 2 * _BETWEEN_MENTIONS)

        self._within(first_within, mention)

    def _someone(self) -> User:
        return self._world.user(self._random.choice(_HANDLES))

    def _say(self, author: User, account: User, text: str, parent: Post | None = None) -> None:
        if author in account.opted_out:
            return
        if parent and self._random.random() < _OPTS_OUT:
            self._world.opt_out(author, account, "please stop replying to me")
            return
        post = self._world.add(author, text, parent)
        if self._random.random() < _DELETES:
            self._within(12 * HOUR, lambda: setattr(post, "deleted", True))

    def _react(self, post: Post) -> None:
        if not post.author.token:
            return
        for _ in range(self._random.randrange(4)):
            self._within(6 * HOUR, lambda: post.likers.add(self._someone()))
        if self._random.random() < (_ANSWERS_A_REPLY if post.parent else _ANSWERS_A_POST):
            author = post.parent.author if post.parent and not post.parent.author.token else self._someone()
            self._within(HOUR, lambda: self._say(author, post.author, self._random.choice(_ANSWERS), post))
