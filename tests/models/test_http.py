"""The HTTP policy, through real proxies on loopback."""

import asyncio
import base64
import os
import socket
import ssl
from contextlib import suppress
from unittest import mock

import pytest
import trustme

from greenroom.app.doctor.examination import examine
from greenroom.app.opening import OpenHome
from greenroom.character.home import Home
from greenroom.core.errors import NotSent
from greenroom.core.http import Http, Reply
from tests.support.live import LiveHome
from tests.support.servers import closed_port

HOST, PASSWORD = "api.example.test", "hunter2"


class Network:
    """One site, and a proxy that speaks HTTP and SOCKS and leads only there."""

    def __init__(self):
        self.proxied = []

    async def site(self, reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\n{}")
        writer.close()

    async def proxy(self, reader, writer):
        if await reader.readexactly(1) == b"\x05":
            heard = b""
            for answer in (b"\x05\x02", b"\x01\x00", b"\x05\x00\x00\x01" + bytes(6)):
                heard += await reader.read(300)
                writer.write(answer)
        else:
            heard = await reader.readuntil(b"\r\n\r\n")
            heard += base64.b64decode(heard.partition(b"Basic ")[2].partition(b"\r")[0])
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.proxied.append(heard)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.tls_port)
        await asyncio.gather(self._pipe(reader, far_writer), self._pipe(far_reader, writer))

    async def _pipe(self, reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()


@pytest.fixture
async def network(tmp_path, monkeypatch):
    made, authority, tls = Network(), trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(HOST).configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **options: look_up("127.0.0.1", *rest, **options))
    handlers = (made.site, tls), (made.site, None), (made.proxy, None)
    servers = [await asyncio.start_server(handler, "127.0.0.1", 0, ssl=context) for handler, context in handlers]
    made.tls_port, made.plain_port, port = (server.sockets[0].getsockname()[1] for server in servers)
    made.url, made.address = f"https://{HOST}:{made.tls_port}/", f"ada:{PASSWORD}@127.0.0.1:{port}"
    with mock.patch.dict(os.environ, SSL_CERT_FILE=str(tmp_path / "ca.pem")):
        yield made
    for server in servers:
        server.close()


async def get(url, http=None):
    http = http or Http()
    try:
        return (await http.request("GET", url)).status
    finally:
        await http.close()


@pytest.mark.parametrize(
    "setting", ["HTTPS_PROXY=http://", "https_proxy=", "ALL_PROXY=socks5://", "all_proxy=socks://"]
)
async def test_a_proxy_in_the_env_file_is_used(network, tmp_path, serve, setting):
    key, _, scheme = setting.partition("=")
    LiveHome(tmp_path, serve).set_env(**{key: scheme + network.address})
    open_home = OpenHome.open(Home(tmp_path))
    assert await get(network.url, open_home.runtime.surroundings.http) == 200
    await open_home.close()

    (heard,) = network.proxied
    assert HOST.encode() in heard and PASSWORD.encode() in heard
    assert not [each for each in await examine(Home(tmp_path)) if each.status == "fail" or key in each.message]


async def test_a_download_takes_the_same_way(network, monkeypatch):
    from huggingface_hub import close_session, constants, get_session

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    Http(environment={"ALL_PROXY": f"socks://{network.address}"})
    close_session()
    reply = await asyncio.to_thread(lambda: get_session().get(network.url))
    assert (reply.status_code, len(network.proxied)) == (200, 1)


async def test_no_proxy_sees_a_private_request_in_the_clear_or_one_that_is_excepted(network):
    os.environ.update(ALL_PROXY=f"http://{network.address}", NO_PROXY="example.test")
    for url in (network.url, f"http://gpu.lan:{network.plain_port}", f"http://localhost:{network.plain_port}"):
        assert await get(url) == 200
    assert network.proxied == []


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("ALL_PROXY", "gopher://ada:{password}@127.0.0.1"),
        ("HTTPS_PROXY", "http://ada:{password}@127.0.0.1:99999"),
        ("https_proxy", "http://[{password}"),
        ("HTTPS_PROXY", "http://ada:{password}@127.0.0.1:{closed}"),
        ("ALL_PROXY", "socks5://ada:{password}@127.0.0.1:{not_a_proxy}"),
        ("SSL_CERT_FILE", "missing.pem"),
    ],
)
async def test_a_bad_variable_is_named_and_spares_this_machine(network, key, value):
    async def hang_up(reader, writer):
        await reader.read(100)
        writer.close()

    async with await asyncio.start_server(hang_up, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        os.environ[key] = value.format(password=PASSWORD, closed=closed_port(), not_a_proxy=port)
        assert await get(f"http://127.0.0.1:{network.plain_port}") == 200
        with pytest.raises(NotSent, match=key) as raised:
            await get(network.url)
    assert PASSWORD not in str(raised.value)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (rb'{"a\udc00": ["\ud83d!", "\uD83D\uDE00", "\\ud83d"]}', {"a\ufffd": ["\ufffd!", "😀", r"\ud83d"]}),
        (rb'"\ud83d\ud83d\ude00\\\ud83d"', "\ufffd😀\\\ufffd"),
        (b'["caf\xe9"]', ["caf\ufffd"]),
        (b"[" * 500 + rb'"\ud83d"' + b"]" * 500, None),
        (b"<html>\xff", None),
    ],
    ids=range(5),
)
def test_a_broken_character_costs_only_itself(body, expected):
    assert Reply(200, {}, body).json == expected
