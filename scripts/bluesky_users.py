"""People on Bluesky's reference servers, who act through its API. `.ci/bluesky` starts the servers."""

import time
from dataclasses import dataclass
from secrets import token_hex

import httpx2

from greenroom.core.clock import iso

POSTS = "app.bsky.feed.post"
_HTTP = httpx2.Client(trust_env=False, timeout=60, limits=httpx2.Limits(max_keepalive_connections=0))


def indexed(condition):
    """Waits for it to hold, since the servers list a write a moment after they take it."""
    for _ in range(1200):
        if result := condition():
            return result
        time.sleep(0.05)
    raise TimeoutError("the servers have not indexed a write within a minute")


def strong(post):
    return {"uri": post["uri"], "cid": post["cid"]}


@dataclass
class User:
    url: str
    handle: str
    did: str = ""
    token: str = ""

    @classmethod
    def new(cls, url, name):
        user = cls(url, f"{name}.test")
        account = {"handle": user.handle, "email": f"{name}@example.com", "password": token_hex(12)}
        session = user.call("com.atproto.server.createAccount", account)
        return cls(url, user.handle, session["did"], session["accessJwt"])

    def call(self, name, body=None, **query):
        headers = {"x-ratelimit-bypass": "stranger"} | ({"authorization": f"Bearer {self.token}"} if self.token else {})
        method, url = "GET" if body is None else "POST", f"{self.url}/xrpc/{name}"
        reply = _HTTP.request(method, url, json=body, params=query, headers=headers)
        assert reply.is_success, reply.text
        return reply.content and reply.json()

    def keys(self):
        """The lines of `.env` that put a character on this account."""
        password = self.call("com.atproto.server.createAppPassword", {"name": token_hex(4)})["password"]
        return {"BLUESKY_HANDLE": self.handle, "BLUESKY_APP_PASSWORD": password}

    def create(self, collection, rkey=None, **record):
        body = {"repo": self.did, "collection": collection, "record": {"createdAt": iso(time.time()), **record}}
        return self.call("com.atproto.repo.createRecord", body | ({"rkey": rkey} if rkey else {}))

    def views(self, *uris):
        return self.call("app.bsky.feed.getPosts", uris=uris)["posts"]

    def post(self, text, to=None, parent=None, **record):
        """Tags the user `to`, and answers the post `parent`. Returns its view, once that is indexed."""
        if to:
            text, index = f"@{to.handle} {text}", {"byteStart": 0, "byteEnd": len(to.handle) + 1}
            record["facets"] = [
                {"index": index, "features": [{"$type": "app.bsky.richtext.facet#mention", "did": to.did}]}
            ]
        if parent:
            record["reply"] = {
                "root": parent["record"].get("reply", {}).get("root", strong(parent)),
                "parent": strong(parent),
            }
        uri = self.create(POSTS, text=text, **record)["uri"]
        return indexed(lambda: self.views(uri))[0]

    def delete(self, uri):
        self.call("com.atproto.repo.deleteRecord", {"repo": self.did, "collection": POSTS, "rkey": uri.split("/")[-1]})
        indexed(lambda: not self.views(uri))

    def records(self, collection=POSTS):
        """Oldest first, from the account's own repository, which also holds what no thread shows."""
        found, query = [], {"repo": self.did, "collection": collection, "limit": 100}
        while (page := self.call("com.atproto.repo.listRecords", **query))["records"]:
            found, query["cursor"] = found + page["records"], page["records"][-1]["uri"].split("/")[-1]
        return found[::-1]

    def replies(self, uri):
        """The views of the answers that a post's thread shows."""
        return [
            each["post"] for each in self.call("app.bsky.feed.getPostThread", uri=uri, depth=1)["thread"]["replies"]
        ]
