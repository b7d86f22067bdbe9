"""Makes a model's Markdown harmless to whatever publishes it."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from greenroom.core.text import one_line, printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FENCED = re.compile(r"^ {0,3}(`{3,}|~{3,})[^`\n]*\n(.*?)^ {0,3}\1[ \t]*$", re.MULTILINE | re.DOTALL)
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
    """Templates are expanded even in code, and a language can name a hook that passes HTML through."""
    fence = "~" * max([3, *(len(run) + 1 for run in re.findall("~+", text))])
    return f"{fence}\n{re.sub('{(?=[{%])', '{ ', text)}{fence}"


def safe_markdown(text: str) -> str:
    """Keeps headings, emphasis, lists, quotes, code and web links. HTML, Liquid and shortcodes become text."""
    pieces = _FENCED.split("\n".join(printable(text.replace("\r", "\n")).splitlines()))
    blocks = (_code(piece) if index % 3 else _prose(piece) for index, piece in enumerate(pieces) if index % 3 != 1)
    return "\n\n".join(filter(None, blocks))


def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable("image")


def to_html(text: str) -> str:
    return str(_parser().render(safe_markdown(text)))


def headline(text: str) -> str:
    """For a title or a description, which themes print unescaped, in attributes, or as Markdown."""
    return " ".join(printable(text).translate(_LOOKALIKES).split())


def excerpt(text: str, length: int = 200) -> str:
    """The opening prose, without its markup."""
    tokens = _parser().parse(text)
    paragraphs = (token for before, token in pairwise(tokens) if before.type == "paragraph_open")
    prose = " ".join(
        "".join(" " if child.type.endswith("break") else child.content for child in paragraph.children or ())
        for paragraph in paragraphs
    )
    shortened = one_line(prose or text, length)
    sentences = re.match(r".{60,}[.!?](?= |$)", shortened)
    return sentences.group() if sentences else shortened
