"""Turns an RSS or Atom document into headlines. Each item is parsed alone, so a broken one costs only itself."""

import codecs
import html
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import islice, pairwise
from typing import Any
from urllib.parse import urljoin

from greenroom.core.charsets import decoded
from greenroom.core.errors import Refused
from greenroom.core.text import one_line, printable
from greenroom.features.events.settings import MAX_TEXT, web_address

_ENTRIES = 50
_ENCODING = re.compile(rb"""encoding=["']([\w-]+)""")
_FEED = re.compile(r"<(?:rss|(?:atom:)?feed|rdf:RDF)[\s>]")
_ITEM = re.compile(r"<(?:item|(?:atom:)?entry)[\s>]")
_REFERENCE = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?:#?\w{1,32};)?", re.DOTALL)
_SUMMARIES = ("description", "summary", "content", "content:encoded")
_DATES = ("pubDate", "published", "updated", "dc:date")


@dataclass(frozen=True)
class Headline:
    title: str
    summary: str
    url: str
    published_at: float | None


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


def _headline(item: str, address: str) -> Headline | None:
    fields: dict[str, str] = {}
    for child in _element(item).iterchildren("*"):
        name = child.tag.removeprefix("{http://www.w3.org/2005/Atom}").removeprefix("atom:")
        is_aside = child.get("rel", "alternate") != "alternate" or child.get("isPermaLink") == "false"
        if not is_aside and (text := child.get("href") or " ".join(child.itertext()).strip()):
            fields.setdefault(name, text)

    def first(*names: str) -> str:
        return next(filter(None, map(fields.get, names)), "")

    link = first("link") or (first("guid", "id") if first("guid", "id").startswith("http") else "")
    title, summary = _plain(first("title"), 200), _plain(first(*_SUMMARIES), 400)
    if not (title or summary) or len(link) > MAX_TEXT:
        return None
    url = web_address(urljoin(address, link)) if link else ""
    return Headline(title or summary, summary if title else "", url, _time(first(*_DATES)))


def read_headlines(body: bytes, address: str) -> list[Headline]:
    """The headlines in a document. Relative links start from `address`."""
    declared, is_wide = _ENCODING.search(body[:200]), body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = decoded(body, "utf-16" if is_wide else declared[1].decode() if declared else None)
    if not _FEED.search(text):
        raise Refused("it is not an RSS or Atom feed")
    starts = [found.start() for found in islice(_ITEM.finditer(text), _ENTRIES + 1)]
    headlines = []
    for start, end in islice(pairwise([*starts, len(text)]), _ENTRIES):
        # Where nothing can be recovered, lxml gives None or a SyntaxError.
        with suppress(ValueError, SyntaxError, AttributeError):
            headlines.append(_headline(text[start:end], address))
    return [*filter(None, headlines)]
