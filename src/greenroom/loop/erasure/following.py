"""Follows some words through what the features keep, and deletes what was drawn from them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from greenroom.loop.erasure.eraser import Echo, Eraser, Unwanted
from greenroom.store.database import Tx
from greenroom.store.derivations import children, descendants, ids_among, is_aim, memory_source


@dataclass(frozen=True)
class Forgotten:
    sources: set[str]
    """What was removed, and the model calls that were shown any of it."""
    certain: set[str]
    """Those that go whatever they say."""
    echo: Echo
    removed: Echo
    """Of the words and of all that went with them."""
    memories: int

    def shows_in(self, text: str) -> bool:
        return self.removed.is_quoted_in(text) or self.echo.is_heard_in(text)


def echo_of(tx: Tx, erasers: Sequence[Eraser], words: Unwanted) -> Echo:
    return Echo.of(words.texts, {term for eraser in erasers for term in eraser.common_terms(tx, words)})


def forget(
    tx: Tx, erasers: Sequence[Eraser], words: Unwanted, *, influence: bool, also_shown: Collection[str] = ()
) -> Forgotten:
    """Deletes what was made straight from the words or echoes them. With `influence`, all they had a hand in.

    `also_shown` are model calls that saw the words with no record of it.
    """
    roots = {*words.sources, *(copy.source for copy in words.copies)}
    reached, echo = descendants(tx, {*roots, *also_shown}), echo_of(tx, erasers, words)
    # An objective is in every prompt, so beyond it only an echo counts. Otherwise nothing would be left.
    certain = descendants(tx, roots, is_aim) if influence else roots | children(tx, roots)
    suspects = {kept.source: kept for eraser in erasers for kept in eraser.suspects(tx, words, reached)}
    doomed = [
        kept
        for kept in suspects.values()
        if kept.is_copy or (kept.source in certain and not kept.needs_echo) or echo.is_heard_in(kept.text)
    ]
    removed = roots | {kept.source for kept in doomed}
    for kept in {each.source: each for each in (*words.copies, *doomed)}.values():
        kept.delete()
    shown = descendants(tx, {*removed, *also_shown}, lambda source: source in suspects or is_aim(source))
    texts = [*words.texts, *(copy.text for copy in words.copies), *(kept.text for kept in doomed)]
    return Forgotten(shown, certain, echo, Echo.of(texts), len(ids_among(removed, memory_source)))
