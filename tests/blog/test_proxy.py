import asyncio
import json

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from greenroom.core.errors import Refused
from greenroom.core.http import Http
from greenroom.integrations.blog.images.pictures import from_data_uri
from greenroom.integrations.blog.images.proxy import MAX_BODY_BYTES, MOST_QUEUED, Proxy, Upstream
from tests.support.servers import Command, closed_port, wait_until

KEY = "a-key-for-this-test"


class Rig:
    def __init__(self, ollama=None, context_tokens=None):
        self.relayed, self.orders, self.busy, self.may_finish = [], [], 0, asyncio.Event()
        self.may_finish.set()
        upstream = Upstream(Http(httpx2.MockTransport(ollama or self.ollama)), "http://ollama.test", context_tokens)
        transport = httpx2.ASGITransport(Proxy(KEY, self.paint, upstream).app)
        self.client = httpx2.AsyncClient(transport=transport, base_url="http://proxy.test", headers={"X-API-Key": KEY})

    def ollama(self, request):
        self.relayed.append(request)
        return httpx2.Response(
            200, content=b'{"a":1}\n{"done":true}\n', headers={"Content-Type": "application/x-ndjson"}
        )

    async def paint(self, order):
        self.orders.append(order)
        self.busy += 1
        await self.may_finish.wait()
        assert self.busy == 1
        self.busy -= 1
        if order.prompt == "fail":
            raise Refused("out of memory")
        return order.prompt.encode()

    def image(self, **order):
        return self.client.post("/api/generate-image", json=order)


@pytest.mark.parametrize("key", [b"", b"wrong", KEY[:-1].encode(), "clé".encode()])
async def test_every_route_needs_the_key(key):
    rig = Rig()
    for path in ("/api/generate-image", "/api/chat", "/anything"):
        assert (await rig.client.post(path, json={"prompt": "a"}, headers={"X-API-Key": key})).status_code == 403
    assert not rig.relayed and not rig.orders


async def test_model_management_is_refused_however_it_is_spelt():
    rig = Rig()
    paths = "pull push create copy delete blobs/sha256:0 signout chat/%2e%2e/pull PULL pull/ chat%2f..%2fpull".split()
    for method in ("POST", "DELETE", "GET"):
        for path in paths:
            assert (await rig.client.request(method, f"/api/{path}", json={"model": "m"})).status_code == 403
    assert not rig.relayed


@pytest.mark.parametrize("path", ["/api/chat", "/api/generate"])
@pytest.mark.parametrize(("context_tokens", "sent"), [(None, 99), (8192, 8192)])
async def test_inference_is_relayed_without_the_key(path, context_tokens, sent):
    rig = Rig(context_tokens=context_tokens)
    reply = await rig.client.post(path, json={"model": "m", "options": {"num_ctx": 99, "seed": 1}})
    assert reply.text.splitlines() == ['{"a":1}', '{"done":true}'] and "ndjson" in reply.headers["content-type"]
    (relayed,) = rig.relayed
    assert relayed.url.path == path and "x-api-key" not in relayed.headers
    assert json.loads(relayed.content) == {"model": "m", "options": {"num_ctx": sent, "seed": 1}}


async def test_an_ollama_that_is_down_gives_503():
    def down(request):
        raise httpx2.ConnectError("refused")

    assert (await Rig(down).client.post("/api/chat", json={})).status_code == 503


async def test_images_take_turns_and_a_full_queue_is_refused_while_chat_goes_on():
    rig = Rig()
    rig.may_finish.clear()
    asked = [asyncio.ensure_future(rig.image(prompt=f"picture {number}")) for number in range(MOST_QUEUED + 1)]
    (turned_away,), _ = await asyncio.wait(asked, return_when=asyncio.FIRST_COMPLETED)
    assert turned_away.result().status_code == 503 and len(rig.orders) == 1
    assert (await rig.client.post("/api/chat", json={})).status_code == 200
    rig.may_finish.set()
    replies = [reply.json() for reply in await asyncio.gather(*asked) if reply.status_code == 200]
    assert [from_data_uri(reply["data_uri"]).decode() for reply in replies] == [order.prompt for order in rig.orders]
    assert len(replies) == MOST_QUEUED
    assert (replies[0]["success"], replies[0]["format"], replies[0]["size"]) == (True, "png", "1024x576")


async def test_bad_orders_are_refused_and_a_failure_does_not_block_the_queue():
    rig = Rig()
    assert "width" in (await rig.image(prompt="a", width=100_000)).json()["detail"]
    assert (await rig.client.post("/api/generate-image", content=b"[")).status_code == 400
    assert (await rig.client.post("/api/chat", content=b" " * (MAX_BODY_BYTES + 1))).status_code == 413
    assert (await rig.image(prompt="fail")).json()["error"] == "out of memory"
    assert (await rig.image(prompt="a", seed=None, negative_prompt=None)).status_code == 200


@pytest.mark.parametrize(
    ("host", "url"),
    [
        (None, "http://localhost:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("gpu:1234", "http://gpu:1234"),
        ("https://gpu.example/", "https://gpu.example"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, url):
    assert Upstream.named_in({"OLLAMA_HOST": host}.get, Http()).url == url


def test_the_command_needs_a_key_and_then_relays(tmp_path, serve):
    async def chat(request):
        return JSONResponse(await request.json())

    greenroom, port = Command(tmp_path), closed_port()
    assert "OLLAMA_PROXY_API_KEY" in greenroom("proxy", expect=1).stderr
    ollama = serve(Starlette(routes=[Route("/api/chat", chat, methods=["POST"])]))
    (tmp_path / ".env").write_text(f"OLLAMA_PROXY_API_KEY={KEY}\nOLLAMA_HOST={ollama}\nNUM_CTX_OLLAMA=4096\n")

    def ask():
        try:
            return httpx2.post(f"http://127.0.0.1:{port}/api/chat", json={}, headers={"X-API-Key": KEY}, timeout=60)
        except httpx2.ConnectError:
            return None

    with greenroom.running("proxy", "--port", port):
        assert wait_until(ask).json() == {"options": {"num_ctx": 4096}}
