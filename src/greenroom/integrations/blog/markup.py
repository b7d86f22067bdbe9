"""Makes a model's Markdown harmless to whatever publishes it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from greenroom.core.sentences import sentence_ends
from greenroom.core.text import clip, printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_SHORTEST_EXCERPT = 60
_FENCE = re.compile(r" {0,3}(`{3,}+|~{3,}+)([^`]*)")
_INLINE = re.compile(
    r"""(?P<link>\[(?P<words>[^\[\]\n]{1,200})\]\((?P<url>https?://[\w.:/?=&%#+~@,;!*-]+)\))
    | `(?P<code>[^`\n]+)` | (?P<bare>(?<![\w/])https?://[\w.:/?=&%#+~@,;!*-]*[\w/])""",
    re.VERBOSE,
)
# What can open a tag, a template, an attribute list, a link, a code block or a formula.
_ACTIVE = re.compile(r"[&<{\[]|`{3,}|~{3,}|\${2,}")
_LOOKALIKES = str.maketrans('<>{}[]"', "‹›()()”", "\ufffe\uffff")


def _inert(text: str) -> str:
    return _ACTIVE.sub(lambda found: "".join(f"&#{ord(sign)};" for sign in found.group()), text)


def _inline(found: re.Match[str]) -> str:
    if found["link"]:
        return f"[{_inert(found['words'])}]({found['url']})"
    if found["bare"]:
        return found["bare"]
    # Entities are not decoded between backticks, so code that needs them is shown as ordinary text.
    return _inert(re.sub(r"[*_\\]", r"\\\g<0>", found["code"])) if _ACTIVE.search(found["code"]) else found.group()


def _prose(text: str) -> str:
    parts, position = [], 0
    for found in _INLINE.finditer(text):
        parts += [_inert(text[position : found.start()]), _inline(found)]
        position = found.end()
    joined = "".join([*parts, _inert(text[position:])])
    # Pieces that were harmless apart can meet to form a fence.
    return re.sub(r"`{3,}|~{3,}|\${2,}", lambda run: _inert(run.group()), joined).strip("\n")


def _code(text: str) -> str:
    """A code block without templates, which are expanded even there, or a language, which can name a hook."""
    fence = "~" * max([3, *(len(run) + 1 for run in re.findall("~+", text))])
    return f"{fence}\n{re.sub('{(?=[{%])', '{ ', text)}{fence}"


def _blocks(lines: list[str]) -> Iterator[str]:
    """Splits lines into safe prose and code. A fence opens code only if the same fence closes it."""
    closed_at: dict[int, int] = {}
    next_bare: dict[str, int] = {}
    for number in reversed(range(len(lines))):
        if fence := _FENCE.fullmatch(lines[number]):
            if fence[1] in next_bare:
                closed_at[number] = next_bare[fence[1]]
            if not fence[2].strip(" \t"):
                next_bare[fence[1]] = number
    position = 0
    for start, end in reversed(closed_at.items()):
        if start >= position:
            yield _prose("\n".join(lines[position:start]))
            yield _code("".join(f"{line}\n" for line in lines[start + 1 : end]))
            position = end + 1
    yield _prose("\n".join(lines[position:]))


def safe_markdown(text: str) -> str:
    """Keeps headings, emphasis, lists, quotes, code and web links. HTML, Liquid and shortcodes become text."""
    return "\n\n".join(filter(None, _blocks(printable(text.replace("\r", "\n")).splitlines())))


def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable("image")


def to_html(text: str) -> str:
    return str(_parser().render(safe_markdown(text)))


def headline(text: str) -> str:
    """Makes a title or description harmless: themes print these unescaped, in attributes, or as Markdown."""
    return " ".join(printable(text).translate(_LOOKALIKES).split())


def excerpt(text: str, length: int = 200) -> str:
    """The opening prose, without its markup."""
    tokens = _parser().parse(text)
    paragraphs = (token for before, token in pairwise(tokens) if before.type == "paragraph_open")
    prose = " ".join(
        "".join(" " if child.type.endswith("break") else child.content for child in paragraph.children or ())
        for paragraph in paragraphs
    )
    prose = " ".join((prose or text).split())
    ends = [end for end in sentence_ends(prose[: 2 * length]) if _SHORTEST_EXCERPT < end <= length + 1]
    return prose[: ends[-1]].rstrip() if ends and len(prose) > length else clip(prose, length)
