"""Real Chromium, and a mouse that moves as a hand does."""

import shutil

import pytest

playwright = pytest.importorskip("playwright.async_api", reason="the browser tests need Playwright")
expect = playwright.expect
expect.set_options(timeout=30_000)
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="the browser tests need `chromium` on PATH")
DESK, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}


async def aim(target):
    """Scrolls to an element, and returns a point just inside its left edge."""
    await target.evaluate("element => element.scrollIntoView({block: 'center'})")
    box = await target.bounding_box()
    return box["x"] + 6, box["y"] + box["height"] / 2


async def press(page, point):
    await page.mouse.move(*point)
    await page.mouse.down()
    await page.evaluate("new Promise(requestAnimationFrame)")
    await page.mouse.up()
