"""Walks a stranger's HTML in linear time."""

import re
from collections.abc import Mapping

from greenroom.core.patterns import lazy_pattern

_DEEPEST = 256
_PIECE_BYTES = 1024
_HIDDEN_TAGS = frozenset(("head", "script", "style", "template"))
_HIDDEN_STYLE = lazy_pattern(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BLOCKS = frozenset("blockquote br dd div dt h1 h2 h3 h4 h5 h6 hr li p pre table tr".split())


class HtmlWalk:
    """A target for lxml's parser, which balances the tags. Subclasses extend `start`, `end` and `data`."""

    depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.depth += 1

    def end(self, tag: str) -> None:
        self.depth -= 1

    def data(self, text: str) -> None:
        pass

    def close(self) -> None:
        pass

    def through(self, html: str) -> None:
        """Stops at absurd nesting, since the parser searches all open elements for each closing tag."""
        from lxml import etree  # type: ignore[import-untyped]

        parser, source = etree.HTMLParser(target=self, encoding="utf-8"), html.encode() + b"<p>"
        for start in range(0, len(source), _PIECE_BYTES):
            parser.feed(source[start : start + _PIECE_BYTES])
            if self.depth > _DEEPEST:
                return
        parser.close()


class _VisibleText(HtmlWalk):
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._hidden_depth = self._quote_depth = self._code_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        super().start(tag, attributes)
        hidden = tag in _HIDDEN_TAGS or "hidden" in attributes or _HIDDEN_STYLE.search(attributes.get("style", ""))
        self._hidden_depth += bool(hidden or self._hidden_depth)
        self._quote_depth += tag == "blockquote"
        self._code_depth += tag == "pre"
        self._separate(tag)

    def end(self, tag: str) -> None:
        super().end(tag)
        self._hidden_depth -= bool(self._hidden_depth)
        self._quote_depth -= tag == "blockquote"
        self._code_depth -= tag == "pre"
        if tag != "br":
            self._separate(tag)

    def _separate(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.pieces.append("\n> " if self._quote_depth else "\n")
        elif tag in ("td", "th"):
            self.pieces.append(" ")

    def data(self, text: str) -> None:
        if not self._hidden_depth:
            self.pieces.append(text if self._code_depth and not self._quote_depth else re.sub(r"\s+", " ", text))


def visible_text(html: str) -> str:
    """What HTML shows, with its lines and paragraphs, and with quotations marked as in plain text."""
    (walk := _VisibleText()).through(html)
    lines = (line.strip() for line in "".join(walk.pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line for line in lines if line != ">")).strip()
