"""Asks the model what the owner might change. Code finds the facts, and each proposal cites one of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from greenroom.character.model import Character
from greenroom.core.action import Action, Draft, State
from greenroom.core.labels import FOR_OWNERS_EYES
from greenroom.core.links import links_in
from greenroom.core.text import one_line
from greenroom.features.learning.outcomes import ASPECTS, Outcome
from greenroom.features.learning.suggestions import PROPOSE_IMPROVEMENT, suggestion, text_of
from greenroom.gate.duplicates import are_alike
from greenroom.gate.hostility.screening import hostility
from greenroom.loop.templates import render_beside
from greenroom.models.asking import Question, plain_question

_FEWEST_TEXTS = 3
_LENGTHS = range(20, 400)
_SETBACKS = {State.REJECTED: "the owner rejected", State.BLOCKED: "checks blocked", State.FAILED: "the service refused"}


class Idea(BaseModel):
    fact: int
    change: str


class Ideas(BaseModel):
    proposals: list[Idea]


def facts(drafts: Sequence[Action], outcomes: Sequence[Outcome]) -> list[str]:
    """Figures and reasons only. No stranger's post is among them, though a place or a service's reason may be."""
    found = []
    for aspect in ASPECTS:
        ranked = [each for each in outcomes if each.aspect == aspect and each.texts >= _FEWEST_TEXTS]
        if ranked and ranked[0].score > ranked[-1].score:
            found.append(f"Best {ranked[0]}. Worst {ranked[-1]}.")
    for state, phrase in _SETBACKS.items():
        # What is in brackets differs from draft to draft, and may quote one.
        given = (
            each.reason if each.advises or state is not State.REJECTED else "" for each in drafts if each.state is state
        )
        reasons = Counter(one_line(re.sub(r" \(.*", "", reason), 80) for reason in given)
        for reason, count in reasons.most_common(2):
            found.append(f"Of {len(drafts)} drafts {phrase} {count}: {reason or 'no reason was given'}.")
    if edited := sum(each.original is not None for each in drafts):
        found.append(f"The owner edited {edited} of {len(drafts)} drafts.")
    if expired := sum(each.state is State.EXPIRED for each in drafts):
        found.append(f"{expired} of {len(drafts)} drafts expired unsent.")
    return found


def question(character: Character, known: Sequence[str], most: int) -> Question[Ideas]:
    listed = "\n".join(f"{number}. {fact}" for number, fact in enumerate(known, 1))
    prompt = render_beside(
        __file__, "proposals", name=character.name, persona=one_line(character.persona, 400), facts=listed, most=most
    )
    return replace(plain_question("learning", prompt, Ideas, FOR_OWNERS_EYES), calls=1)


def proposal_drafts(ideas: Ideas, known: Sequence[str], earlier: Sequence[Action]) -> list[Draft]:
    said, drafts = [text_of(action) for action in earlier], []
    for idea in ideas.proposals:
        change = " ".join(idea.change.split())
        is_sound = (
            1 <= idea.fact <= len(known) and len(change) in _LENGTHS and not (links_in(change) or hostility(change))
        )
        if is_sound and not any(are_alike({"content": change}, {"content": other}) for other in (*said, *known)):
            said.append(change)
            drafts.append(suggestion(PROPOSE_IMPROVEMENT, change, f"Evidence: {known[idea.fact - 1]}"))
    return drafts
