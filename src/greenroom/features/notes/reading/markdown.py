"""Reads Markdown, by way of the HTML that it stands for."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt

from greenroom.features.notes.blocks import Element, Heading
from greenroom.features.notes.reading.html import read_html

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+) *\n(\w[\w-]* ?[:=].{0,4000}?)\n\1 *\n", re.DOTALL)
_TITLE = re.compile(r"""^title ?[:=] *+["']?+([^\n"]{0,200}[^\s"'])""", re.MULTILINE)
_TAG = re.compile(r"\s*</?([\w-]+)")
_MARKUP = frozenset("a b i u s p em strong code kbd tt br sub sup img span del small ul ol li details summary".split())
_OWN_ANCHOR = re.compile(r" ?\{:? ?#([\w-]{1,80}) ?\}\Z")


def _tag(_renderer: Any, tokens: Any, at: int, *_: Any) -> str:
    """`<name>` in a sentence is a placeholder, which a browser would swallow."""
    typed: str = tokens[at].content
    name = _TAG.match(typed)
    return escape(typed) if name and name[1].lower() not in _MARKUP else typed


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table")
    parser.add_render_rule("html_inline", _tag)
    return parser


def _anchored(heading: Heading) -> Heading:
    """With the anchor that it names, or the one that GitHub and the site generators give it."""
    if own := _OWN_ANCHOR.search(heading.text):
        return replace(heading, text=heading.text[: own.start()], anchor=own[1])
    return replace(heading, anchor=heading.anchor or re.sub(r"[^\w -]", "", heading.text.lower()).replace(" ", "-"))


def read_markdown(text: str) -> Iterator[Element]:
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if title := _TITLE.search(front[2]):
            yield Heading(0, title[1])
    for element in read_html(f"<body>{_parser().render(text)}"):
        yield _anchored(element) if isinstance(element, Heading) else element
