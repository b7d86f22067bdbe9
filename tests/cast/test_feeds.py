"""Feeds as they are really written, and the keys in their addresses."""

import httpx2
import pytest

from greenroom.core.errors import Refused
from greenroom.core.http import Http
from greenroom.features.events.news import read_feed

SOUND = "<item><title>Tides turn</title><link>/tides</link></item>"


def rss(*items):
    return f'<rss version="2.0"><channel><title>News</title>{"".join(items)}</channel></rss>'


async def read(body, address="https://news.example/rss"):
    return await read_feed(Http(httpx2.MockTransport(lambda _: httpx2.Response(200, content=body))), address)


@pytest.mark.parametrize(
    "broken",
    [
        "<item><title>Half &#xD83D; an emoji</title></item>",
        "<item><title>&#99999999999999999999;</title></item>",
        "<item><title><![CDATA[Never closed</title></item>",
        "<item><title>Odd</title><link>https://[x</link><pubDate>31 Feb 99999</pubDate></item>",
        "<item ><<<",
    ],
)
async def test_a_broken_item_costs_only_itself(broken):
    assert (await read(rss(broken, SOUND)))[-1].url == "https://news.example/tides"


async def test_rss_in_an_old_charset_with_html_entities_and_bare_ampersands():
    item = "<item><media:title>No</media:title><title>Café&nbsp;R&D</title><link>/a?b=1&copy=2&#038;c=3</link>"
    item += "<description><![CDATA[<p>Salt &amp; more</p>]]></description><dc:date>2027-01-01</dc:date></item>"
    (headline,) = await read(f'<?xml version="1.0" encoding="ISO-8859-1"?>{rss(item)}'.encode("latin-1"))
    assert (headline.title, headline.text, headline.published_at) == ("Café R&D", "Salt & more", 1_798_761_600)
    assert headline.url == "https://news.example/a?b=1&copy=2&c=3"


async def test_atom_with_xhtml_and_several_links():
    entry = '<entry><link rel="replies" href="/no"/><link href="/yes"/><title type="html">A &lt;b&gt;bold one</title>'
    entry += '<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>One</p><p>two</p></div></content>'
    entry += "<updated>2027-01-01T01:00:00+01:00</updated></entry>"
    (headline,) = await read(f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>'.encode("utf-16"))
    assert (headline.title, headline.text, headline.url) == ("A bold one", "One\ntwo", "https://news.example/yes")
    assert headline.published_at == 1_798_761_600


async def test_endless_blank_lines_are_read_in_one_pass():
    assert len(await read("\n" * 1_000_000 + rss(SOUND))) == 1


@pytest.mark.parametrize("address", ["http://ada:hunter2@news.example/rss", "http://news.example/rss?token=hunter2"])
async def test_a_key_in_an_address_stays_off_the_open_internet(address):
    with pytest.raises(Refused, match="https://"):
        await read(rss(SOUND), address)


@pytest.mark.parametrize("address", ["https://ada:hunter2@news.example/rss", "http://10.0.0.9/rss?token=hunter2"])
async def test_a_relative_link_does_not_inherit_the_feeds_key(address):
    (headline,) = await read(rss("<item><title>Tides</title><link>#tides</link></item>"), address)
    assert "hunter2" not in headline.url
