"""What a character has lately read, been asked and posted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

from greenroom.character.actor import Actor
from greenroom.core.action import QUEUED, SENT, Action, State
from greenroom.core.clock import DAY
from greenroom.core.keywords import terms
from greenroom.core.labels import PUBLIC
from greenroom.core.observation import Kind, Observation
from greenroom.core.saved import PostRefs, Refs
from greenroom.core.text import clip, one_line
from greenroom.core.tool import Role
from greenroom.features.memory.wording import asks
from greenroom.loop.feature import Engine, Seed
from greenroom.loop.inbox import Inbox
from greenroom.loop.sources import sources_of
from greenroom.loop.templates import exports_beside
from greenroom.models.likeness import Likeness
from greenroom.store.database import Tx
from greenroom.store.history import Sought, account_history

_FRESH_FOR = 2 * DAY
SEED_CHARACTERS = 900
_FEWEST_TERMS = 5
"""A shorter remark means nothing outside its thread."""
_SAME_MEANING = 0.6
_SAME_WORDS = 0.5
_SUMMARY_CHARACTERS = 600
_COUNTED = (*QUEUED, *SENT)


class SeedRefs(Refs):
    seed: str | None = None
    seed_kind: str | None = None


def _history(tx: Tx, actor: Actor, roles: Sequence[Role], since: float, limit: int) -> list[Action]:
    """The character's own, on all its networks, newest first."""
    found = [
        action
        for name, tool in actor.tools.items()
        if tool.role in roles
        for action in account_history(
            tx, Sought(actor.channel_for[name].account, (name,), (), None, None, since), limit
        )
        if action.character == actor.id and action.label.audience == PUBLIC
    ]
    return sorted(found, key=lambda action: -action.id)


def _seed(subject: Observation) -> Seed | None:
    text = clip("\n".join(filter(None, (subject.title, subject.text))), SEED_CHARACTERS)
    is_question = subject.kind is Kind.REPLY and asks(text)
    is_open = subject.label.audience == PUBLIC and not subject.has_warning
    if not is_open or len(terms(text)) < _FEWEST_TERMS or not (is_question or subject.title):
        return None
    kind, label = "question" if is_question else "thread", subject.label.drawn_from(*sources_of(subject))
    return Seed(kind, subject.key, exports_beside(__file__, "wording").headings[kind], text, label)


def seeds_from_reading(tx: Tx, engine: Engine, actor: Actor) -> list[Seed]:
    """What it found worth answering, and then the best that it has yet to answer."""
    answers = _history(tx, actor, (Role.COMMENT, Role.REPLY), engine.clock.now() - _FRESH_FOR, 20)
    finds = islice(Inbox(engine.journal, actor).waiting(tx, Kind.FIND), 3)
    subjects = [*(each.subject for each in answers if each.state is State.PUBLISHED), *(each.subject for each in finds)]
    return [*filter(None, map(_seed, subjects))]


@dataclass(frozen=True)
class PastPosts:
    attempts: Sequence[Action]
    """Newest first, with those that never went out: a seed that came to nothing is not tried again."""

    @classmethod
    def read(cls, tx: Tx, actor: Actor, since: float) -> Self:
        return cls(_history(tx, actor, (Role.POST,), since, 200))

    @cached_property
    def _posts(self) -> list[Action]:
        return [action for action in self.attempts if action.state in _COUNTED]

    @cached_property
    def topics(self) -> set[str | None]:
        return {PostRefs.of(post.subject).topic for post in self._posts}

    @cached_property
    def _texts(self) -> list[str]:
        """The posts, and what they grew from."""
        texts = (text for post in self._posts for text in (f"{post.title}\n{post.content}", post.subject.text))
        return [clip(text, SEED_CHARACTERS) for text in texts if text.strip()]

    @property
    def summary(self) -> str:
        return clip(" | ".join(one_line(post.title or post.content, 45) for post in self._posts), _SUMMARY_CHARACTERS)

    def in_turn(self, seeds: Sequence[Seed]) -> list[Seed]:
        """Those that are unused, the kind that has rested longest first."""
        used = [SeedRefs.of(action.subject) for action in self.attempts]
        keys, kinds = {each.seed for each in used}, [each.seed_kind for each in used]
        unused = (seed for seed in seeds if seed.key not in keys)
        return sorted(unused, key=lambda seed: -(kinds.index(seed.kind) if seed.kind in kinds else len(kinds)))

    async def covers(self, text: str, likeness: Likeness) -> bool:
        """Whether a post has been about this, by meaning or, without an embedding model, by words."""
        if cosines := await likeness.between([text], self._texts):
            return max(cosines[0]) >= _SAME_MEANING
        own = set(terms(text))
        return any(len(own & set(terms(other))) > _SAME_WORDS * len(own) for other in self._texts)
