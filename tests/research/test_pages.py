"""Page reading. Every transport and resolver here is handed in, or is a server of the test's own on loopback."""

import asyncio
import gzip
import ssl

import httpx2
import pytest
import trustme

from greenroom.core.addresses import public_address
from greenroom.core.errors import NotSent, Refused, ServiceError, Uncertain
from greenroom.core.http import Http
from greenroom.integrations.research.pages import Pages
from greenroom.integrations.research.settings import ResearchSettings

PUBLIC = "93.184.215.14"
PROSE = "Glaciers carry boulders for hundreds of miles, and leave them behind on rock of a quite different kind."
PAGE = f"""<html><head><title>Erratics</title><script>var tracker = 1</script></head><body>
<nav><a href="/login">Log in here</a></nav><article><h1>Erratics</h1><p>{PROSE}</p>
<p>See <a href="moraine#top">Moraines</a>, <a href="https://elsewhere.example/">Another site</a>,
<a href="javascript:void(0)">Open menu</a> and <a href="//ice.example.org/cores">Ice cores</a>.</p></article>
</body></html>"""


class Web:
    """Answers in-process by Host header and path, and keeps what it was asked."""

    def __init__(self, answers=None, addresses=None, **settings):
        self.answers, self.addresses, self.asked = answers or {}, addresses or {}, []
        settings = ResearchSettings(**{"domains": ["example.org"], **settings})
        http = Http(httpx2.MockTransport(self.answer))
        self.pages = Pages(http, settings, lambda host: public_address(host, self.look_up))

    async def look_up(self, host):
        answers = self.addresses.get(host, [[PUBLIC]])
        return answers.pop(0) if len(answers) > 1 else answers[0]

    def answer(self, request):
        self.asked.append(request)
        answer = self.answers.get(request.headers["host"] + request.url.path, httpx2.Response(200, html=PAGE))
        return httpx2.Response(302, headers={"Location": answer}) if isinstance(answer, str) else answer


async def test_a_page_comes_as_its_main_text_and_the_links_that_may_be_followed():
    page = await Web().pages.read("https://example.org/ice/erratics")
    assert page.title == "Erratics"
    assert PROSE in page.text and "tracker" not in page.text and "Log in" not in page.text
    assert {link.title: link.url for link in page.links} == {
        "Moraines": "https://example.org/ice/moraine",
        "Ice cores": "https://ice.example.org/cores",
    }


@pytest.mark.parametrize(
    "target",
    [
        "https://elsewhere.example/",
        "//elsewhere.example/",
        "https://example.org.elsewhere.example/",
        "https://notexample.org/",
        "https://example.org@elsewhere.example/",
        "https://user:word@example.org/",
        "https://example.org:8443/",
        "ftp://example.org/",
        "file:///notes.txt",
    ],
)
async def test_a_redirect_cannot_leave_the_allowlist(target):
    web = Web({"example.org/": target})
    with pytest.raises(ServiceError):
        await web.pages.read("https://example.org/")
    assert len(web.asked) == 1


async def test_redirects_within_the_allowlist_are_followed_but_not_for_ever():
    web = Web({"example.org/": "https://www.example.org/a", "www.example.org/a": "b", "example.org/loop": "/loop"})
    assert (await web.pages.read("https://example.org/")).url == "https://www.example.org/b"
    with pytest.raises(Refused, match="5 redirects"):
        await web.pages.read("https://example.org/loop")


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 10.1.2.3 172.16.0.9 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 192.0.0.8 ::1 :: fe80::1
    fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::""".split(),
)
async def test_a_host_with_any_private_address_is_never_contacted(address):
    web = Web({"example.org/": "https://inner.example.org/"}, {"inner.example.org": [[PUBLIC, address]]})
    with pytest.raises(Refused, match="not at a public address"):
        await web.pages.read("https://example.org/")
    assert [request.headers["host"] for request in web.asked] == ["example.org"]


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:21f::1"])
async def test_the_request_goes_to_the_address_that_was_checked(address):
    web = Web(addresses={"example.org": [[address], ["10.0.0.1"]]})
    await web.pages.read("https://example.org/")
    assert [(each.url.host, each.headers["host"]) for each in web.asked] == [(address, "example.org")]


async def test_the_certificate_must_be_the_named_hosts_though_the_address_is_pinned():
    authority, serving, trusting = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("a.example.org").configure_cert(serving)
    authority.configure_trust(trusting)

    async def keep_alive(reader, writer):
        while line := await reader.readline():
            if line == b"\r\n":
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 5\r\n\r\nhello")
        writer.close()

    async def own_server(host):
        return "127.0.0.1"

    async with await asyncio.start_server(keep_alive, "127.0.0.1", 0, ssl=serving) as server:
        good, other = (f"https://{name}.example.org:{server.sockets[0].getsockname()[1]}/" for name in "ab")
        http = Http(httpx2.AsyncHTTPTransport(verify=trusting))
        pages = Pages(http, ResearchSettings(domains=["example.org"], pages=[good, other]), own_server)
        assert (await pages.read(good)).text == "hello"
        with pytest.raises(NotSent, match="CERTIFICATE_VERIFY_FAILED"):
            await pages.read(other)
        await http.close()


async def endless():
    while True:
        yield b"<p>more</p>" * 1000


async def stalled():
    yield b"<p>"
    await asyncio.Event().wait()


async def test_size_and_time_are_bounded():
    packed = gzip.compress(b"a" * 3_000_000)
    answers = {
        "example.org/endless": httpx2.Response(200, content=endless()),
        "example.org/packed": httpx2.Response(200, content=packed, headers={"Content-Encoding": "gzip"}),
        "example.org/tags": httpx2.Response(200, html="<b>" * 100_000),
        "example.org/stalled": httpx2.Response(200, content=stalled()),
    }
    for path, why in (("endless", "2,000,000 bytes"), ("packed", "2,000,000 bytes"), ("tags", "30,000 elements")):
        with pytest.raises(ServiceError, match=why):
            await Web(answers).pages.read(f"https://example.org/{path}")
    with pytest.raises(Uncertain, match=r"0\.05 s"):
        await Web(answers, timeout_seconds=0.05).pages.read("https://example.org/stalled")


@pytest.mark.parametrize(
    ("kind", "head", "encoding"),
    [
        ("text/html; charset=iso-8859-1", "", "latin-1"),
        ("text/html", '<meta charset="windows-1252">', "cp1252"),
        ("text/html", '<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-15">', "iso-8859-15"),
        ("text/html; charset=nonsense", "", "utf-8-sig"),
        ("text/html", "", "utf-16"),
    ],
)
async def test_other_charsets_read_correctly(kind, head, encoding):
    body = f"<html><head>{head}</head><body><p>Un café près du glacier. {PROSE}</p></body></html>".encode(encoding)
    web = Web({"example.org/": httpx2.Response(200, content=body, headers={"Content-Type": kind})})
    assert "Un café près" in (await web.pages.read("https://example.org/")).text


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (httpx2.Response(200, content=b"%PDF", headers={"Content-Type": "application/pdf"}), "not a page of text"),
        (httpx2.Response(200, html="<html><body><script>app()</script></body></html>"), "no text"),
        (httpx2.Response(200, html=""), "no text"),
        (httpx2.Response(404), "answered 404"),
    ],
)
async def test_what_is_not_a_page_is_refused_with_the_reason(answer, why):
    with pytest.raises(Refused, match=why):
        await Web({"example.org/": answer}).pages.read("https://example.org/")


async def test_a_page_cannot_choose_a_codec_that_is_no_character_set():
    answer = httpx2.Response(200, content=b"well-read", headers={"Content-Type": "text/plain; charset=punycode"})
    assert (await Web({"example.org/": answer}).pages.read("https://example.org/")).text == "well-read"


async def test_an_element_with_endless_attributes_is_refused_before_it_is_built():
    attributes = " ".join(f"a{number}=1" for number in range(5000))
    web = Web({"example.org/": httpx2.Response(200, html=f"<html><body><p {attributes}>{PROSE}</p></body></html>")})
    with pytest.raises(Refused, match="attributes"):
        await web.pages.read("https://example.org/")
