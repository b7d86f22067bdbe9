"""Real Chromium, and a mouse that moves as a hand does."""

import shutil

import pytest

playwright = pytest.importorskip("playwright.async_api", reason="the browser tests need Playwright")
expect = playwright.expect
expect.set_options(timeout=30_000)
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="the browser tests need `chromium` on PATH")
DESK, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
_LONGER_THAN_THE_PAGE_SETTLES_MS = 1300
_LOOKS = 10
_IS_UNDER = """(element, [x, y]) => {
  window.isRefused = true;
  document.addEventListener("click", () => (window.isRefused = false), {capture: true, once: true});
  return element.contains(document.elementFromPoint(x, y));
}"""


async def open_page(browser, **options):
    """In a profile of its own, with a clock that a test can stop or move on."""
    context = await browser.new_context(**{"viewport": DESK, **options})
    await context.clock.install()
    return await context.new_page()


async def stop_clock(page):
    """From now on only `wait` passes time, so that the gap between two slips does not depend on the machine."""
    await page.clock.pause_at(await page.evaluate("Date.now() / 1000 + 60"))


async def wait(page, seconds):
    await page.clock.run_for(round(seconds * 1000))


async def type_at_pace(page, words, seconds):
    for letter in words:
        await page.keyboard.type(letter)
        await wait(page, seconds)


async def aim(target):
    """Scrolls to an element, and returns a point just inside its left edge."""
    await target.evaluate("element => element.scrollIntoView({block: 'center'})")
    box = await target.bounding_box()
    return box["x"] + 6, box["y"] + box["height"] / 2


async def press(page, point):
    """Once, whatever is there and however the page takes it."""
    await page.mouse.move(*point)
    await page.mouse.down()
    await page.evaluate("document.body.offsetHeight")  # whatever the press set moving has moved before the release
    await page.mouse.up()


async def press_twice(page, point):
    await page.mouse.dblclick(*point, delay=90)


async def click(target, press=press):
    """A press that is meant. The page refuses one that follows a change too closely, and then the owner looks again."""
    page = target.page
    for _ in range(_LOOKS):
        await expect(target).to_be_visible()
        await page.mouse.move(*(point := await aim(target)))
        if await target.evaluate(_IS_UNDER, point):
            await press(page, point)
            if await (await page.wait_for_function("() => String(window.isRefused)")).json_value() != "true":
                return
        await page.clock.fast_forward(_LONGER_THAN_THE_PAGE_SETTLES_MS)
    pytest.fail(f"the page never took a click on {target}")
