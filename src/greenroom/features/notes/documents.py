"""One document, ready to be searched: its passages, and the terms of their pieces."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np

from greenroom.core.keywords import terms
from greenroom.core.text_files import read_text
from greenroom.features.memory.wording import packed
from greenroom.features.notes.blocks import Element
from greenroom.features.notes.files import HTML, MARKDOWN, MAX_NOTES_BYTES, PDF
from greenroom.features.notes.passages import Passage, Piece, Shape, passages_of, without_addresses

PIECE = np.dtype(
    [("key", "<u8"), ("passage", "<u4"), ("section", "<u4"), ("length", "<u4"), ("shape", "u1"), ("names", "u1")]
)
"""`key` is a hash of the text that is embedded, `length` the number of its terms, and `names` that of the commands,
flags and settings which it gives outside a block of code."""
_HEADINGS, _LONGEST_SYNOPSIS, _MOST_NAMES = 3, 400, 8
_NAME = re.compile(r"`[^`]+`|--\w|\w\(|\w[_./]\w|[a-z][A-Z]")
_COMPOUND = re.compile(r"\b\w*?(?:[a-z][A-Z]|[^\W_]_[^\W_])\w*")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def _elements(path: Path) -> Iterable[Element]:
    if (suffix := path.suffix.lower()) in PDF:
        from greenroom.features.notes.reading.pdf import read_pdf

        return read_pdf(path.read_bytes())
    if suffix in HTML:
        from greenroom.features.notes.reading.html import read_html

        content = path.read_bytes()
        try:
            return read_html(content.decode("utf-8-sig"))
        except UnicodeDecodeError:
            return read_html(content)
    from greenroom.features.notes.reading import markdown, text

    return (markdown.read_markdown if suffix in MARKDOWN else text.read_plain)(read_text(path, MAX_NOTES_BYTES))


def spelt_out(text: str) -> str:
    """With `maxBodySize` and `max_body_size` as the words that somebody would ask with."""
    return _JOINT.sub(" ", text)


def terms_of(text: str) -> list[int]:
    """A compound name counts both whole and by its parts."""
    return terms(f"{spelt_out(text)} {' '.join(_COMPOUND.findall(text))}")


def _names(passage: Passage, at: int) -> int:
    is_code = passage.shape(at) not in (Shape.PROSE, Shape.ROWS)
    return 0 if is_code else min(len(_NAME.findall(without_addresses(passage.piece(at)))), _MOST_NAMES)


def _searched(passage: Passage, title: str) -> Iterator[str]:
    """Each piece as it is searched: under its headings, and without addresses."""
    headings = ": ".join(passage.headings[-_HEADINGS:]) or title
    for start, end, before in passage.pieces:
        yield " ".join(without_addresses(f"{headings}: {before} {passage.text[start:end]}").replace("`", "").split())


@dataclass(frozen=True)
class Document:
    """Held as it is stored, since a search looks at only a few of its passages."""

    title: str
    passages: bytes
    """A line of JSON each."""
    pieces: bytes
    terms: bytes

    @classmethod
    def read(cls, path: Path) -> "Document":
        passages, title = [*passages_of(_elements(path))], path.stem
        rows, all_terms, section = [], bytearray(), 0
        for number, passage in enumerate(passages):
            section += number == 0 or passage.headings != passages[number - 1].headings
            for at, text in enumerate(_searched(passage, title)):
                all_terms += packed(found := terms_of(text))
                key = int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
                rows.append((key, number, section, len(found), passage.shape(at), _names(passage, at)))
        lines = "\n".join(json.dumps(passage, ensure_ascii=False) for passage in passages)
        return cls(title, lines.encode(), np.array(rows, PIECE).tobytes(), bytes(all_terms))

    @cached_property
    def table(self) -> np.ndarray:
        return np.frombuffer(self.pieces, PIECE)

    @cached_property
    def _starts(self) -> list[int]:
        breaks = np.flatnonzero(np.frombuffer(self.passages, np.uint8) == ord("\n"))
        return [0, *(breaks + 1).tolist(), len(self.passages)]

    def passage(self, number: int) -> Passage:
        headings, anchor, text, pieces = json.loads(self.passages[self._starts[number] : self._starts[number + 1]])
        return Passage(headings, anchor, text, [Piece(*piece) for piece in pieces])

    @cached_property
    def synopsis(self) -> int | None:
        """The passage of a reference page that only shows how to type what the page describes."""
        opening = ((at, self.passage(at).text) for at in range(min(len(self._starts) - 1, 3)))
        return next((at for at, text in opening if text.startswith("```") and len(text) <= _LONGEST_SYNOPSIS), None)

    def texts(self) -> list[str]:
        """What is embedded of each piece."""
        passages = map(self.passage, range(len(self._starts) - 1) if self.passages else ())
        return [spelt_out(text) for passage in passages for text in _searched(passage, self.title)]
