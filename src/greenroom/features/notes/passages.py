"""Cuts a document into passages along its own structure.

A passage is what a prompt is shown. It is searched by its pieces, so that one row can bring up a whole table.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from greenroom.core.sentences import sentence_ends
from greenroom.core.text import one_line, printable
from greenroom.features.notes.blocks import Block, Element, Form, Heading

PASSAGE_CHARACTERS = 520
"""Paragraphs are gathered up to this. Code, a list or a table stays in one passage, up to 500 lines."""
PIECE_CHARACTERS = 280
_LONGEST_PART, _MOST_PARTS = 900, 500
_LONGEST_HEADING = 120
_FENCE = "```"
_ADDRESS = re.compile(r" \(https?://[^\s()]{1,300}\)")


def without_addresses(text: str) -> str:
    """Leaves a link its words alone."""
    return _ADDRESS.sub("", text)


class Shape(IntEnum):
    """What a piece is."""

    PROSE = 0
    ROWS = 1
    WHOLE_CODE = 2
    START_OF_CODE = 3
    REST_OF_CODE = 4


class Piece(NamedTuple):
    start: int
    end: int
    before: str = ""
    """What it needs to be understood alone: its table's header, or a fence."""


class Passage(NamedTuple):
    headings: Sequence[str]
    anchor: str
    text: str
    pieces: Sequence[Piece]

    def piece(self, at: int) -> str:
        return self.text[self.pieces[at].start : self.pieces[at].end]

    def shape(self, at: int) -> Shape:
        start, end, before = self.pieces[at]
        if before != _FENCE:
            return Shape.ROWS if before else Shape.PROSE
        if at and self.pieces[at - 1].end == start:
            return Shape.REST_OF_CODE
        goes_on = at + 1 < len(self.pieces) and self.pieces[at + 1].start == end
        return Shape.START_OF_CODE if goes_on else Shape.WHOLE_CODE

    def with_sequel(self, at: int) -> list[int]:
        """A piece, with the code, list or table that it announces."""
        announces = self.shape(at) is Shape.PROSE and self.piece(at).rstrip().endswith(":")
        return [at, at + 1] if announces and at + 1 < len(self.pieces) else [at]

    def excerpt(self, chosen: Iterable[int]) -> str:
        """Some of its pieces, with a mark for whatever is left out."""
        lines: list[str] = []
        last = None
        for at in sorted(chosen):
            start, end, before = self.pieces[at]
            is_next = last == at - 1 and self.pieces[at - 1].before == before
            if not is_next:
                lines += [_FENCE] if last is not None and self.pieces[last].before == _FENCE else []
                lines += [before, "…" if at and last != at - 1 else ""]
            lines.append(self.text[start:end].strip("\n"))
            last = at
        assert last is not None
        lines += ["…" * (last < len(self.pieces) - 1), _FENCE * (self.pieces[last].before == _FENCE)]
        return "\n".join(filter(None, lines))


def _packed(parts: Iterable[str], most: int) -> list[str]:
    """Neighbours joined while they fit."""
    packed: list[str] = []
    for part in parts:
        if packed and len(packed[-1]) + len(part) <= most:
            packed[-1] += part
        else:
            packed.append(part)
    return packed


def _sentences(text: str, longest: int) -> Iterator[str]:
    """With the space after each, so that they add up to the text. A line break within one does not end it."""
    ends = sentence_ends(text.replace("\n", " ")) if len(text) > longest else ()
    for start, end in pairwise((0, *ends, len(text))):
        if end - start <= longest:
            yield text[start:end]
            continue
        for line in text[start:end].splitlines(keepends=True):
            for at in range(0, len(line), 20 * longest):  # `wrap` is slow on one endless word
                stretch = line[at : at + 20 * longest]
                yield from textwrap.wrap(
                    stretch, longest, expand_tabs=False, replace_whitespace=False, drop_whitespace=False
                )


class _Builder:
    """One passage in the making."""

    def __init__(self) -> None:
        self.text, self.anchor = "", ""
        self.pieces: list[Piece] = []

    def add(self, block: Block) -> None:
        parts, before = block.parts, ""
        self.anchor = self.anchor or block.anchor
        self.text += "\n" if self.text else ""
        if block.form is Form.CODE:
            before = _FENCE
        elif block.form is Form.TABLE:
            before, parts = parts[0][:PIECE_CHARACTERS], parts[len(parts[0]) <= PIECE_CHARACTERS :]
            before = before if len(parts) < len(block.parts) else ""
        self.text += f"{before}\n" if before else ""
        longest = PIECE_CHARACTERS if block.form is Form.PROSE else _LONGEST_PART
        lines = (each for part in parts for each in _sentences(f"{part}\n", longest))
        pieces, start = _packed(lines, PIECE_CHARACTERS), len(self.text)
        for piece in pieces:
            self.pieces.append(Piece(start, start := start + len(piece), before))
        self.text = (self.text + "".join(pieces)).removesuffix("\n") + (f"\n{_FENCE}" if before == _FENCE else "")


def _divided(block: Block) -> Iterator[Block]:
    parts = tuple(map(printable, block.parts))
    if block.form is not Form.PROSE:
        header, rows = (parts[:1], parts[1:]) if block.form is Form.TABLE else ((), parts)
        for start in range(0, len(rows) if "".join(rows).strip() else 0, _MOST_PARTS):
            yield Block(block.form, (*header, *rows[start : start + _MOST_PARTS]), block.anchor)
        return
    texts = _packed(_sentences(parts[0], PASSAGE_CHARACTERS), PASSAGE_CHARACTERS)
    yield from (Block(Form.PROSE, (text.strip(),), block.anchor) for text in texts if text.strip())


def _size(blocks: Sequence[Block]) -> int:
    return sum(len(part) + 1 for block in blocks for part in block.parts)


def _gathered(blocks: Sequence[Block]) -> list[list[Block]]:
    """Code, a list or a table stays with the paragraph that leads up to it."""
    units: list[list[Block]] = []
    for block in blocks:
        if block.form is not Form.PROSE and units and units[-1][-1].form is Form.PROSE:
            units[-1].append(block)
        else:
            units.append([block])
    groups: list[list[Block]] = []
    for unit in units:
        if groups and _size(groups[-1]) + _size(unit) <= PASSAGE_CHARACTERS:
            groups[-1] += unit
        else:
            groups.append(unit)
    return groups


def _as_note(above: Sequence[Heading]) -> list[Block]:
    """A heading with nothing under it may itself state something."""
    text = above[-1].text if above else ""
    return [*_divided(Block(Form.PROSE, (text,)))] if len(text.split()) > 3 else []


def _sections(elements: Iterable[Element]) -> Iterator[tuple[list[Heading], list[Block]]]:
    above: list[Heading] = []
    blocks: list[Block] = []
    for element in elements:
        if isinstance(element, Block):
            blocks += _divided(element)
            continue
        kept = [heading for heading in above if heading.level < element.level]
        yield above, blocks or (_as_note(above) if len(kept) < len(above) else [])
        above, blocks = [*kept, element], []
    yield above, blocks or _as_note(above)


def passages_of(elements: Iterable[Element]) -> Iterator[Passage]:
    for above, blocks in _sections(elements):
        titles = (one_line(printable(each.text).replace("`", ""), _LONGEST_HEADING) for each in above)
        headings = [*dict.fromkeys(filter(None, titles))]
        anchor = next((heading.anchor for heading in reversed(above) if heading.anchor), "")
        for group in _gathered(blocks):
            builder = _Builder()
            for block in group:
                builder.add(block)
            yield Passage(headings, builder.anchor or anchor, builder.text, builder.pieces)
