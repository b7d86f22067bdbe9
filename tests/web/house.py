"""A rehearsal with its control room served on loopback, and a client that holds the token."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx2
from fastapi.routing import iter_route_contexts

from greenroom.app.access import ControlRoomSettings
from greenroom.app.opening import CastFiles, OpenHome
from greenroom.web.app import build
from greenroom.web.guard import Door
from greenroom.web.room import Room
from greenroom.web.server import Address, serving
from tests.support.theatre import Theatre

HOSTILE = (
    '<img src=x onerror="window.pwned=1"><script>window.pwned=1</script>'
    '</textarea><a href="javascript:window.pwned=1">x</a>"\'><svg onload="window.pwned=1">'
)


@dataclass
class House:
    theatre: Theatre
    address: Address
    client: httpx2.AsyncClient
    open_home: OpenHome

    async def get(self, path, **params):
        response = await self.client.get(path, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    async def post(self, path, expect=200, /, **body):
        response = await self.client.post(path, json=body)
        assert response.status_code == expect, response.text
        return response.json()

    def drafts(self):
        return self.theatre.actions(tool="comment_post", state="waiting")

    def live_texts(self):
        agent = self.theatre.moltbook.world.agents["wren"]
        return [item.content for item in (*agent.comments, *agent.posts)]

    def write(self, work):
        with self.theatre.runtime.database.writing() as tx:
            return work(tx)

    def amend(self, action, **columns):
        self.write(lambda tx: self.theatre.runtime.journal.amend(tx, action, **columns))


@asynccontextmanager
async def opened(theatre, open_home=None, **settings):
    open_home = open_home or OpenHome(
        theatre.home, theatre.runtime, CastFiles({each.id: each for each in theatre.cast})
    )
    async with serving(Room(open_home, "running"), ControlRoomSettings(port=0, **settings)) as address:
        headers = {"Authorization": f"Bearer {address.token}"}
        async with httpx2.AsyncClient(base_url=address.url, headers=headers, timeout=60, verify=False) as client:
            yield House(theatre, address, client, open_home)


def routes_of(house):
    """The method and path of everything that the server answers, in the schema or not."""
    app = build(Room(house.open_home, "running"), Door(house.address.token)).app
    found = ((route.methods or ["ANY"], route.path) for route in iter_route_contexts(app.routes))
    return [(method, path) for methods, path in found for method in sorted(methods) if method != "HEAD"]
