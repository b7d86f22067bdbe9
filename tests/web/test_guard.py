import csv
import io
import re
import stat
import sys

import httpx2
import pytest

from greenroom.app.access import TOKEN_FILE, ControlRoomSettings, stored_token
from greenroom.character.environment import Environment
from greenroom.core.errors import GreenroomError
from greenroom.web.app import MAX_BODY_BYTES

PUBLIC = "https://room.example.org"


def visitor(house):
    return httpx2.AsyncClient(base_url=house.address.url, verify=False)


def pages_of(house):
    own = [f"/characters/wren{tab}" for tab in ("", "/progress", "/memory", "/memory?q=memory")]
    return ["/", "/activity", f"/activity/{house.drafts()[0].id}", "/charts", "/charts?period=day", "/docs", *own]


async def test_nothing_is_served_without_the_token(house):
    paths = (await house.get("/api/openapi.json"))["paths"]
    routes = [(method, re.sub(r"\{\w+\}", "1", path)) for path, methods in paths.items() for method in methods]
    routes += [("get", path) for path in (*pages_of(house), "/activity.csv", "/api/openapi.json", "/?token=wrong")]
    async with visitor(house) as stranger:
        for method, path in routes:
            response = await stranger.request(method, path, headers={"Authorization": "Bearer wrong"})
            assert response.status_code == 401, path
            assert "wren" not in response.text
        assert (await stranger.get("/static/%2e%2e/templates/shell.html")).status_code == 404


async def test_the_token_is_no_use_from_another_origin_or_under_an_unknown_host_name(open_house):
    house = await open_house(web={"public_url": f"{PUBLIC}:443/"})
    approve = f"/api/approvals/{house.drafts()[0].id}/approve"
    async with visitor(house) as browser:
        arrival = await browser.get(house.address.sign_in, headers={"Accept": "text/html"})
        assert "set-cookie" not in arrival.headers and "wren" not in arrival.text

        async def status(**headers):
            return (await browser.post(approve, json={"revision": 1}, headers=headers)).status_code

        page = {"X-Greenroom": house.address.token}
        assert await status(Accept="text/html") == 401
        assert await status(**page, Origin="http://127.0.0.1:1") == 403
        assert await status(**page, Origin="null") == 403
        assert await status(**page, Host="rebound.example", Origin="http://rebound.example") == 421
        assert await status(**page, Host="room.example.org", Origin=PUBLIC, Authorization="Basic of-a-proxy") == 200


async def test_every_page_is_confined_and_no_answer_holds_a_secret(house):
    draft, secret = house.drafts()[0], "p&ss<word>-of-the-owner"
    leak = f"{secret} and {house.address.token}"
    house.amend(draft, reason=leak, summary=leak, subject={**draft.subject.model_dump(mode="json"), "text": leak})
    house.theatre.runtime.redactor.learn({"SMTP_PASSWORD": secret})
    data = ["/api/approvals", "/api/journal", "/api/agents/wren/context", "/api/status", "/metrics", "/activity.csv"]

    for path in (*pages_of(house), *data):
        response = await house.client.get(path)
        assert response.status_code == 200, path
        assert "of-the-owner" not in response.text and house.address.token not in response.text
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert not re.search(r'<(?:script|link|img)[^>]+="(?:https?:)?//|<script>|\sstyle="', response.text)
    assert "[secret] and [secret]" in (await house.client.get("/")).text
    assert house.address.token not in (await house.client.get(f"/api/agents/{house.address.token}")).text


async def test_a_large_body_is_refused_with_or_without_a_length(house):
    async def chunks():
        for _ in range(MAX_BODY_BYTES // 1000 + 1):
            yield b" " * 1000

    for body in (b" " * (MAX_BODY_BYTES + 1), chunks()):
        response = await house.client.post("/api/events", content=body, headers={"Content-Type": "application/json"})
        assert response.status_code == 413


async def test_an_export_holds_no_formula(house):
    texts = ['=HYPERLINK("x")', "+1, or\ntwo", " @SUM(A1)", "-2 \x1b[31mred"]
    drafts = house.drafts()
    for draft, text in zip(drafts, texts, strict=False):
        house.amend(draft, arguments={"content": text})
    export = (await house.client.get("/activity.csv?tool=comment_post")).content.decode("utf-8-sig")

    cells = {int(row["id"]): row["content"] for row in csv.DictReader(io.StringIO(export))}
    assert len(drafts) >= 3
    for draft, text in zip(drafts, texts, strict=False):
        assert cells[draft.id] == "'" + text.replace("\x1b", "")


async def test_a_draft_shows_its_image_and_no_other_file(house):
    draft, media = house.drafts()[0], house.theatre.home.data / "media"
    media.mkdir(exist_ok=True)
    (media / "cover.png").write_bytes(b"a picture")
    house.amend(draft, image="cover.png")
    assert f'src="/activity/{draft.id}/image"' in (await house.client.get("/")).text
    assert (await house.client.get(f"/activity/{draft.id}/image")).content == b"a picture"

    house.amend(draft, image=f"../{TOKEN_FILE}")
    assert (await house.client.get(f"/activity/{draft.id}/image")).status_code == 404


def test_the_token_is_private_and_lasts_until_it_is_renewed(tmp_path):
    token, file = stored_token(tmp_path), tmp_path / TOKEN_FILE
    assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600
    file.write_bytes(f"\ufeff{token}\r\n".encode())
    assert stored_token(tmp_path) == token != stored_token(tmp_path, renew=True)

    file.write_text("")
    with pytest.raises(GreenroomError, match="--new-token"):
        stored_token(tmp_path)


@pytest.mark.parametrize(
    ("key", "value"),
    [("GREENROOM_TOKEN", "short"), ("GREENROOM_PUBLIC_URL", f"{PUBLIC}/room"), ("ENGINE_PORT", "70000")],
)
def test_a_bad_setting_is_named(key, value):
    with pytest.raises(GreenroomError, match=key):
        ControlRoomSettings.read(Environment({key: value}))
