"""A page's main text and links, without its menus, scripts and comments."""

import codecs
import re
import warnings
from collections.abc import Mapping
from email.message import Message

from greenroom.core.charsets import decoded
from greenroom.core.errors import Refused
from greenroom.core.html_walk import HtmlWalk
from greenroom.core.http import Reply
from greenroom.core.text import one_line, printable
from greenroom.integrations.research.records import Lead, Page

# It would ask the owner for a SOCKS package on behalf of its own downloader, which is never used.
with warnings.catch_warnings(action="ignore"):
    import trafilatura

_MOST_ELEMENTS = 30_000
"""Extraction runs in a thread, which no timeout can stop, so its work is bounded beforehand."""
_MOST_ATTRIBUTES = 200
"""Of one element. The time to build it grows with their square."""
_MOST_LINKS = 200
_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_DECLARED = re.compile(rb"""<meta[^<>]+charset=["']?([\w-]+)""", re.IGNORECASE)
_FURNITURE = "ancestor::nav or ancestor::footer or ancestor::aside or ancestor::form"
_LINKS = f"//a[@href][not(contains(@rel, 'nofollow'))][not({_FURNITURE})]"


def _decoded(body: bytes, charset: str | None) -> str:
    """Decodes a page as a browser does: by the byte-order mark, the header, then the page's own word."""
    marked = next((name for mark, name in _MARKS.items() if body.startswith(mark)), None)
    declared = _DECLARED.search(body[:2048])
    return decoded(body, marked or charset or (declared.group(1).decode() if declared else "utf-8"))


def extract(url: str, reply: Reply) -> Page:
    header = Message()
    header["Content-Type"] = reply.headers.get("content-type", "text/html")
    kind = header.get_content_type()
    if kind not in ("text/html", "application/xhtml+xml", "text/plain", "text/markdown"):
        raise Refused(f"{url} is {one_line(kind, 60)}, not a page of text")
    source = printable(_decoded(reply.body, header.get_content_charset()))
    page = _from_html(url, source) if "html" in kind else Page(title="", url=url, text=source.strip())
    if not page.text:
        raise Refused(f"{url} has no text that can be read without running its scripts")
    return page.but(title=page.title or url.partition("://")[2])


class _Widest(HtmlWalk):
    attributes = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        super().start(tag, attributes)
        self.attributes = max(self.attributes, len(attributes))


def _from_html(url: str, source: str) -> Page:
    if source.count("<") > 2 * _MOST_ELEMENTS:
        raise Refused(f"{url} has more than {_MOST_ELEMENTS:,} elements")
    (widest := _Widest()).through(source)
    if widest.attributes > _MOST_ATTRIBUTES:
        raise Refused(f"{url} has an element with more than {_MOST_ATTRIBUTES} attributes")
    if (tree := trafilatura.load_html(source)) is None:
        return Page(title="", url=url, text="")
    anchors = ((one_line(each.text_content(), 70), each.get("href").strip()) for each in tree.xpath(_LINKS))
    links = tuple(Lead(title=text, url=target) for text, target in anchors if len(text) > 3)[:_MOST_LINKS]
    title = one_line(tree.findtext(".//title") or "", 100)
    text = trafilatura.extract(tree, include_comments=False, include_tables=False, fast=True)
    return Page(title=title, url=url, text=text or "", links=links)
