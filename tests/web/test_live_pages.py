"""An open page follows what happens elsewhere, and loses nothing of the owner's. In real Chromium."""

import asyncio

from greenroom.app import journal
from greenroom.web import pages
from tests.web.browser import PHONE, click, expect, needs_chromium, open_page, press_twice, wait
from tests.web.test_slips import AUTO, QUIET, button

pytestmark = needs_chromium


async def test_focus_selection_and_typed_text_survive(open_house, page, monkeypatch):
    monkeypatch.setattr(pages, "_ROWS", 3)
    house = await open_house(AUTO)
    first, second, *_, last = house.drafts()
    await page.goto(house.address.sign_in)
    await house.theatre.review.hold(second.id)
    await expect(page.locator(f"#draft-{second.id} header")).to_contain_text("expires")

    await click(button(page, first, "Reject"), press_twice)
    await expect(page.locator(f"#draft-{first.id} [name=reason]")).to_be_focused()
    await expect(page.locator(f"#draft-{first.id} [name=reason]")).to_be_visible()
    await page.keyboard.type("dull")
    await page.locator(f"#draft-{first.id} .danger").press("Enter")
    await expect(page.locator(".chosen")).to_have_id(f"draft-{second.id}")

    await page.set_viewport_size(PHONE)
    await page.goto(f"{house.address.url}/#draft-{last.id}")  # past those that are listed
    await expect(page.locator(".chosen")).to_have_id(f"draft-{last.id}")
    editor, problem = page.locator(f"#draft-{last.id} textarea"), page.locator(f"#draft-{last.id} [role=alert]")
    await click(button(page, last, "Edit"), press_twice)
    await expect(editor).to_be_visible()
    await page.keyboard.type(" https://elsewhere.example/x")
    await page.keyboard.press("Escape")  # and the question is answered with no
    await expect(editor).to_have_value(f"{last.content} https://elsewhere.example/x")
    await editor.evaluate("field => scrollBy(0, field.getBoundingClientRect().bottom - innerHeight + 90)")
    await page.keyboard.press("Control+Enter")
    await expect(problem).to_contain_text("link that is not allowed")
    notice, bar = await problem.bounding_box(), await page.locator(".main-nav").bounding_box()
    assert notice["y"] + notice["height"] <= bar["y"]


async def test_a_link_chooses_its_draft_though_another_refresh_overtakes_its_own(open_house, page, monkeypatch):
    monkeypatch.setattr(pages, "_ROWS", 3)
    house = await open_house(QUIET)
    last, held = house.drafts()[-1], asyncio.Queue()
    await page.goto(house.address.sign_in)
    await expect(page.locator(".chosen")).to_be_visible()
    await page.route(f"**/?draft={last.id}", held.put)
    await page.evaluate(f"location.hash = 'draft-{last.id}'")
    async with asyncio.timeout(90):
        own = await held.get()
        await wait(page, 25)  # the page has grown stale
        overtaking = await held.get()
    async with page.expect_request_finished(lambda request: request == own.request):
        await own.continue_()
    await wait(page, 0.1)
    await overtaking.continue_()
    await expect(page.locator(".chosen")).to_have_id(f"draft-{last.id}")


async def test_a_long_search_stays_current_and_its_filters_match_its_list(open_house, page, monkeypatch):
    monkeypatch.setattr(journal, "LOOKED_AT", 1)
    house = await open_house(QUIET)
    oldest = house.drafts()[0]
    await page.goto(f"{house.address.url}/activity?q=%23{oldest.id}&tool=comment_post")
    await page.get_by_label("token").fill(f" Control room: {house.address.sign_in} ")
    await page.keyboard.press("Enter")
    await expect(page.get_by_label("Tool")).to_have_value("comment_post")

    await page.route("**/*before=*", lambda route: route.abort())
    await page.goto(f"{house.address.url}/activity?tool=comment_post")
    await expect(page.locator("#older")).to_contain_text("The search stopped")
    await page.unroute("**/*before=*")
    await page.reload()
    await expect(page.locator("#older")).to_have_text("That is all.")
    await house.theatre.review.reject([oldest.id])
    await expect(page.locator(f"#entry-{oldest.id} .pill")).to_have_text("rejected")

    await page.get_by_label("State").press("ArrowDown")
    await expect(page.get_by_label("State")).to_have_value("waiting")
    await wait(page, 0.2)
    assert "state=" not in page.url
    await page.get_by_label("State").select_option("rejected")
    await page.wait_for_url("**state=rejected*")
    await page.go_back()
    await expect(page.get_by_label("State")).to_have_value("")


async def test_a_colleague_is_invited_decides_and_is_asked_to_sign_in_once_revoked(open_house, page):
    house = await open_house(cast={"wren": QUIET, "moss": QUIET})
    draft = house.drafts()[0]
    await page.goto(house.address.sign_in)
    await click(page.get_by_role("link", name="Sign-ins"))
    await page.get_by_label("Their name").fill("Sam")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("button", name="Revoke")).to_be_visible()
    sam = await open_page(page.context.browser, viewport=PHONE)
    await sam.goto(await page.get_by_label("Their link").input_value())
    await expect(sam.get_by_text("Sam, reviewing")).to_be_visible()
    await expect(sam.get_by_role("button", name="Pause all")).to_have_count(0)
    await click(button(sam, draft, "Approve"))
    await expect(sam.locator(f"#draft-{draft.id} .verdict")).to_contain_text("Approved by Sam")

    page.once("dialog", lambda dialog: dialog.accept())
    await click(page.get_by_role("button", name="Revoke"))
    await expect(page.locator("#toast")).to_have_text("Sam can no longer sign in")
    await expect(sam.get_by_role("heading", name="Sign in to Greenroom")).to_be_visible()

    await page.goto(f"{house.address.url}/characters/moss")
    house.theatre.runtime.dismiss(["moss"])
    await house.post("/api/pause", characters=["wren"])
    await expect(page.locator("main")).to_contain_text("There is no character moss here")
    await expect(page.locator("#offline")).to_be_hidden()
