"""The page in real Chromium."""

import httpx2
from starlette.requests import Request
from starlette.responses import HTMLResponse

from greenroom.app import journal
from greenroom.core.action import State
from tests.web.browser import click, expect, needs_chromium
from tests.web.house import HOSTILE

pytestmark = needs_chromium
EDITED = "I would restore one backup a month.\nAn untested copy is only a hope."


async def test_keys_approve_edit_and_reject_and_only_what_was_approved_reaches_the_network(house, page):
    first, second, third, *_ = house.drafts()
    await page.goto(house.address.sign_in)
    assert page.url == f"{house.address.url}/"
    while await page.locator(".chosen").get_attribute("id") != f"draft-{first.id}":
        await page.keyboard.press("j")
    await page.keyboard.press("a")
    await expect(page.locator(f"#draft-{first.id} .verdict")).to_contain_text("Approved")

    await page.focus(f"#draft-{second.id}")
    await page.keyboard.press("e")
    await expect(page.locator(f"#draft-{second.id} textarea")).to_be_visible()
    await page.keyboard.press("Control+a")
    await page.keyboard.type("See https://elsewhere.example/offer for the rest of this thought.")
    await page.keyboard.press("Control+Enter")
    await expect(page.locator(f"#draft-{second.id} [role=alert]")).to_contain_text("link that is not allowed")
    await page.keyboard.press("Control+a")
    await page.keyboard.type(EDITED)
    await page.keyboard.press("Control+Enter")
    await expect(page.locator(f"#draft-{second.id} .verdict")).to_contain_text("Approved")

    await page.focus(f"#draft-{third.id}")
    await page.keyboard.type("rToo vague\n")
    await expect(page.locator(f"#draft-{third.id} .verdict")).to_contain_text("Rejected")
    await house.theatre.play(0.1)

    assert house.live_texts() == [first.content, EDITED]
    assert house.theatre.actions(id=third.id)[0].reason == "Too vague"
    await expect(page.locator(f"#draft-{first.id}")).to_have_count(0)


async def test_live_updates_keep_a_half_typed_edit_and_never_swap_the_text_under_a_key(house, page):
    gone, edited, changed, *_ = house.drafts()
    await page.goto(house.address.sign_in)
    await click(page.locator(f"#draft-{edited.id} [data-do=edit]"))
    await page.keyboard.type(" Half a tho")
    await expect(page.locator(f"#draft-{edited.id} textarea")).to_be_visible()

    await house.theatre.review.reject([gone.id])
    await house.theatre.play(0.6)
    newest = house.drafts()[-1]
    await expect(page.locator(f"#draft-{newest.id} .prose")).to_have_text(newest.content)
    await expect(page.locator(f"#draft-{gone.id}")).to_have_count(0)
    await page.keyboard.type("ught")
    await expect(page.locator(f"#draft-{edited.id} textarea")).to_have_value(f"{edited.content} Half a thought")

    await house.theatre.review.reject([edited.id])
    await expect(page.locator(f"#draft-{edited.id} [role=alert]")).to_contain_text("Your text stays")
    await expect(page.locator(f"#draft-{edited.id} textarea")).to_have_value(f"{edited.content} Half a thought")
    page.once("dialog", lambda dialog: dialog.accept())
    await page.keyboard.press("Escape")
    await expect(page.locator(f"#draft-{edited.id}")).to_have_count(0)

    await page.focus(f"#draft-{changed.id}")
    await house.theatre.review.edit(changed.id, {"content": EDITED})
    await expect(page.locator(f"#draft-{changed.id} .prose")).to_have_text(EDITED)
    await expect(page.locator(".chosen")).to_have_count(0)
    await page.keyboard.press("a")
    await click(page.get_by_role("button", name="Pause all"))
    await expect(page.get_by_text("Everyone is paused")).to_be_visible()
    assert not house.theatre.actions(state=State.APPROVED)


async def test_on_a_phone_a_link_opens_its_draft_and_starting_an_edit_stops_the_countdown(open_house, page):
    house = await open_house({"approval": "auto", "approval_seconds": 100})
    other, *_, draft = house.drafts()
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.goto(f"{house.address.sign_in}#draft-{draft.id}")
    card = page.locator(".chosen")
    await expect(card).to_have_id(f"draft-{draft.id}")
    await expect(card).to_contain_text("goes out in")
    await click(card.get_by_role("button", name="Edit"))
    await expect(card.locator("header")).to_contain_text("held")
    await house.theatre.play(0.2)

    assert other.content in house.live_texts()
    assert draft.content not in house.live_texts()
    assert await page.evaluate("document.documentElement.scrollWidth") == 360


async def test_hostile_markup_is_inert_even_without_the_content_security_policy(house, page, monkeypatch):
    monkeypatch.setattr(journal, "LOOKED_AT", 1)
    draft = house.drafts()[0]
    worded = dict.fromkeys(("author", "title", "text", "place"), HOSTILE)
    subject = {**draft.subject.model_dump(mode="json"), **worded, "url": "javascript:window.pwned=1"}
    texts = {"arguments": {"content": HOSTILE}, "summary": HOSTILE, "reason": HOSTILE, "background": [("a", HOSTILE)]}
    house.amend(draft, subject=subject, url=" JavaScript:window.pwned=1", **texts)
    await house.post("/api/agents/wren/memories", 201, content=HOSTILE)
    unguarded = await (await page.context.browser.new_context(bypass_csp=True)).new_page()
    await unguarded.goto(house.address.sign_in)

    # The search finds it only by reading on through older stretches of the journal.
    for path in ("/", "/activity?q=onerror", f"/activity/{draft.id}", "/characters/wren/memory"):
        await unguarded.goto(house.address.url + path)
        await expect(unguarded.locator("main")).to_contain_text('<img src=x onerror="window.pwned=1">')
        assert await unguarded.locator("main :is(img, script, [onload], a[href*=script i])").count() == 0
        assert await unguarded.evaluate("window.pwned") is None


async def test_another_site_can_neither_approve_nor_frame(house, page, serve):
    draft = house.drafts()[0]
    elsewhere = serve(HTMLResponse(f'<iframe src="{house.address.url}/"></iframe>'))
    await page.goto(house.address.sign_in)
    await page.goto(elsewhere)
    await page.evaluate(
        """url => Promise.allSettled([
          fetch(url, {method: "POST", mode: "no-cors", credentials: "include", body: '{"revision": 1}'}),
          fetch(url, {method: "POST", credentials: "include", body: '{"revision": 1}',
                      headers: {"X-Greenroom": "page", "Content-Type": "application/json"}}),
        ])""",
        f"{house.address.url}/api/approvals/{draft.id}/approve",
    )

    assert await page.frames[1].locator(".draft").count() == 0
    assert draft in house.drafts()


async def test_a_server_on_another_port_receives_nothing_that_signs_in(house, page, serve):
    received = []

    async def neighbour(scope, receive, send):
        if scope["type"] == "http":
            received.append(dict(Request(scope).headers))
            await HTMLResponse("<p>Hello.</p>")(scope, receive, send)

    elsewhere = serve(neighbour)
    await page.goto(house.address.sign_in)
    await page.evaluate("url => { location = url }", f"{elsewhere}/activity")
    await expect(page.get_by_text("Hello.")).to_be_visible()

    assert house.address.token not in str(received) + await page.evaluate("JSON.stringify(localStorage)")
    async with httpx2.AsyncClient(base_url=house.address.url, verify=False) as replayer:
        for headers in received:
            replayed = await replayer.get("/api/approvals", headers={**headers, "accept": "*/*"})
            assert replayed.status_code == 401


async def test_a_pasted_token_opens_pages_pictures_and_downloads_in_every_tab(house, page):
    draft, media = house.drafts()[0], house.theatre.home.data / "media"
    media.mkdir(exist_ok=True)
    await page.screenshot(path=media / "cover.png")
    house.amend(draft, image="cover.png")
    await page.goto(house.address.url)
    for token in ("wröng", house.address.token):
        await expect(page.get_by_role("alert")).to_have_count(0 if token == "wröng" else 1)
        await page.get_by_label("Token").fill(token)
        await page.keyboard.press("Enter")
    await expect(page.locator(".wording img")).to_have_js_property("naturalWidth", 1280)

    tab = await page.context.new_page()
    await tab.goto(f"{house.address.url}/?token=wrong")
    await tab.goto(f"{house.address.url}/characters")
    assert tab.url == f"{house.address.url}/characters/wren"
    await tab.goto(f"{house.address.url}/activity")
    async with tab.expect_download() as saving:
        await tab.get_by_text("Export CSV").click()
    saved = await saving.value
    assert saved.suggested_filename == "journal.csv"
    assert draft.content in (await saved.path()).read_text(encoding="utf-8")
