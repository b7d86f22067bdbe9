"""A document as its readers give it: headings, and the blocks under them."""

from dataclasses import dataclass
from enum import Enum, auto


class Form(Enum):
    PROSE = auto()
    CODE = auto()
    LIST = auto()
    TABLE = auto()


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    anchor: str = ""


@dataclass(frozen=True)
class Block:
    form: Form
    parts: tuple[str, ...]
    """A paragraph's text, or the lines, items or rows. A table's first names its columns, and may be empty."""
    anchor: str = ""
    """Where it is, if its heading does not say, as with a page of a PDF."""


Element = Heading | Block
