"""Fits the passages that were found into a prompt's room, each under its source."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import quote as escaped

from greenroom.core.text import clip, estimate_tokens, words
from greenroom.features.notes.files import MARKDOWN
from greenroom.features.notes.passages import without_addresses

if TYPE_CHECKING:
    from greenroom.features.notes.search import Hit, Section

ORIGIN = "notes"
_LEAD = "Your notes, "
_WHOLE_SHARE = 0.4
"""Of the room, for the best passage."""
_SHARPNESS, _FURTHER_PIECE = 5, 0.55
_PIECE_TOKENS, _SOURCE_TOKENS = 35, 22
"""What a piece is charged beyond its length, lest scraps crowd out sentences, and what a new section's source costs."""
_LEAST_TOKENS, _MOST_PIECES = 25, 60
_LONGEST_HEADINGS = 60


@dataclass(frozen=True)
class Quote:
    """What a prompt shows of one section."""

    file: str
    headings: Sequence[str]
    anchor: str
    page: str
    text: str
    score: float

    @property
    def source(self) -> str:
        place = f"{self.file}, {self.anchor.replace('=', ' ')}" if self.anchor.startswith("page=") else self.file
        headings = self.headings[-2 if len("".join(self.headings[-2:])) <= _LONGEST_HEADINGS else -1 :]
        return " › ".join((place, *(clip(each, _LONGEST_HEADINGS) for each in headings)))

    def __str__(self) -> str:
        return f"{_LEAD}{self.source}:\n{self.text}"

    def link(self, base_url: str) -> str:
        """`{path}` in the address stands for the file. Otherwise it is named as site generators name their pages."""
        path = PurePosixPath(self.page)
        if "{path}" in base_url or "/blob/" in base_url or path.suffix.lower() not in MARKDOWN:
            page = self.page
        else:
            page = self.page.removesuffix(path.name if path.stem.lower() in ("index", "readme") else path.suffix)
        template = base_url if "{path}" in base_url else f"{base_url.rstrip('/')}/{{path}}"
        return template.replace("{path}", escaped(page)) + (f"#{escaped(self.anchor, '=')}" if self.anchor else "")


def quoted_in(background: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The source and text of each passage that an action's prompt held."""
    parts = (text.partition(":\n") for origin, text in background if origin == ORIGIN and text.startswith(_LEAD))
    return [(source.removeprefix(_LEAD), text) for source, _, text in parts]


def _joined(texts: Mapping[int, str]) -> str:
    """Passages of one section, in its order, with one mark for each gap."""
    lines = (f"{'…' * (at > min(texts) and at - 1 not in texts)}\n{texts[at]}".lstrip("\n") for at in sorted(texts))
    return re.sub(r"(?m)^…(?:\n…$)+", "…", "\n".join(lines))


class _Room:
    """The quotes so far, a section each. They grow by a few pieces at a time."""

    def __init__(self, tokens: int, most: int) -> None:
        self.left, self._most = tokens, most
        self.quotes: dict[Section, Quote] = {}
        self._texts: dict[Section, dict[int, str]] = {}
        self._chosen: dict[tuple[str, int], set[int]] = {}
        self._said: set[str] = set()

    def worth(self, hit: "Hit", at: int) -> float:
        """A piece's chance of being the answer, for each token. That falls with each one shown of its passage."""
        chance = (hit.score * hit.pieces[at]) ** _SHARPNESS
        shown = len(self._chosen.get((hit.file.name, hit.number), ()))
        source = _SOURCE_TOKENS * (hit.section not in self.quotes)
        return chance * _FURTHER_PIECE**shown / (_PIECE_TOKENS + estimate_tokens(hit.passage.piece(at)) + source)

    def add(self, hit: "Hit", pieces: Iterable[int], share: float = 1) -> bool:
        """Shows these pieces too, if they say something new and fit in a share of the room that is left."""
        passage, key = hit.passage, (hit.file.name, hit.number)
        chosen = self._chosen.get(key, set())
        # Manuals repeat themselves, and are often kept in two formats.
        gists = {at: " ".join(words(passage.piece(at))) for at in pieces}
        if self._said.issuperset(gists.values()) or (not chosen and len(self._chosen) == self._most):
            return False
        chosen = chosen | gists.keys()
        text = passage.text if len(chosen) == len(passage.pieces) else passage.excerpt(chosen)
        earlier = self.quotes.get(section := hit.section)
        is_lesser = key != next(iter(self._chosen), key)
        texts = self._texts.get(section, {}) | {hit.number: without_addresses(text) if is_lesser else text}
        score = max(hit.score, earlier.score if earlier else 0)
        quote = Quote(hit.file.name, passage.headings, passage.anchor, hit.file.page, _joined(texts), score)
        cost = estimate_tokens(str(quote)) - (estimate_tokens(str(earlier)) if earlier else 0)
        if cost > share * self.left:
            return False
        self.quotes[section], self._texts[section], self._chosen[key] = quote, texts, chosen
        self._said.update(gists.values())
        self.left -= cost
        return True


def fitted(hits: Sequence["Hit"], tokens: int, most: int) -> list[Quote]:
    """The best passage comes whole if it is not long, and then the pieces that are worth most."""
    room = _Room(tokens, most)
    for hit in hits[:1]:
        room.add(hit, range(len(hit.passage.pieces)), _WHOLE_SHARE)
    pieces = [(hit, at) for hit in hits for at in hit.pieces]
    pieces = sorted(pieces, key=lambda piece: room.worth(*piece))[-_MOST_PIECES:]
    while pieces and room.left >= _LEAST_TOKENS:
        hit, at = pieces.pop()
        if room.add(hit, hit.passage.with_sequel(at)):
            pieces.sort(key=lambda piece: room.worth(*piece))
    for hit in hits:  # spare room completes them
        if room.left >= _LEAST_TOKENS:
            room.add(hit, range(len(hit.passage.pieces)))
    return sorted(room.quotes.values(), key=lambda quote: -quote.score)
