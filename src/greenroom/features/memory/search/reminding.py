"""Fills a prompt's few places for memories: one for each fact, and none without what has overtaken it.

A correction seldom has the words of the question ("Where does Ada work?", "Ada has joined the ferry company"), so it
is sought from the fact that it corrects.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest

from greenroom.core.keywords import stems
from greenroom.core.labels import Trust
from greenroom.features.memory.memories import Memory
from greenroom.features.memory.recall import Match, Query, Reminder
from greenroom.features.memory.search.facts import Fact, by_fact
from greenroom.features.memory.search.searcher import Searcher

_SOUGHT = 8
_READ_CHARACTERS = 2000
_LIKELY, _POSSIBLE = 0.63, 0.48
"""The claims at which a later memory must be shown with an earlier one, and at which it is if there is room."""
_STANDS_IN = 0.55


@dataclass(frozen=True)
class Reminding:
    searcher: Searcher
    character_id: str
    query: Query
    now: float
    may_show: Callable[[Memory], bool]

    async def of(self, matches: Sequence[Match], most: int) -> list[Reminder]:
        """Takes the relevant matches, best first."""
        facts = {match.memory.id: Fact(match.memory, match.vector) for match in matches}
        found, asked = [*facts], set(stems(self.query.text[:_READ_CHARACTERS]))

        def may_say(one: Fact, other: Fact) -> bool:
            """Not where the other goes further into what is asked."""
            return one.says(other) or (one.may_say(other) and not (len(new := one.lacks(other)) > 1 and new & asked))

        def wanted() -> list[Fact]:
            """What may be another wording, but may also be another fact, gets a place only if one is left."""
            rough, exact = (by_fact(facts.values(), says) for says in (may_say, Fact.says))
            return [*dict.fromkeys(standing[each] for standing in (rough, exact) for each in found)][:most]

        for fact in wanted():
            facts = {match.memory.id: Fact(match.memory, match.vector) for match in await self._above(fact)} | facts
        return _placed(wanted(), [*dict.fromkeys(by_fact(facts.values(), may_say).values())], most)

    async def _above(self, fact: Fact) -> list[Match]:
        """The owner's are sought apart, so that no number of a stranger's claims can hide one."""
        memory, is_owners = fact.memory, fact.memory.label.trust is Trust.OWNER
        like_it = replace(
            self.query, text=memory.text, vector=fact.vector, limit=_SOUGHT, person=None, owners_only=True
        )
        queries = [replace(like_it, after=memory, owners_only=is_owners), *([] if is_owners else [like_it])]
        matches = [
            match for query in queries for match in await self.searcher.search(self.character_id, query, self.now)
        ]
        return [match for match in matches if self.may_show(match.memory)]


def _claimants(fact: Fact, known: Sequence[Fact], least: float) -> list[Fact]:
    """What may have overtaken a fact: the owner's word first, and then the likeliest."""
    claims = {each: claim for each in known if (claim := each.claim_over(fact)) >= least}
    return sorted(claims, key=lambda each: (each.rank[0], claims[each]), reverse=True)


def _later(fact: Fact, known: Sequence[Fact]) -> list[Fact]:
    """The likeliest correction, behind the last of its own corrections if the fact has changed again."""
    best = _claimants(fact, known, _LIKELY)[:1]
    again = [each for correction in best for each in _claimants(correction, known, _LIKELY)]
    return [*nlargest(1, again, key=lambda each: each.rank), *best]


def _placed(wanted: Sequence[Fact], known: Sequence[Fact], most: int) -> list[Reminder]:
    shown: list[Fact] = []
    for fact in wanted:
        if fact in shown or not (room := most - len(shown)):
            continue
        later = [each for each in _later(fact, known) if each not in shown]
        if len(later) >= room:
            later = [each for each in later if each.likeness(fact) >= _STANDS_IN]
        shown += [*later, fact][:room]
    for fact in [each for each in wanted if each in shown]:
        for claimant in _claimants(fact, known, _POSSIBLE):
            if claimant not in shown and len(shown) < most:
                shown.insert(shown.index(fact), claimant)
    return [_reminder(fact, shown[:place]) for place, fact in enumerate(shown)]


def _reminder(fact: Fact, before: Sequence[Fact]) -> Reminder:
    later = next(iter(_claimants(fact, before, _LIKELY)), None)
    return Reminder(fact.memory, later.memory if later else None)
