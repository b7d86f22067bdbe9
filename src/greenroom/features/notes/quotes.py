"""Fits the passages that were found into a prompt's room, each under its source."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import quote as escaped

from greenroom.core.text import clip, estimate_tokens, words
from greenroom.features.notes.files import MARKDOWN

if TYPE_CHECKING:
    from greenroom.features.notes.search import Hit

ORIGIN = "notes"
_LEAD = "Your notes, "
_SHARES = (0.7, 0.3, 0.15)
"""Of the room: for the best passage, the next, and each after."""
_LEAST_TOKENS, _USUAL_TOKENS = 40, 130
_LONGEST_HEADING = 60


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
    units = [hit.passage.inseparable(at) for at in (best, *hit.pieces[1:2], *nearest)]
    yield from (
        hit.passage.excerpt({at for unit in units[:count] for at in unit}) for count in range(len(units), 0, -1)
    )


def _joined(texts: Mapping[int, str]) -> str:
    """Passages of one section, in its order, with one mark for each gap."""
    lines = (f"{'…' * (at > min(texts) and at - 1 not in texts)}\n{texts[at]}".lstrip("\n") for at in sorted(texts))
    return re.sub(r"(?m)^…(?:\n…$)+", "…", "\n".join(lines))


def fitted(hits: Iterable["Hit"], tokens: int, most: int) -> list[Quote]:
    """The best passage may take most of the room, so that its code, list or table stays whole."""
    quotes: dict[str, Quote] = {}
    texts: dict[str, dict[int, str]] = {}
    left, seen, taken = tokens, set(), 0
    for hit in hits:
        # Manuals repeat themselves, and are often kept in two formats.
        if (gist := " ".join(words((passage := hit.passage).text))) in seen:
            continue
        seen.add(gist)
        bare = Quote(hit.file.name, passage.headings, passage.anchor, hit.file.page, "", hit.score)
        earlier, others = quotes.get(bare.source), texts.get(bare.source, {})
        paid = estimate_tokens(str(earlier)) if earlier else 0
        room = min(max(tokens * _SHARES[min(taken, 2)], _USUAL_TOKENS), left)
        for text in _versions(hit):
            quote = replace(earlier or bare, text=_joined(others | {hit.number: text}))
            if (cost := estimate_tokens(str(quote)) - paid) <= room:
                break
        if cost <= left:
            quotes[bare.source], texts[bare.source] = quote, others | {hit.number: text}
            left, taken = left - cost, taken + 1
        if taken == most or left < _LEAST_TOKENS:
            break
    return [*quotes.values()]
