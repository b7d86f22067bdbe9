"""Keeps from a character what castmates have posted of beats that it does not know of."""

from dataclasses import dataclass

from sqlalchemy import select

from greenroom.core.observation import Kind, Observation
from greenroom.core.text import words
from greenroom.features.events.posts import find_posts
from greenroom.features.events.records import events
from greenroom.gate.repair import own_content
from greenroom.store.database import Tx

_LATEST = 50
_OPENING_WORDS, _FEWEST_WORDS = 8, 3
UNKNOWN_BEAT = "it is about a beat of the story that the character does not know of"


def _plain(text: str, most: int | None = None) -> str:
    return f" {' '.join(words(text)[:most])} "


@dataclass(frozen=True)
class Secrets:
    openings: frozenset[str]
    """Of those posts and their titles. Listings cut a post short, and networks put handles before it."""

    @classmethod
    def kept_from(cls, tx: Tx, character_id: str) -> "Secrets":
        mine = events.alias()
        known = select(mine.c.key).where(mine.c.character == character_id, mine.c.storyline != "")
        posts = find_posts(tx, events.c.storyline != "", events.c.key.not_in(known), limit=_LATEST)
        texts = (text for post in posts if post.action for text in (post.action.title, own_content(post.action)))
        return cls(frozenset(_plain(text, _OPENING_WORDS) for text in texts if len(words(text)) >= _FEWEST_WORDS))

    def _show_in(self, text: str) -> bool:
        plain = _plain(text)
        return any(opening in plain for opening in self.openings)

    def out_of(self, subject: Observation) -> Observation:
        """Such a post, or a thread under one, is passed over. It seeds no other post, and a listing loses its line."""
        if not self.openings:
            return subject
        if subject.kind is Kind.POST:
            return subject.but(heading="", text="") if self._show_in(subject.text) else subject
        if subject.kind is Kind.FREE and not subject.author:
            lines = subject.text.split("\n")
            choices = {name: (*(v for v in each if not self._show_in(v)),) for name, each in subject.choices.items()}
            return subject.but(text="\n".join(line for line in lines if not self._show_in(line)), choices=choices)
        if any(map(self._show_in, (subject.heading, subject.title, subject.text, *(t.text for t in subject.context)))):
            return subject.but(skip=UNKNOWN_BEAT)
        return subject.but(others=tuple(turn for turn in subject.others if not self._show_in(turn.text)))
