"""Walks a stranger's HTML in linear time."""

from collections.abc import Mapping

_DEEPEST = 256
_PIECE_BYTES = 1024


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
