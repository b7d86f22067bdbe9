"""Fits the passages that were found into a prompt's room, each under its source."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import quote as escaped

from greenroom.core.text import clip, estimate_tokens, words
from greenroom.features.notes.files import MARKDOWN

if TYPE_CHECKING:
    from greenroom.features.notes.search import Hit

ORIGIN = "notes"
_LEAD = "Your notes, "
_FIRST_SHARE, _SECOND_SHARE, _LATER_SHARE = 0.7, 0.3, 0.15
_LEAST_TOKENS, _USUAL_TOKENS = 40, 130
_LONGEST_HEADING = 60


@dataclass(frozen=True)
class Quote:
    """A passage as a prompt shows it."""

    file: str
    headings: Sequence[str]
    anchor: str
    page: str
    text: str
    score: float

    @property
    def source(self) -> str:
        place = f"{self.file}, {self.anchor.replace('=', ' ')}" if self.anchor.startswith("page=") else self.file
        return " › ".join((place, *(clip(each, _LONGEST_HEADING) for each in self.headings[-2:])))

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


def _versions(hit: "Hit") -> Iterator[str]:
    """The whole, and then ever less of it round what matched."""
    yield hit.passage.text
    best, last = hit.pieces[0], len(hit.passage.pieces) - 1
    nearest = sorted(range(max(best - 8, 0), min(best + 8, last) + 1), key=lambda at: abs(at - best - 0.4))
    wanted = [*dict.fromkeys((best, *hit.pieces[1:2], *nearest))]
    yield from (hit.passage.excerpt(wanted[:count]) for count in range(min(len(wanted), last), 0, -1))


def fitted(hits: Iterable["Hit"], tokens: int, most: int) -> list[Quote]:
    """The best passage may take most of the room, so that its code, list or table stays whole."""
    quotes: list[Quote] = []
    left, seen = tokens, set()
    for hit in hits:
        # Manuals repeat themselves, and are often kept in two formats.
        if (gist := " ".join(words(hit.passage.text))) in seen:
            continue
        seen.add(gist)
        share = (_FIRST_SHARE, _SECOND_SHARE, _LATER_SHARE)[min(len(quotes), 2)]
        passage = hit.passage
        for text in _versions(hit):
            quote = Quote(hit.file.name, passage.headings, passage.anchor, hit.file.page, text, hit.score)
            if (cost := estimate_tokens(str(quote))) <= max(tokens * share, _USUAL_TOKENS) and cost <= left:
                break
        if cost <= left:
            quotes.append(quote)
            left -= cost
        if len(quotes) == most or left < _LEAST_TOKENS:
            break
    return quotes
