"""The Workshop's routes, and its page in real Chromium."""

import asyncio

import pytest

from tests.support.models import prompt_of
from tests.web.browser import DESK, PHONE, click, expect, needs_chromium
from tests.web.house import HOSTILE

Axe = pytest.importorskip("axe_playwright_python.async_playwright", reason="accessibility is checked by axe-core").Axe
WREN = "---\nname: Wren  # as on the sign\n---\nYou are Wren, an AI who studies backups."
API = "/api/workshop/wren"


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


async def test_every_route_that_takes_unsaved_text_holds_it_to_the_files_permissions(open_house, model):
    house = await open_house({"wren.md": WREN, "notes/diary.md": "The safe opens with nine turns."})
    text = WREN.replace("\n---", "\nnotes: {files: [notes/diary.md]}\n---")
    version = (await house.get(f"{API}/file"))["version"]
    for route, body in (
        ("take", {"text": text}),
        ("chat", {"text": text, "lines": [{"speaker": "owner", "content": "How does the safe open?"}]}),
        ("compare", {"b": {"text": text}}),
        ("file", {"text": text, "version": version}),
    ):
        assert "notes.files" in (await house.post(f"{API}/{route}", 422, **body))["error"]
    assert "load files" in (await house.post(f"{API}/compare", 422, b={"model": "local:other.gguf"}))["error"]
    await house.post(f"{API}/file", 409, text=WREN, version="older")
    await house.post("/api/workshop/wern/take", 404)
    assert not model.requests


async def use(page, selector):
    await click(page.locator(selector).first)


async def assert_accessible(page):
    found = (await Axe().run(page, context="#workshop")).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")] == []
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@needs_chromium
@pytest.mark.parametrize(("size", "theme"), [(DESK, "light"), (PHONE, "dark")])
async def test_an_owner_changes_a_persona_tries_it_compares_it_blind_and_saves(open_house, model, page, size, theme):
    house = await open_house({"wren.md": WREN})
    file = house.open_home.home.characters / "wren.md"
    texts = {True: "Backups are a kind of hope, and I like hope.", False: "Nobody has restored that one yet."}
    model.decide = lambda request: {"content": texts["hopeful" in prompt_of(request)]}
    await page.set_viewport_size(size)
    await page.emulate_media(color_scheme=theme)
    await page.goto(house.address.sign_in)
    await use(page, ".main-nav a[href='/workshop']")
    await expect(page.locator("#text")).to_have_value(WREN)

    await page.focus("#text")
    await page.keyboard.press("Control+Home")
    await page.keyboard.press("End")
    await page.keyboard.insert_text("\napproval: auto")
    await expect(page.locator("#lines > :nth-child(2)")).to_have_class("bad")
    await expect(page.locator("#remarks")).to_contain_text("Line 2: approval")
    await page.keyboard.press("Control+z")
    await page.keyboard.press("Control+End")
    await page.keyboard.type(" Be hopeful.")
    await use(page, "#takes .primary")
    await expect(page.locator("#takes .prose")).to_have_text([texts[True]] * 3)
    await assert_accessible(page)

    await use(page, "#compare-tab")
    await page.select_option("#compare [name=count]", "3")
    await use(page, "#compare .primary")
    await expect(page.locator("#tally button")).to_be_visible()
    assert "saved" not in await page.inner_html("#compare .results")
    for pair, is_new in enumerate((True, False, True), 1):
        await use(page, f"#compare article:nth-child({pair}) .take:has-text('{texts[is_new]}') button")
    await expect(page.locator("#tally p")).to_have_text("This text: 2 · The saved file: 1 · Tied: 0")
    await assert_accessible(page)

    assert file.read_text() == WREN
    await use(page, "#save")
    await expect(page.locator("#file-state")).to_have_text("Saved")
    assert file.read_text() == f"{WREN} Be hopeful."
    await expect(page.locator("#previous")).to_be_visible()
    header = await page.locator("#file > header").bounding_box()
    await use(page, "#previous")
    await expect(page.locator("#text")).to_have_value(WREN)
    await expect(page.locator("#file-state")).to_have_text("Not saved")
    assert (await page.locator("#file > header").bounding_box())["height"] == header["height"]


@needs_chromium
async def test_cancelling_chatting_a_change_on_the_disk_and_a_new_character(open_house, model, page):
    house = await open_house({"wren.md": WREN})
    file = house.open_home.home.characters / "wren.md"
    await page.goto(house.address.sign_in.replace("/?", "/workshop?"))
    await expect(page.locator("#text")).to_have_value(WREN)

    model.stalls = True
    await use(page, "#takes .primary")
    await expect(page.locator(".writing").first).to_contain_text(" s")
    await until(lambda: model.stalled == 3)
    await use(page, "#takes [data-cancel]")
    await until(lambda: model.given_up == 3)
    await expect(page.locator("#takes article")).to_have_count(0)

    model.stalls, model.decide = False, lambda request: {"content": HOSTILE}
    await page.focus("#takes-tab")
    await page.keyboard.press("ArrowLeft")
    await page.keyboard.press("Tab")
    await page.keyboard.type("I keep bees.\n")
    await expect(page.locator(".spoken .prose")).to_have_text(["I keep bees.", HOSTILE])
    await use(page, ".spoken.owner button")
    await expect(page.locator("#toast")).to_contain_text("Remembered")
    assert "I keep bees." in (await house.client.get("/characters/wren/memory")).text
    await use(page, ".spoken.character button:has-text('example')")
    await expect(page.locator("#lines")).to_contain_text("examples:")
    assert "# as on the sign\nexamples:" in file.read_text() and not await page.evaluate("window.pwned")

    await page.focus("#text")
    await page.keyboard.press("Control+End")
    await page.keyboard.type(" Mine.")
    file.write_text(f"{WREN} Theirs.")
    await page.keyboard.press("Control+s")
    await expect(page.locator("#conflict")).to_be_visible()
    await assert_accessible(page)
    await use(page, "#reload")
    await expect(page.locator("#text")).to_have_value(f"{WREN} Theirs.")
    await expect(page.locator("#aside pre")).to_contain_text("Mine.")

    await use(page, "#new")
    await page.keyboard.type("pond")
    await use(page, "[name=example][value=moss]")
    await assert_accessible(page)
    await page.keyboard.press("Enter")
    await expect(page.locator("#lines")).to_contain_text("name: Pond")
