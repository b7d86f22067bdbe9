"""The private channel in which the owner's characters talk. Nothing said here leaves, so nothing needs approval."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from pydantic import Field

from greenroom.character.actor import Actor
from greenroom.character.durations import Duration
from greenroom.core.clock import HOUR
from greenroom.core.labels import Label, Trust
from greenroom.core.observation import Kind, Observation, Turn
from greenroom.core.saved import Refs
from greenroom.core.settings import Section
from greenroom.core.tool import Arguments, Effect, Example, TextRules, Tool
from greenroom.loop.inbox import Inbox
from greenroom.outbox.journal import Journal
from greenroom.store.database import Tx

BACKSTAGE = "backstage"
_PATIENCE = 6 * HOUR


class BackstageSettings(Section):
    max_turns: int = Field(default=4, ge=1, le=20)
    """The most lines in a conversation. The lower of the two characters' settings counts."""
    pause: Duration = timedelta(minutes=1)
    """The wait before the character answers a line."""


class Line(Arguments):
    content: str
    feeling: Literal["warmer", "same", "cooler"] = "same"


SAY = Tool(
    "backstage_say",
    "speak in private, noting if you now feel warmer or cooler towards them",
    Effect.LOCAL,
    Line,
    text=TextRules(max_length=500, min_length=2, max_tokens=200),
    example=Example(
        'Kit says to you in private:\n"""\nYour tomatoes look tired.\n"""\nAnswer Kit.',
        {"content": "They had a long week, Kit. And who left the hose running?", "feeling": "cooler"},
    ),
    private=True,
    mode=BACKSTAGE,
)


class TurnRefs(Refs):
    listener: str
    conversation: str
    turn: int


@dataclass(frozen=True)
class Cue:
    """A character's turn in a conversation."""

    speaker: Actor
    listener: Actor
    conversation: str
    turn: int = 1

    @property
    def is_allowed(self) -> bool:
        pair = self.speaker, self.listener
        return all(
            each.has_tool(SAY.name) and self.turn <= each.character.section(BackstageSettings).max_turns
            for each in pair
        )

    def open(self, tx: Tx, journal: Journal, topic: str) -> None:
        name = self.listener.character.name
        about = f"You are talking with {name} in private. {self.listener.character.settings.description}"
        self._give(tx, journal, 0, request=f"{about.strip()}\nSay one or two sentences to {name} about {topic}.")

    def answer(self, tx: Tx, journal: Journal, text: str, earlier: Sequence[Turn], sources: Sequence[str]) -> None:
        name = self.listener.character.name
        pause = self.speaker.character.section(BackstageSettings).pause.total_seconds()
        heading, request = f"{name} says to you in private:", f"Answer {name} in one or two sentences."
        self._give(tx, journal, pause, sources, heading=heading, request=request, text=text, context=tuple(earlier))

    def _give(self, tx: Tx, journal: Journal, delay: float, sources: Sequence[str] = (), **wording: object) -> None:
        ready_at = journal.clock.now() + delay
        subject = Observation(
            key=f"{BACKSTAGE}:{self.conversation}:{self.turn}",
            kind=Kind.TASK,
            tools=(SAY.name,),
            author=self.listener.id,
            place=BACKSTAGE,
            # A castmate's words can carry what a stranger told it, so they are trusted no more than a stranger's.
            label=Label(
                Trust.STRANGER, f"{BACKSTAGE}:{'+'.join(sorted((self.speaker.id, self.listener.id)))}", (*sources,)
            ),
            refs=TurnRefs(listener=self.listener.id, conversation=self.conversation, turn=self.turn).refs,
            expires_at=ready_at + _PATIENCE,
        )
        Inbox(journal, self.speaker).add(tx, BACKSTAGE, [subject.but(**wording)], ready_at)
