"""What erasure asks of each feature, and how it recognises somebody's words in another text."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from greenroom.character.actor import Actor
from greenroom.core.action import Action
from greenroom.core.keywords import terms
from greenroom.core.labels import Trust
from greenroom.core.scripts import pieces, word_runs
from greenroom.core.text import runs_of
from greenroom.store.database import Tx

ERASED = "[erased]"
_RUN = 4


@dataclass(frozen=True)
class Echo:
    runs: frozenset[tuple[str, ...]]
    """Each few words in a row that say something, or the whole of a shorter text."""
    lengths: frozenset[int]
    terms: frozenset[int]

    @classmethod
    def of(cls, texts: Collection[str], common: Collection[int] = (), run: int = _RUN) -> "Echo":
        """Terms that are `common` point to nobody."""
        runs = {each for found in map(pieces, texts) for each in word_runs(found, run) or [tuple(found)]}
        used = {term for text in texts for term in terms(text)}
        telling = frozenset(each for each in runs if terms(" ".join(each)))
        return cls(telling, frozenset(map(len, telling)), frozenset(used.difference(common)))

    def is_quoted_in(self, text: str) -> bool:
        found = pieces(text)
        return any(not self.runs.isdisjoint(runs_of(found, length)) for length in self.lengths)

    def is_heard_in(self, text: str) -> bool:
        return not self.terms.isdisjoint(terms(text)) or self.is_quoted_in(text)


@dataclass(frozen=True)
class Kept:
    """One text that a feature keeps."""

    source: str
    """Its name among the derivations."""
    text: str
    delete: Callable[[], object]
    is_copy: bool = False
    """It holds the words themselves."""
    needs_echo: bool = False
    """It enters no prompt, so it stays unless the words are heard in it."""


@dataclass(frozen=True)
class Unwanted:
    """Words that are to go, and where they came in."""

    characters: Collection[str]
    """Whose texts are searched."""
    sources: Collection[str]
    copies: Sequence[Kept]
    texts: Collection[str]
    unrecorded_since: float | None
    """When they came in, if that was before derivations were recorded. Only their wording can then be followed."""
    spares_approved: bool = False
    """What the owner has approved stays."""

    def may_be_unrecorded(self, trust: Trust, at: float) -> bool:
        return self.unrecorded_since is not None and at >= self.unrecorded_since and trust is Trust.STRANGER


class Eraser:
    """A feature's part in erasure. Override what applies."""

    changes: Collection[str] = ()
    """Its tools by which a character asks to be changed."""
    pooled: Collection[str] = ()
    """Those of them that draw on several authors, so that a deleted post takes only their evidence."""
    places: Collection[str] = ()
    """The places of its subjects that the owner's characters write."""

    def listeners(self, tx: Tx, characters: Collection[str]) -> Iterable[str]:
        """The characters to whom these may have passed words on."""
        return ()

    def copies(self, tx: Tx, subject_keys: Collection[str]) -> Iterable[Kept]:
        return ()

    def common_terms(self, tx: Tx, words: Unwanted) -> Iterable[int]:
        """Terms that the owner or somebody else has used too, and which so do not point to these words."""
        return ()

    def suspects(self, tx: Tx, words: Unwanted, reached: Collection[str]) -> Iterable[Kept]:
        """What may have been drawn from the words: its texts among the `reached` sources, or with no record."""
        return ()

    def citing(self, tx: Tx, character_id: str, echo: Echo) -> Iterable[Action]:
        """Its actions that quote the words, though no model call wrote them."""
        return ()

    def blank(self, tx: Tx, action: Action) -> None:
        """Takes out its own copy of what the model wrote in an action."""

    def forget_post(self, tx: Tx, cast: Iterable[Actor], answers: Sequence[Action], blanked: Sequence[Action]) -> None:
        """Is given the actions as they were before the erasure."""

    def forget_person(self, tx: Tx, character_id: str, person: str, drawn: Sequence[Action]) -> bool:
        """Returns whether it knew of them by name."""
        return False
