"""How much of a subject and its background a prompt has room for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from greenroom.core.labels import Fragment, Trust
from greenroom.core.observation import Observation, Turn
from greenroom.core.quoting import plain, quoted_inline
from greenroom.core.saved import PostRefs
from greenroom.core.text import clip, ends, estimate_tokens, one_line
from greenroom.core.tool import Effect
from greenroom.loop.offers import Offer


@dataclass(frozen=True)
class Room:
    """In characters, but for the counts."""

    text: int
    turns: int
    first_turn: int
    """The post that began the thread."""
    turn: int
    others: int
    examples: int
    background_tokens: int

    def text_of(self, subject: Observation) -> str:
        length = self.text * 5 // 2 if PostRefs.of(subject).announces else self.text  # any line may be the news
        parts = (one_line(subject.heading, 200), one_line(subject.title, 300), ends(subject.text, length))
        return "\n".join(filter(None, parts))

    def context_of(self, subject: Observation) -> str:
        first, later = subject.context[:1], subject.context[1:][1 - self.turns :]
        lines = [f"{_speaker(turn)}: {ends(' '.join(turn.text.split()), self.first_turn)}" for turn in first]
        return "\n".join([*lines, *(f"{_speaker(turn)}: {one_line(turn.text, self.turn)}" for turn in later)])

    def others_of(self, subject: Observation) -> Sequence[Turn]:
        return [turn.but(text=clip(turn.text, _GIST)) for turn in subject.others[: self.others]]


OPEN = Room(text=8000, turns=8, first_turn=8000, turn=1200, others=3, examples=3, background_tokens=250)
GUIDED = Room(text=2000, turns=4, first_turn=300, turn=300, others=0, examples=2, background_tokens=200)
_GIST = 200


def _speaker(turn: Turn) -> str:
    return one_line(turn.author, 40)


def shown(fragment: Fragment) -> str:
    """A line of background, with whatever a stranger wrote in quotation."""
    if fragment.label.trust is Trust.OWNER:
        return plain(fragment.text)
    return f"{fragment.lead} {quoted_inline(fragment.text.removeprefix(fragment.lead))}".lstrip()


def admit(fragments: Iterable[Fragment], subject: Observation, offers: Sequence[Offer], tokens: int) -> list[Fragment]:
    """The background that this step may see and has room for."""
    spends = any(offer.tool.effect is Effect.SPEND for offer in offers)
    admitted: list[Fragment] = []
    for fragment in sorted(fragments, key=lambda fragment: -fragment.priority):
        allowed = fragment.label.visible_to(subject.label.audience) and not (
            spends and fragment.label.trust is not Trust.OWNER
        )
        allowed = allowed and fragment.only_with in (None, *admitted)
        if allowed and (cost := 0 if fragment.has_own_room else estimate_tokens(shown(fragment))) <= tokens:
            admitted.append(fragment)
            tokens -= cost
    return admitted
