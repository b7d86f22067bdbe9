"""Turns an RSS or Atom document into headlines. Each item is parsed alone, so a broken one costs only itself."""

import codecs
import html
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from itertools import islice, pairwise
from typing import Any
from urllib.parse import urljoin

from greenroom.core.charsets import decoded
from greenroom.core.errors import Refused
from greenroom.core.html_walk import visible_text
from greenroom.core.text import one_line, printable
from greenroom.features.events.settings import MAX_TEXT, web_address

MOST_ITEMS = 10_000
_LONGEST_MARKUP = 200_000
_HTML = re.compile(r"</[a-z][a-z0-9]*>|<(?:p|br|hr|li|img|b|i)[\s/>]|&#?\w{1,32};", re.IGNORECASE)
_ENCODING = re.compile(rb"""encoding=["']([\w-]+)""")
_FEED = re.compile(r"<(?:rss|(?:atom:)?feed|rdf:RDF)[\s>]")
_ITEM = re.compile(r"<(?:item|(?:atom:)?entry)[\s>]")
_LONGEST_HEAD = 5000
_FEED_TITLE = re.compile(r"<(?:atom:)?title[^<>]{0,99}>\s{0,99}(?:<!\[CDATA\[)?([^<\]]{0,500})")
_REFERENCE = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?:#?\w{1,32};)?", re.DOTALL)
_SUMMARIES = ("description", "summary", "content", "content:encoded")
_DATES = ("pubDate", "published", "updated", "dc:date")


@dataclass(frozen=True)
class Headline:
    title: str
    url: str
    published_at: float | None
    id: str
    markup: str
    feed_title: str

    @property
    def wording(self) -> tuple[str, str]:
        return self.title, self.markup

    @cached_property
    def text(self) -> str:
        """The whole text, with a line to each heading, paragraph or point."""
        shown = visible_text(self.markup) if _HTML.search(self.markup) else self.markup
        lines = (" ".join(line.split()) for line in printable(shown).splitlines())
        return "\n".join(filter(None, lines))


def _plain(markup: str, length: int) -> str:
    return printable(one_line(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", " ", markup)), length))


def _time(text: str) -> float | None:
    for read in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = read(text[:100])
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


def _element(item: str) -> Any:
    """Feeds use HTML's entities and bare ampersands, which XML lacks."""
    from lxml import etree  # type: ignore[import-untyped]

    mended = _REFERENCE.sub(lambda found: found[1] or html.escape(html.unescape(found[0])), item)
    return etree.fromstring(printable(mended), etree.XMLParser(recover=True, resolve_entities=False))


def _inside(element: Any) -> str:
    """An element's text, or its markup if it holds elements, as XHTML and unescaped HTML do."""
    from lxml import etree

    children = (etree.tostring(child, encoding="unicode") for child in element)
    return "".join((element.text or "", *children)).strip()


def _absolute(link: str, address: str) -> str:
    """Empty for what is no web address, so that the item is not lost with its link."""
    with suppress(ValueError):
        if link and len(url := urljoin(address, link)) <= MAX_TEXT:
            return web_address(url)
    return ""


def _headline(item: str, address: str, feed_title: str) -> Headline | None:
    fields: dict[str, str] = {}
    for child in (element := _element(item)).iterchildren("*"):
        name = child.tag.removeprefix("{http://www.w3.org/2005/Atom}").removeprefix("atom:")
        if name == "guid" and child.get("isPermaLink") == "false":
            name = "opaque guid"
        if child.get("rel", "alternate") == "alternate" and (text := child.get("href") or _inside(child)):
            fields.setdefault(name, text)

    def first(*names: str) -> str:
        return next(filter(None, map(fields.get, names)), "")

    link = first("link") or (first("guid", "id") if first("guid", "id").startswith("http") else "")
    title, markup = _plain(first("title"), 200), max(map(first, _SUMMARIES), key=len)[:_LONGEST_MARKUP]
    if not (title := title or _plain(markup, 200)):
        return None
    item_id = first("guid", "opaque guid", "id") or element.get("rdf:about", "")
    return Headline(
        title, _absolute(link, address), _time(first(*_DATES)), item_id, "" if markup == title else markup, feed_title
    )


def read_headlines(body: bytes, address: str) -> list[Headline]:
    """The headlines in a document. Relative links start from `address`."""
    declared, is_wide = _ENCODING.search(body[:200]), body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = decoded(body, "utf-16" if is_wide else declared[1].decode() if declared else None)
    if not _FEED.search(text):
        raise Refused("it is not an RSS or Atom feed")
    starts = [found.start() for found in islice(_ITEM.finditer(text), MOST_ITEMS + 1)]
    if len(starts) > MOST_ITEMS:
        raise Refused(f"it has more than the limit of {MOST_ITEMS:,} items")
    named = _FEED_TITLE.search(text[: min([_LONGEST_HEAD, *starts[:1]])])
    headlines, feed_title = [], _plain(named[1], 100) if named else ""
    for start, end in pairwise([*starts, len(text)]):
        # Where nothing can be recovered, lxml gives None or a SyntaxError.
        with suppress(ValueError, SyntaxError, AttributeError):
            headlines.append(_headline(text[start:end], address, feed_title))
    return [*filter(None, headlines)]
