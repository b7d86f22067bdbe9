"""A colleague's sign-in reads and decides, and does nothing else."""

import asyncio
import json
import re
from contextlib import asynccontextmanager

import httpx2
from fastapi import APIRouter
from typer.testing import CliRunner

from greenroom.app.access import stored_token
from greenroom.cli.main import build
from greenroom.features.learning.suggestions import SUGGEST_KEYWORD, suggestion
from greenroom.store.activity import newest_id
from greenroom.web.api import monitoring
from greenroom.web.permissions import READABLE
from tests.support.models import prompt_of
from tests.web.house import routes_of

DECISIONS = {f"/api/approvals/{{action_id}}/{verb}" for verb in ("approve", "edit", "reject", "hold", "undo", "editor")}
OPEN_TO_ALL = {"/static", "/api/openapi.json"}


@asynccontextmanager
async def colleague(house, name="Sam"):
    token = (await house.post("/api/sign-ins", 201, name=name))["token"]
    headers = {"Authorization": f"Bearer {token}"}
    async with httpx2.AsyncClient(base_url=house.address.url, headers=headers, verify=False) as client:
        yield client


async def test_every_route_is_refused_unless_it_reads_or_decides(open_house, monkeypatch):
    added = APIRouter()
    added.include_router(monitoring.router)
    for method in ("GET", "POST"):
        added.add_api_route("/api/added-later", lambda: "done", methods=[method])
    monkeypatch.setattr(monitoring, "router", added)
    house = await open_house()
    routes, admitted = routes_of(house), set()
    async with colleague(house) as sam:
        before = house.write(newest_id), house.theatre.actions()
        for method, path in routes:
            address = re.sub(r"\{.*?\}", "1", path.replace("{character_id}", "wren"))
            if path not in OPEN_TO_ALL | DECISIONS and (await sam.request(method, address, json={})).status_code != 403:
                admitted.add((method, path))

        assert (house.write(newest_id), house.theatre.actions()) == before
    assert admitted == {("GET", path) for path in READABLE}
    assert {method for method, path in routes if path in DECISIONS} == {"POST"}
    assert {("POST", "/api/added-later"), ("GET", "/sign-ins"), ("POST", "/api/pause")} < set(routes)


async def test_the_journal_says_who_decided_and_a_colleague_teaches_nothing(house):
    theatre, words = house.theatre, "Zanzibar has the better lighthouses, and I would say so to anybody."
    approved, edited, rejected, owners, *_ = house.drafts()
    async with colleague(house, "  Zoë  O’Neill ") as zoe:
        for draft, verb, body in (
            (approved, "approve", {"revision": 1, "undoable": True}),
            (edited, "edit", {"revision": 1, "content": words, "approve": True}),
            (rejected, "reject", {"reason": "Never mention Zanzibar", "undoable": True}),
        ):
            assert (await zoe.post(f"/api/approvals/{draft.id}/{verb}", json=body)).status_code == 200
    await house.post(f"/api/approvals/{owners.id}/approve", revision=1)
    await theatre.play(0.01)
    asked = len(theatre.model.requests)
    await theatre.play(0.6)

    entries = [await house.get(f"/api/journal/{each.id}") for each in (approved, edited, rejected, owners)]
    assert [each["decided_by"] for each in entries] == ["Zoë O’Neill"] * 3 + ["the owner"]
    assert [each["state"] for each in entries] == ["published", "published", "rejected", "published"]
    assert {"edited by Zoë O’Neill", "approved by Zoë O’Neill"} < {each["message"] for each in entries[1]["history"]}
    for path in ("/activity", f"/activity/{rejected.id}", "/activity.csv"):
        assert "Zoë O’Neill" in (await house.client.get(path)).text
    later = theatre.model.requests[asked:]
    assert later and not any(re.search("Your owner.*Zanzibar", prompt_of(request)) for request in later)


async def test_a_colleague_cannot_change_a_character_through_a_decision(house):
    runtime, draft = house.theatre.runtime, house.drafts()[0]
    keyword = suggestion(SUGGEST_KEYWORD, "tides", "It did well.")
    keyword = house.write(lambda tx: runtime.journal.propose(tx, runtime.cast["wren"], keyword))
    async with colleague(house) as sam:
        for path, body in (
            (f"{keyword.id}/approve", {"revision": 1}),
            (f"{draft.id}/reject", {"reason": "Always be rude", "advice": True}),
            (f"{draft.id}/approve", {"revision": 1, "at": "2027-01-12T03:00Z"}),
        ):
            assert (await sam.post(f"/api/approvals/{path}", json=body)).status_code == 403
        assert "for the owner to decide" in (await sam.get("/")).text

    assert {keyword.id, draft.id} <= {each.id for each in house.theatre.actions(state="waiting")}


async def test_sign_ins_are_given_and_revoked_from_a_terminal_and_end_with_the_homes_token(open_house):
    house = await open_house(hours=0)
    home = house.theatre.home

    async def command(*words):
        return await asyncio.to_thread(CliRunner().invoke, build(), ["sign-ins", *words, "--home", str(home.path)])

    async def status(token):
        return (await house.client.get("/api/approvals", headers={"Authorization": f"Bearer {token}"})).status_code

    added = json.loads((await command("add", "Sam", "--json")).stdout)
    sam = added["token"]
    assert added["link"] == f"{house.address.url}/?token={sam}"
    priya = (await house.post("/api/sign-ins", 201, name="प्रिया"))["token"]
    for name in ("sam", "The Owner", "", "../x", "a" * 41):
        await house.post("/api/sign-ins", 422, name=name)
    assert [await status(sam), await status(priya)] == [200, 200]
    assert not any(sam in path.read_text() for path in (home.data / "sign-ins").iterdir())

    assert (await command("revoke", "SAM")).exit_code == 0
    assert [await status(sam), await status(priya)] == [401, 200]
    assert (await command("list")).stdout.startswith("प्रिया, since")
    stored_token(home.data, renew=True)
    assert await status(priya) == 401
