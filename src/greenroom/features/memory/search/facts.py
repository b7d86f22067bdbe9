"""Tells whether one memory says another again, or may have overtaken it. This bears only on what is shown."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from greenroom.core.keywords import stem, stems, terms
from greenroom.core.labels import Trust
from greenroom.core.scripts import pieces
from greenroom.features.memory import wording
from greenroom.features.memory.memories import Memory, Role
from greenroom.features.memory.recall import LINE_CHARACTERS
from greenroom.features.memory.search.vectors import expanded

# The cosines at which two texts are one fact. The more alike their frames, the more a small difference means.
_MAY_BE_REWORDED, _REWORDED, _PHRASE_CHANGED, _WORD_CHANGED = 0.72, 0.8, 0.88, 0.95
_CHANGE_TOLD, _SHARED_WORD, _BOTH_COUNT, _SAME_SPEAKER = 0.16, 0.05, 0.15, 0.18
_DIGIT = re.compile(r"\b\d")
_PARTICULAR = re.compile(r"\d+|(?<=[\w,] )[A-ZÀ-ÞА-Я]\w+")
_CHANGE = re.compile(
    r"""\b(?:now|nowadays|these\ days|no\ longer|any\ ?more|instead|again|used\ to|from\ (?:this|next|today)|new|until
    | correction|actually|turn(?:s|ed)\ out|wrong|mistake|update[ds]?|chang(?:ed|es|ing)|switch(?:ed|es|ing)
    | (?:re)?(?:moved|placed|named|scheduled|opened|located|signed|tired|duced|vised|verted)|moving|migrated
    | (?:up|down)graded|left|quit|stopped|ended|finished|dropped|sold|lost|died|closed|cancell?ed|postponed|delayed
    | withdr(?:awn|ew)|married|divorced|graduated|fixed|removed|added|prefer
    | raised|lowered|increased|extended|became|become|joined|started|promoted|(?:come|came)\ to
    | (?:gave|given|broke|broken|split|went|gone)\ (?:up|down)|(?:took|taken)\ over
    | ahora|ya\ no|agora|maintenant|désormais|jetzt|nicht\ mehr|теперь)\b
    | 现在|不再|改|搬|换|変わ|変更|이제|바뀌|바꿨""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, eq=False)
class Fact:
    memory: Memory
    vector: bytes | None

    @property
    def rank(self) -> tuple[bool, float, int]:
        """Of two that disagree, the higher counts: the owner's word, and then the later."""
        return self.memory.label.trust is Trust.OWNER, self.memory.seen_at, self.memory.id

    @cached_property
    def _opening(self) -> str:
        return self.memory.text[: 2 * LINE_CHARACTERS[Trust.OWNER]]

    @cached_property
    def _pieces(self) -> list[str]:
        return pieces(self._opening)

    @cached_property
    def _stems(self) -> set[str]:
        return set(map(stem, self._pieces))

    @cached_property
    def _terms(self) -> set[int]:
        return set(terms(self._opening))

    @cached_property
    def _tells_change(self) -> bool:
        return bool(_CHANGE.search(self._opening[: LINE_CHARACTERS[self.memory.label.trust]]))

    @cached_property
    def _direction(self) -> "np.ndarray | None":
        return None if self.vector is None else expanded(self.vector)

    def likeness(self, other: "Fact") -> float:
        """The cosine or, without embeddings, an estimate of it from the words."""
        if self._direction is not None and other._direction is not None:
            return float(self._direction.dot(other._direction))
        return float((len(self._terms & other._terms) / max(len(self._terms | other._terms), 1)) ** 0.45)

    def may_say(self, other: "Fact") -> bool:
        """Whether the other may be another wording of this: alike, with no name, number or negation of its own."""
        return (
            self.memory.person == other.memory.person
            and self.likeness(other) >= _MAY_BE_REWORDED
            and all(stem(each.casefold()) in self._stems for each in _PARTICULAR.findall(other._opening))
            and wording.negations(self._pieces) == wording.negations(other._pieces)
            and self.likeness(other) >= _least_likeness(self._pieces, other._pieces)
        )

    def says(self, other: "Fact") -> bool:
        least = _PHRASE_CHANGED if self._pieces[:2] == other._pieces[:2] else _REWORDED
        return self.may_say(other) and (self.likeness(other) >= least or not self.lacks(other))

    def lacks(self, other: "Fact") -> set[str]:
        """The stems of the other to which this has nothing akin."""
        return {each for each in stems(other._opening) if not any(_are_akin(each, own) for own in self._stems)}

    def claim_over(self, other: "Fact") -> float:
        """How likely this is to bear on whether the other still holds: about a cosine, and 0 if it has no say."""
        own, theirs = self.memory, other.memory
        overrules = self.rank[0] > other.rank[0]
        # Only the owner corrects what somebody said, but for themselves.
        has_a_say = overrules or (own.role == theirs.role == Role.NOTE) or (own.person == theirs.person is not None)
        if self.rank <= other.rank or not has_a_say:
            return 0.0
        signs = (
            (_CHANGE_TOLD, overrules or self._tells_change),
            (_SHARED_WORD, min(len(self._terms & other._terms), 2)),
            (_BOTH_COUNT, all(_DIGIT.search(each._opening) for each in (self, other))),
            # Two remarks of one person are alike by the name alone.
            (-_SAME_SPEAKER, own.role == theirs.role == Role.HEARD),
        )
        return self.likeness(other) + sum(weight * strength for weight, strength in signs)


def _are_akin(one: str, other: str) -> bool:
    """Such as "roof" and "rooftop"."""
    return one == other or Prefix.similarity(one, other) >= max(3, min(len(one), len(other), 5))


def _least_likeness(one: list[str], other: list[str]) -> float:
    """An embedding hardly tells "opens on weekdays" from "opens on weekends", and not at all who owes whom."""
    start = Prefix.similarity(one, other)
    end = Postfix.similarity(one[start:], other[start:])
    own, others = one[start : len(one) - end], other[start : len(other) - end]
    if len(others) > 1 and own == [others[-1], *others[1:-1], others[0]]:
        return np.inf
    if 2 * (start + end) < min(len(one), len(other)):
        return _MAY_BE_REWORDED
    return _WORD_CHANGED if not end or len(own) == len(others) == 1 else _PHRASE_CHANGED


def by_fact(facts: Collection[Fact], says: Callable[[Fact, Fact], bool]) -> dict[int, Fact]:
    """For each memory's id, the wording that stands for its fact: the highest in rank."""
    standing: dict[int, Fact] = {}
    for head in sorted(facts, key=lambda fact: fact.rank, reverse=True):
        wordings = [] if head.memory.id in standing else [head]
        for known in wordings:
            standing[known.memory.id] = head
            rest = (fact for fact in facts if fact.memory.id not in standing and fact not in wordings)
            wordings += [fact for fact in rest if says(known, fact)]
    return standing
