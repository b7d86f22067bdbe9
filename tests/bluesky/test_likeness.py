"""The sandbox answers awkward requests as the reference servers do."""

import httpx2

from scripts.bluesky_users import POSTS
from tests.bluesky.test_writing import FAMILY


async def test_the_same_requests_get_the_same_verdicts(bluesky):
    on = bluesky()
    keys, transport = on.theatre.cast[0].secrets, httpx2.ASGITransport(on.sandbox.apps[on.sandbox.host])
    async with httpx2.AsyncClient(transport=transport, base_url="http://localhost/xrpc/") as client:
        login = {"identifier": keys["BLUESKY_HANDLE"], "password": keys["BLUESKY_APP_PASSWORD"]}
        session = (await client.post("com.atproto.server.createSession", json=login)).json()
        where = {"repo": session["did"], "collection": POSTS, "rkey": "3laaaaaaaaaa2"}

        async def verdict(name, json=None, token=session["accessJwt"], **query):
            method = "POST" if json is not None or "refresh" in name else "GET"
            reply = await client.request(
                method, name, json=json, params=query, headers={"authorization": f"Bearer {token}"}
            )
            return reply.json().get("error", "ok") if reply.status_code in (200, 400) else reply.status_code

        def put(text, at="2027-01-01T00:00:00Z", **changes):
            record = {"$type": POSTS, "text": text, "createdAt": at}
            return verdict("com.atproto.repo.putRecord", {**where, "swapRecord": None, "record": record, **changes})

        for text in ("a" * 301, FAMILY * 121, "🇵🇹" * 301):
            assert await put(text) == "InvalidRequest"
        assert await put("no zone", "2027-01-01T00:00:00") == await put("no TID", rkey="first") == "InvalidRequest"
        assert await verdict("com.atproto.repo.getRecord", **where) == "RecordNotFound"
        assert [await put(text) for text in (FAMILY * 120, FAMILY * 120, "other")] == ["ok", "ok", "InvalidSwap"]
        assert await put("e\u0301🇵🇹👍🏽" * 100, rkey="3laaaaaaaaaa3") == "ok"
        assert [await verdict("com.atproto.repo.deleteRecord", where) for _ in range(2)] == ["ok", "ok"]
        uri = "at://{repo}/{collection}/3laaaaaaaaaa4".format(**where)
        assert await verdict("app.bsky.feed.getPostThread", uri=uri) == "NotFound"
        assert await verdict("app.bsky.feed.getPosts", uris=[uri] * 26) == "InvalidRequest"
        assert await verdict("com.atproto.server.getSession", token=session["refreshJwt"]) == "InvalidToken"
        assert await verdict("com.atproto.server.refreshSession", {}, session["refreshJwt"]) == "InvalidRequest"
        assert await verdict("com.atproto.server.refreshSession", token=session["refreshJwt"]) == "ok"
        assert await verdict("com.atproto.server.createSession", {**login, "password": "wrong"}) == 401
