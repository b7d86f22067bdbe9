"""Reads plain text, with the headings, lists and indented code that its writers agree on."""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby

from greenroom.features.notes.blocks import Block, Element, Form, Heading

ITEM = re.compile(r"\s{0,8}(?:[-*+•◦▪]|\d{1,3}[.)])\s")
_RULE = re.compile(r"""([=~^*#"+-])\1{2,}""")
_MARKED_HEADING = re.compile(r"(#{1,6}|={1,6}) +(\S.*)")
_COLUMNS = re.compile(r"\S {3,}\S|\S\t|\|")
_LONGEST_HEADING = 100


def _paragraphs(text: str) -> Iterator[list[str]]:
    """Runs of lines between blank ones. A fence holds its code together."""
    lines: list[str] = []
    is_fenced = False
    for line in map(str.rstrip, text.splitlines()):
        is_fence = line.startswith("```")
        if lines and not is_fenced and (is_fence or not line):
            yield lines
            lines = []
        lines += [line] if line or is_fenced else []
        is_fenced ^= is_fence
        if is_fence and not is_fenced:
            yield lines
            lines = []
    yield from filter(None, [lines])


def _heading(lines: list[str], styles: dict[str, int]) -> tuple[Heading | None, list[str]]:
    """The heading that a paragraph opens with, and the rest. Each style of underlining is one level."""
    if marked := _MARKED_HEADING.fullmatch(lines[0]):
        return Heading(len(marked[1]), marked[2]), lines[1:]
    if lines[0].startswith(("[", "----")):  # AsciiDoc's blocks
        return None, lines
    top = int(bool(_RULE.fullmatch(lines[0])))
    if len(lines) > top + 1 and _RULE.fullmatch(rule := lines[top + 1]) and len(lines[top]) <= _LONGEST_HEADING:
        return Heading(styles.setdefault(f"{top}{rule[0]}", len(styles) + 1), lines[top].strip()), lines[top + 2 :]
    if lines[0].isupper() and lines[0].replace(" ", "").isalpha() and len(lines[0]) <= _LONGEST_HEADING // 2:
        return Heading(styles.setdefault("capitals", len(styles) + 1), lines[0].strip()), lines[1:]
    return None, lines


def _block(lines: list[str]) -> Block:
    if lines[0].startswith(("```", "----")):
        return Block(Form.CODE, tuple(line for line in lines if not line.startswith("```") and line.strip("-")))
    if ITEM.match(lines[0]):
        items: list[str] = []
        for line in lines:
            items.append(line if ITEM.match(line) else f"{items.pop()} {line.strip()}")
        return Block(Form.LIST, tuple(items))
    if all(line[0] in " \t" for line in lines):
        return Block(Form.CODE, tuple(lines))
    if len(lines) > 2 and all(_COLUMNS.search(line) or line.startswith(("+-", "+=", "--", "==")) for line in lines):
        return Block(Form.TABLE, tuple(lines))
    return Block(Form.PROSE, ("\n".join(lines),))


def _elements(text: str) -> Iterator[Element]:
    styles: dict[str, int] = {}
    for paragraph in _paragraphs(text):
        heading, lines = _heading(paragraph, styles)
        yield from filter(None, (heading, lines and _block(lines)))


def read_plain(text: str) -> Iterator[Element]:
    """A blank line ends neither code nor a list."""
    for form, group in groupby(_elements(text), lambda each: isinstance(each, Block) and each.form):
        if form not in (Form.CODE, Form.LIST):
            yield from group
            continue
        blocks = [each.parts for each in group if isinstance(each, Block)]
        if form is Form.CODE:
            yield Block(form, tuple(textwrap.dedent("\n\n".join(map("\n".join, blocks))).splitlines()))
        else:
            yield Block(Form.LIST, tuple(item for parts in blocks for item in parts))
