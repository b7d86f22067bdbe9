"""Every screen, empty and full, under axe-core; and the cards that are not comments, by mouse and by keyboard.

TEST_SCREENS names a folder for screenshots, and has each screen checked in both themes at both widths.
"""

import os
import re
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from greenroom.core.action import State
from greenroom.core.clock import HOUR
from greenroom.outbox.accounts import change_account
from greenroom.rehearsal.report import report_on
from greenroom.web.report import report_body
from tests.web.browser import DESK, PHONE, click, expect, needs_chromium
from tests.web.house import opened, routes_of

pytest.importorskip("solders", reason="one of the cast trades")
axe = pytest.importorskip("axe_playwright_python.async_playwright", reason="accessibility is checked by axe-core").Axe()
pytestmark = needs_chromium
FOLDER = os.environ.get("TEST_SCREENS")
LOOKS = {"desk-light": DESK, "phone-dark": PHONE, "desk-dark": DESK, "phone-light": PHONE}
_CHECK = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((each) => ["serious", "critical"].includes(each.impact))
    .map((each) => `${each.id}: ${each.nodes[0].html.slice(0, 120)} ${each.nodes[0].any[0]?.message ?? ""}`)"""


@pytest.fixture
async def full_house(stage):
    from tests.web.company import company

    async with AsyncExitStack() as stack:
        yield await stack.enter_async_context(opened(await company(stage)))


async def faults_of(page, name, looks):
    """What axe-core finds serious on the screen as it stands, and whether it is wider than the window."""
    faults = []
    for look in LOOKS if FOLDER else looks:
        await page.set_viewport_size(LOOKS[look])
        await page.emulate_media(color_scheme=look.partition("-")[2])
        await page.evaluate("document.querySelectorAll('details').forEach((each, at) => (each.open ||= at < 2))")
        if not await page.evaluate("'axe' in window"):
            await page.evaluate(axe.axe_script)
        faults += [f"{name}, {look}: {fault}" for fault in await page.evaluate(_CHECK)]
        if await page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{name}, {look}: it scrolls sideways")
        if FOLDER:
            file_name = re.sub(r"\W+", "-", f"{name} {look}")
            await page.screenshot(
                path=Path(FOLDER, f"{file_name}.png"), full_page=not await page.get_by_role("dialog").count()
            )
    return faults


async def faults_of_every_screen(house, page, name, looks, more=()):
    """The screens are found among the routes, so a new one is checked without being listed."""
    paths = [path for method, path in routes_of(house) if method == "GET" and not path.startswith("/api/")]
    paths = [re.sub(r"\{\w+\}", "1", path.replace("{character_id}", "wren")) for path in paths]
    faults = []
    await page.goto(house.address.sign_in)
    for at, path in enumerate([*paths, *more]):
        response = await house.client.get(path, follow_redirects=True)
        if response.text.lstrip().startswith("<!doctype") and (response.is_success or path in more):
            await page.goto(house.address.url + path)
            faults += await faults_of(page, f"{name} {path}", [looks[at % 2]])
    return faults


async def test_the_screens_of_a_new_home_are_accessible(open_house, page):
    house = await open_house(hours=0)
    await page.goto(house.address.url)
    faults = await faults_of(page, "signing in", ["phone-light"])
    faults += await faults_of_every_screen(house, page, "empty", ["phone-light", "desk-dark"], ["/charts?period=year"])

    assert not faults, "\n".join(faults)


async def test_full_screens_are_accessible_and_each_kind_of_card_is_decided(full_house, page):
    house, theatre = full_house, full_house.theatre
    kinds = ("buy_token", "email_reply", "write_blog_article", "suggest_keyword", "propose_improvement")
    trade, mail, article, keyword, proposal = (theatre.actions(tool=tool, state="waiting")[0] for tool in kinds)
    doubtful, leaving, *_ = house.drafts()
    house.write(lambda tx: theatre.runtime.journal.move(tx, doubtful, State.UNKNOWN, "no trace of it was found"))
    house.write(lambda tx: theatre.runtime.approvals.schedule(tx, leaving.id, theatre.clock.now() + 3 * HOUR))
    house.write(lambda tx: change_account(tx, "moltbook:quill", frozen="suspended for spam"))
    await house.post("/api/sign-ins", 201, name="Sam")
    more = [f"/activity/{article.id}", "/characters/quill", "/characters/wren/notes?q=how+do+I+install+it"]
    faults = await faults_of_every_screen(house, page, "full", ["desk-light", "phone-dark"], more)

    def card(action):
        return page.locator(f"#draft-{action.id}")

    await page.goto(house.address.url)
    await expect(card(trade)).to_contain_text(trade.summary)
    await expect(card(trade).get_by_role("button", name="Edit")).to_have_count(0)
    await expect(card(mail)).to_contain_text(mail.subject.author)
    await expect(card(mail).locator("header")).to_contain_text("private")
    await expect(card(article).locator(".prose")).to_have_text(article.content)
    await expect(card(article).locator(".byline")).to_have_text("What prompted it")
    await expect(card(keyword)).to_contain_text("3 of its 4 best")
    for name, look in (("Another take", "phone-dark"), ("Schedule", "desk-light"), ("Write a post", "phone-light")):
        await click(page.get_by_role("button", name=name).first)
        await expect(page.get_by_role("dialog")).to_be_visible()
        faults += await faults_of(page, name, [look])
        await page.keyboard.press("Escape")
    await click(card(mail).get_by_role("button", name="Edit"))
    await expect(card(mail).locator("textarea[name=content]")).to_be_visible()
    faults += await faults_of(page, "editing", ["phone-dark"])
    await page.keyboard.press("Control+Home")
    await page.keyboard.type("Thanks. ")
    await page.keyboard.press("Control+Enter")
    await expect(card(mail).locator(".verdict")).to_contain_text("Approved")
    await click(card(keyword).get_by_role("button", name="Approve"))
    await expect(card(keyword).locator(".verdict")).to_contain_text("Approved")

    await page.set_viewport_size(DESK)
    await page.emulate_media(color_scheme="light")
    for action in (proposal, trade):
        await card(action).focus()
        await page.keyboard.type("rNot now\n")
        await expect(card(action).locator(".verdict")).to_contain_text("Rejected")
    await click(card(article).get_by_role("button", name="Approve"))
    await expect(card(article).locator(".verdict")).to_contain_text("Approved")
    await theatre.play(0.02)

    house.open_home.final_report = report_body(theatre, await report_on(theatre))
    await page.goto(f"{house.address.url}/report")
    await expect(page.get_by_role("heading", name="Rehearsal report")).to_be_visible()
    faults += await faults_of(page, "report", ["desk-dark"])

    states = [theatre.actions(id=each.id)[0].state for each in (mail, keyword, article, proposal, trade)]
    assert states == ["published"] * 3 + ["rejected"] * 2
    assert theatre.actions(id=mail.id)[0].content.startswith("Thanks. ")
    assert not faults, "\n".join(faults)
