"""Reads a PDF's text, and tells its structure from the type: large is a heading, and fixed-width is code."""

import ctypes
import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from greenroom.core.errors import GreenroomError
from greenroom.core.text import normalized, printable
from greenroom.features.notes.blocks import Block, Element, Form, Heading
from greenroom.features.notes.reading.text import ITEM

_FIXED_WIDTH = re.compile(rb"mono|courier|consol|menlo|typewriter|nimbusmon|code|(?:cm|sf|ec|tx)(?:sl|i)?tt", re.I)
_LEADERS = re.compile(r"(?:\. ?){6}")
"""The dots between an entry and its page, in a table of contents or an index."""
_NUMBERS = re.compile(r"\d+|\b[ivx]{1,6}\b")
_LARGER, _PARAGRAPH_GAP, _LONGEST_HEADING = 1.12, 1.15, 160
_pdfium = threading.Lock()  # it is not thread-safe


@dataclass(frozen=True)
class _Line:
    text: str
    page: int
    left: float
    right: float
    base: float
    size: int
    is_code: bool


def _type_at(page: Any, at: int) -> tuple[int, bool]:
    """A character's size in points, and whether its font is of fixed width."""
    name, matrix = ctypes.create_string_buffer(100), pdfium.raw.FS_MATRIX()
    pdfium.raw.FPDFText_GetFontInfo(page, at, name, len(name), None)
    pdfium.raw.FPDFText_GetMatrix(page, at, matrix)
    size = pdfium.raw.FPDFText_GetFontSize(page, at) * abs(complex(matrix.c, matrix.d))
    return round(size), bool(_FIXED_WIDTH.search(name.value.rpartition(b"+")[2]))


def _lines(page: Any, number: int) -> Iterator[_Line]:
    # By character, since the text of a range has other positions. A hyphen at a line's end comes as 2, with no break.
    codes = (pdfium.raw.FPDFText_GetUnicode(page, at) for at in range(page.count_chars()))
    text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
    for line in re.finditer(r"\S(?:[^\r\n]*\S)?", text):
        starts = [word.start() + line.start() for word in re.finditer(r"\S+", line[0])]
        sizes, fixed = zip(*(_type_at(page, at) for at in starts[:: len(starts) // 5 + 1]), strict=True)
        first, last = page.get_charbox(line.start(), loose=True), page.get_charbox(line.end() - 1, loose=True)
        whole = line[0].encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        words = printable(normalized("NFKC", whole.replace("\ufffe", "")))
        yield _Line(words, number, first[0], last[2], first[1], sorted(sizes)[len(sizes) // 2], all(fixed))


def _pages(content: bytes) -> list[list[_Line]]:
    try:
        with _pdfium, pdfium.PdfDocument(content) as document:
            pages = []
            for number, page in enumerate(document, 1):
                pages.append([*_lines(page.get_textpage(), number)])
                page.close()
            return pages
    except pdfium.PdfiumError as error:
        raise GreenroomError(f"it cannot be read as a PDF: {error}") from error


def _without_margins(pages: Sequence[Sequence[_Line]]) -> Iterator[_Line]:
    """Leaves out page numbers, and what is repeated at the top or foot of pages."""

    def mark(line: _Line) -> tuple[str, int]:
        return _NUMBERS.sub("", line.text).strip(), round(line.base)

    edges = [{line for line in (*page[:2], *page[-2:]) if not line.is_code} for page in pages]
    repeats = Counter(mark(line) for edge in edges for line in edge)
    for page, edge in zip(pages, edges, strict=True):
        yield from (line for line in page if not (line in edge and repeats[mark(line)] >= 3))


def _continues(above: _Line, line: _Line, body: int, spacing: float) -> bool:
    if max(above.size, line.size) > _LARGER * body and (above.size != line.size or line.text[:1].islower()):
        return above.size == line.size
    if above.page != line.page or line.base > above.base + body:
        return above.is_code == line.is_code and (line.is_code or line.text[:1].islower())
    if above.is_code or line.is_code:
        # A long name may fill the last line of a paragraph.
        return above.is_code == line.is_code or above.base - line.base <= spacing + 0.5
    return above.base - line.base <= _PARAGRAPH_GAP * spacing * max(line.size / body, 1)


def _element(lines: Sequence[_Line], body: int, margin: float) -> Element:
    first, anchor = lines[0], f"page={lines[0].page}"
    if first.size > _LARGER * body and len(title := " ".join(line.text for line in lines)) <= _LONGEST_HEADING:
        return Heading(-first.size, title, anchor)
    if all(line.is_code for line in lines):
        left = min(line.left for line in lines)
        indented = (" " * round((line.left - left) / (0.55 * line.size or 1)) + line.text for line in lines)
        return Block(Form.CODE, tuple(indented), anchor)
    # A line that stops well short of the margin was ended on purpose, as a table's row is.
    ends = (
        " " if above.right > 0.85 * margin and not ITEM.match(line.text) else "\n" for above, line in pairwise(lines)
    )
    text = first.text + "".join(end + line.text for end, line in zip(ends, lines[1:], strict=True))
    return Block(Form.PROSE, (text,), anchor)


def read_pdf(content: bytes) -> Iterator[Element]:
    lines = [line for line in _without_margins(_pages(content)) if line.text and not _LEADERS.search(line.text)]
    if not lines:
        raise GreenroomError("it holds no text. If it is a scan, put it through OCR first")
    sizes: Counter[int] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body = max(sizes.most_common(1)[0][0], 1)
    steps = Counter(round(a.base - b.base, 1) for a, b in pairwise(lines) if a.size == body and a.base > b.base)
    spacing = min(steps.most_common(1)[0][0], 2 * body) if steps else body
    margin = sorted(line.right for line in lines)[len(lines) * 9 // 10]
    cuts = [at for at, pair in enumerate(pairwise(lines), 1) if not _continues(*pair, body, spacing)]
    yield from (_element(lines[start:end], body, margin) for start, end in pairwise((0, *cuts, len(lines))))
