"""Directing from the API, and from the page with a real mouse and keyboard."""

import base64
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from greenroom.core.clock import HOUR
from tests.directing.conftest import ASLEEP, TEXTS, photo
from tests.web.browser import click, expect, needs_chromium, open_page, wait
from tests.x.scene import saying

ON_X = {**ASLEEP, "posting": {"enabled": False}, "x": {"poll_seconds": 10**5}}
TOKYO = ZoneInfo("Asia/Tokyo")


@pytest.fixture
def on_x(open_house):
    async def open_one(settings=None, **options):
        house = await open_house(ON_X | (settings or {}), **options)
        house.theatre.sandboxes["x"].residents.fall_silent()
        return house

    return open_one


async def drafted(house, content):
    return (await house.post("/api/agents/wren/drafts", 201, content=content, networks=["x"]))["drafts"][0]


async def test_a_large_picture_is_taken_and_a_stale_revision_is_not(on_x):
    house = await on_x()
    number = (await drafted(house, TEXTS[0]))["id"]
    path, data = f"/api/approvals/{number}", base64.b64encode(photo() + bytes(2_000_000)).decode()
    (picture,) = (await house.post(f"{path}/attach", revision=1, data=data, alt="A card"))["pictures"]

    for verb, body in (("attach", {"data": data, "alt": "A"}), ("schedule", {"at": "in 1h"}), ("redo", {})):
        await house.post(f"{path}/{verb}", 409, revision=1, **body)
    image = f"/activity/{number}/image"
    assert (await house.client.get(image, params={"picture": picture["name"]})).content[:2] == b"\xff\xd8"
    await house.post(f"{path}/detach", revision=2, number=1)
    assert (await house.client.get(image, params={"picture": picture["name"]})).status_code == 404


async def test_only_an_approved_edit_becomes_an_example_and_advice_can_be_dropped(on_x):
    house = await on_x()
    edited, rejected = (await drafted(house, TEXTS[0]))["id"], (await drafted(house, TEXTS[1]))["id"]
    await house.post(f"/api/approvals/{edited}/edit", revision=1, content=TEXTS[2])
    await house.post(f"/api/journal/{edited}/keep", 409)
    await house.post(f"/api/approvals/{edited}/approve", revision=2)
    assert [(await house.post(f"/api/journal/{edited}/keep"))["added"] for _ in range(2)] == [True, False]
    assert TEXTS[2] in (house.theatre.home.characters / "wren.md").read_text()

    await house.post(f"/api/approvals/{rejected}/reject", reason="No puns", advice=True, undoable=True)
    assert await house.get("/api/advice") == []
    await house.theatre.play(0.01)
    assert "No puns" in (await house.client.get("/characters/wren")).text
    await house.client.delete(f"/api/advice/{rejected}")
    assert await house.get("/api/advice") == []


async def use(within, name):
    await click(within.get_by_role("button", name=name).first)


@needs_chromium
@pytest.mark.parametrize("look", ["desk-light", "phone-dark"])
async def test_a_post_is_written_redone_illustrated_scheduled_moved_and_deleted(on_x, page, look, tmp_path):
    from tests.web.test_screens import LOOKS, faults_of

    house = await on_x({"approval": "auto", "moltbook": {"poll_seconds": 10**5}}, model=saying(*TEXTS))
    theatre, world, faults = house.theatre, house.theatre.sandboxes["x"].world, []
    page = await open_page(page.context.browser, viewport=LOOKS[look], timezone_id=TOKYO.key)
    page.on("pageerror", faults.append)
    page.on("dialog", lambda question: question.accept())
    dialog = page.get_by_role("dialog")

    async def look_at(name):
        # The buttons of a dialog are faded until the page behind it has caught up.
        await expect(page.locator("dialog[open][aria-busy]")).to_have_count(0)
        faults.extend(await faults_of(page, f"directing {name}", [look]))
        await page.set_viewport_size(LOOKS[look])

    async def give_time(hours):
        at = (theatre.clock.now() + hours * HOUR) // 60 * 60
        await dialog.get_by_label("When").fill(f"{datetime.fromtimestamp(at, TOKYO):%Y-%m-%dT%H:%M}")
        return at

    await page.goto(house.address.sign_in)
    await use(page, "Write a post")
    await dialog.get_by_label("Moltbook").uncheck()
    await dialog.get_by_label("X", exact=True).check()
    await look_at("writing")
    await dialog.get_by_label("on a topic").check()
    await page.keyboard.press("Tab")
    await page.keyboard.type("backups\n")
    card = page.locator(".draft", has_text=TEXTS[0])
    await expect(card).to_be_visible()

    await use(page, "Another take")
    await expect(dialog).to_be_visible()
    await page.keyboard.type("a bit drier\n")
    await expect(dialog.locator("#take-2")).to_contain_text(TEXTS[1])
    await look_at("takes")
    await use(page, "Bring back take 1")
    await expect(dialog.locator("#take-1")).to_contain_text("on the draft")
    await page.keyboard.press("a")  # the focus has fallen to the page, whose A approves
    await wait(page, 0.7)
    await page.keyboard.press("Escape")

    await use(page, "Pictures")
    (file := tmp_path / "heron.jpg").write_bytes(photo((900, 600)))
    await dialog.get_by_label("File").set_input_files(file)
    await use(page, "Attach")
    await expect(dialog).to_contain_text("Give alt text")
    await dialog.get_by_label("Alt text").fill("A teal card")
    await page.keyboard.press("Enter")
    await expect(dialog.locator("img")).to_have_js_property("naturalWidth", 900)
    await look_at("pictures")
    await use(page, "Close")
    await look_at("inbox")

    await use(page, "Schedule")
    await give_time(2)
    await look_at("time")
    await use(page, "Approve for then")
    await expect(card).to_contain_text("Scheduled")
    (draft,) = theatre.actions(tool="x_post")
    await theatre.play(0.01)

    await page.goto(f"{house.address.url}/week")
    await look_at("week")
    await use(page, "Withdraw")
    await expect(page.locator("#week")).to_contain_text("Withdrawn")
    await page.keyboard.press("u")
    await use(page, "Move")
    at = await give_time(1)
    await page.keyboard.press("Enter")
    await expect(page.locator("#week")).to_contain_text("Moved")
    await theatre.play(1.1)
    (post,) = world.users["wren"].posts
    assert (post.text, world.attached[post.id][0].alt) == (TEXTS[0], "A teal card")
    assert post.created_at == pytest.approx(at, abs=2)

    await page.goto(f"{house.address.url}/activity/{draft.id}")
    await look_at("published")
    await expect(page.get_by_role("link", name="Live")).to_be_visible()
    await expect(page.locator(".history")).to_contain_text(f"{datetime.fromtimestamp(at, TOKYO):%H:%M:%S} JST")
    await use(page, "Delete from the network")
    await use(page, "Undo")
    await expect(page.locator("#toast")).to_have_text("Undone")
    await theatre.play(0.01)
    assert not post.deleted
    await use(page, "Delete from the network")
    await expect(page.locator("#afterwards")).to_contain_text("Being deleted")
    await theatre.play(0.01)
    await expect(page.locator(".draft > header")).to_contain_text("deleted")
    await expect(page.get_by_role("link", name="Live")).to_have_count(0)
    assert post.deleted and not faults


@needs_chromium
async def test_an_edit_is_kept_with_one_click_and_a_reason_with_one_tick(on_x, page):
    house = await on_x()
    edited, _ = (await drafted(house, TEXTS[0]))["id"], await drafted(house, TEXTS[1])
    await house.post(f"/api/approvals/{edited}/edit", revision=1, content=TEXTS[2], approve=True)
    await page.goto(house.address.sign_in)

    await use(page, "Keep as an example")
    await expect(page.locator("#toast")).to_have_text("Added to its examples")
    await use(page, "Reject")
    await page.keyboard.type("No puns")
    await page.get_by_label("standing advice").check()
    await use(page.locator('[data-form="reject"]'), "Reject")
    await expect(page.locator(".draft .verdict")).to_contain_text("Undo")
    await house.theatre.play(0.01)
    assert [each["text"] for each in await house.get("/api/advice")] == ["No puns"]
