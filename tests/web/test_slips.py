"""Slips of the hand on the page, in real Chromium: none sends what the owner did not mean."""

import asyncio

import pytest

from greenroom.core.observation import ScoreCard
from greenroom.web import undoing
from tests.web.browser import (
    DESK,
    PHONE,
    aim,
    click,
    expect,
    needs_chromium,
    open_page,
    press,
    stop_clock,
    type_at_pace,
    wait,
)

pytestmark = needs_chromium
QUIET = {"posting": {"enabled": False}, "disabled_tools": ["upvote_post"]}
AUTO = QUIET | {"approval": "auto", "approval_seconds": 100}
LONGER_THAN_A_KEY_WAITS = 0.8
at_both_widths = pytest.mark.parametrize("size", [DESK, PHONE], ids=["desk", "phone"])


def button(page, action, name):
    return page.locator(f"#draft-{action.id}, #leaving-{action.id}").get_by_role("button", name=name)


async def press_twice(page, target):
    """The second press comes soon, but after the page has shown what the first did."""
    await press(page, point := await aim(target))
    await expect(target).to_have_count(0)
    await wait(page, 0.45)
    await press(page, point)
    await wait(page, 0.45)


def posts_of(page):
    """Returns a function that names what the page has posted since."""
    requests = []
    page.on("request", lambda request: requests.append(request))

    async def posted():
        await page.evaluate("fetch('/static/icon.svg')")  # requests are reported in order
        return [each.url.rpartition("/")[2] for each in requests if each.method == "POST"]

    return posted


async def outcomes(house, *drafts):
    """Once every decision has had time to take effect."""
    await house.theatre.play(0.1)
    return [house.theatre.actions(id=draft.id)[0].state for draft in drafts]


@at_both_widths
async def test_clicks_on_cards_that_are_not_selected_reject_and_hold(open_house, page, size):
    house = await open_house(AUTO)
    _, rejected, held, *_ = house.drafts()
    await page.set_viewport_size(size)
    await page.goto(house.address.sign_in)

    await press(page, await aim(button(page, rejected, "Reject")))
    await page.keyboard.type("bad take\n")
    await expect(page.locator(f"#draft-{rejected.id} .verdict")).to_contain_text("Rejected")
    await click(button(page, held, "Hold"))
    await wait(page, LONGER_THAN_A_KEY_WAITS)
    await expect(page.locator(f"#draft-{held.id} header")).to_contain_text("expires")
    assert not house.theatre.actions(state="approved")

    assert await outcomes(house, rejected, held) == ["rejected", "waiting"]
    assert house.theatre.actions(id=rejected.id)[0].reason == "bad take"


async def test_e_opens_the_editor_of_a_card_that_is_out_of_view(open_house, page):
    house = await open_house(QUIET)
    draft = house.drafts()[0]
    await page.set_viewport_size({"width": 1280, "height": 400})
    await page.goto(house.address.sign_in)
    await page.evaluate("scrollTo(0, document.body.scrollHeight)")
    await page.keyboard.type("eI was", delay=60)

    assert await outcomes(house, draft) == ["waiting"]
    await expect(page.locator(f"#draft-{draft.id} textarea")).to_be_in_viewport()
    await expect(page.locator(f"#draft-{draft.id} textarea")).to_have_value(f"{draft.content}I was")


async def test_words_that_miss_their_field_decide_nothing(open_house, page):
    house = await open_house(QUIET)
    drafts = house.drafts()
    await page.goto(house.address.sign_in)
    await stop_clock(page)

    async def type_astray(words, pace):
        await page.focus(f"#draft-{drafts[0].id}")
        await type_at_pace(page, words, pace)
        await wait(page, LONGER_THAN_A_KEY_WAITS)
        await page.keyboard.press("Escape")

    for words in ("a bad idea", "just a", "2 a"):
        await type_astray(words, 0.03)
    async with page.expect_response("**/undo"):
        await type_astray("as", 0.9)
    await expect(page.locator("[data-verdict]")).to_have_count(0)

    assert set(await outcomes(house, *drafts)) == {"waiting"}


async def test_two_taps_on_approve_approve_one_draft(open_house, page):
    house = await open_house(QUIET)
    drafts = house.drafts()
    for draft in drafts:  # cards of one height, so that each one's buttons would take the place of the last's
        subject = drafts[0].subject.but(text="Short.", card=ScoreCard()).model_dump(mode="json")
        house.amend(draft, subject=subject, background=[], arguments={"content": "Short as well."})
    phone = await open_page(page.context.browser, viewport=PHONE, has_touch=True, is_mobile=True)
    await phone.goto(house.address.sign_in)
    await stop_clock(phone)
    box = await button(phone, drafts[0], "Approve").bounding_box()
    for pause in (0.45, 1.5, 0.3):
        await phone.touchscreen.tap(box["x"] + 30, box["y"] + 20)
        await expect(button(phone, drafts[0], "Undo")).to_be_visible()
        await wait(phone, pause)

    assert [state != "waiting" for state in await outcomes(house, *drafts)] == [each is drafts[0] for each in drafts]


async def test_double_clicks_withdraw_one_draft_and_pause_once(open_house, page):
    house = await open_house(QUIET)
    drafts = house.drafts()
    await house.theatre.review.approve(dict.fromkeys(draft.id for draft in drafts))
    await page.goto(house.address.sign_in)
    await expect(button(page, drafts[0], "Withdraw")).to_be_visible()
    await stop_clock(page)
    posted = posts_of(page)
    for target in (button(page, drafts[0], "Withdraw"), page.get_by_role("button", name="Pause all")):
        await press_twice(page, target)
    states = [(await house.get("/api/agents/wren"))["state"]]
    await wait(page, 1.2)
    await page.keyboard.press("Space")

    assert await posted() == ["reject", "pause"]
    assert (await outcomes(house, *drafts)).count("rejected") == 1
    assert [*states, (await house.get("/api/agents/wren"))["state"]] == ["paused", "paused"]


async def test_a_second_click_on_a_characters_pause_leaves_it_paused(open_house, page):
    house = await open_house(cast={"wren": QUIET, "moss": QUIET})
    await page.goto(house.address.sign_in)
    await page.goto(f"{house.address.url}/characters/wren")
    await stop_clock(page)
    posted = posts_of(page)
    await press_twice(page, page.get_by_role("button", name="Pause", exact=True))

    await expect(page.locator("main")).to_contain_text("Resume")
    assert await posted() == ["pause"]
    assert (await house.get("/api/agents/wren"))["state"] == "paused"


async def test_no_editor_shows_until_the_draft_is_held_and_the_hold_is_tried_again(open_house, page):
    house = await open_house(AUTO)
    draft = house.drafts()[1]
    editor = page.locator(f"#draft-{draft.id} textarea")
    await page.goto(house.address.sign_in)
    await page.route("**/hold", lambda route: route.abort())
    await click(button(page, draft, "Edit"))
    await page.keyboard.type(" And more.")
    await expect(page.locator(f"#draft-{draft.id} [role=alert]")).to_contain_text("not answering")
    assert not await editor.is_visible()

    house.theatre.clock.time += 200  # its window ends while `run` is down
    house.theatre.restart()
    await house.theatre.play(1 / 3600)
    await page.unroute("**/hold")
    await expect(editor).to_be_visible()
    await expect(editor).to_have_value(f"{draft.content} And more.")
    assert await outcomes(house, draft) == ["waiting"]


async def test_an_approval_from_elsewhere_waits_for_the_editor_to_close(open_house, page):
    house = await open_house(QUIET)
    draft = house.drafts()[1]
    await page.goto(house.address.sign_in)
    await click(button(page, draft, "Edit"))
    await expect(page.locator(f"#draft-{draft.id} textarea")).to_be_visible()
    await house.theatre.review.approve({draft.id: None})
    await house.theatre.play(1 / 60)
    assert house.live_texts() == []

    async with page.expect_response("**/editor"):
        await page.keyboard.press("Escape")
    await house.theatre.play(1 / 3600)
    assert house.live_texts() == [draft.content]


async def test_decisions_can_be_undone_and_otherwise_outlast_the_tab(open_house, page, monkeypatch):
    monkeypatch.setattr(undoing, "UNDO_SECONDS", 600)
    house = await open_house(QUIET)
    approved, rejected, withdrawn, kept, *_ = house.drafts()
    await house.theatre.review.approve({withdrawn.id: None})
    await page.goto(house.address.sign_in)
    for draft, name, typed in ((approved, "Approve", ""), (rejected, "Reject", "no\n"), (withdrawn, "Withdraw", "")):
        await click(button(page, draft, name))
        await page.keyboard.type(typed)
        await click(button(page, draft, "Undo"))
        await expect(button(page, draft, name)).to_be_visible()
    monkeypatch.setattr(undoing, "UNDO_SECONDS", 2)
    await click(button(page, kept, "Approve"))
    await expect(button(page, kept, "Approve")).to_have_count(0)
    await page.close()

    async with asyncio.timeout(60):  # nothing runs but the control room, as under `greenroom web`
        while not house.theatre.actions(id=kept.id, state="approved"):
            await asyncio.sleep(0.1)
    assert await outcomes(house, approved, rejected, withdrawn) == ["waiting", "waiting", "published"]


@at_both_widths
async def test_what_is_under_the_pointer_stays_there(open_house, page, size):
    house = await open_house(QUIET)
    above, decided, watched, *below = house.drafts()
    await page.set_viewport_size(size)
    await page.goto(house.address.sign_in)
    target = button(page, watched, "Reject")
    point = await aim(button(page, decided, "Approve"))
    box = await target.bounding_box()
    await press(page, point)
    await expect(button(page, decided, "Approve")).to_have_count(0)
    assert await target.bounding_box() == pytest.approx(box, abs=1)

    await page.mouse.move(*await aim(target))
    box = await target.bounding_box()
    await house.theatre.review.reject([draft.id for draft in (above, *below)])
    await house.post("/api/pause")
    await house.theatre.play(0.01)
    await expect(page.get_by_text("Everyone is paused")).to_be_attached()
    await expect(page.locator(f"#left-draft-{below[-1].id}")).to_have_count(0)
    assert await target.bounding_box() == pytest.approx(box, abs=1)
