from contextlib import AsyncExitStack

import pytest

from tests.support.chromium import LEAN
from tests.web.house import opened


@pytest.fixture
async def open_house(stage):
    """Plays for a moment with nobody approving, so that drafts are waiting, and serves the control room."""
    async with AsyncExitStack() as stack:

        async def open_one(settings=None, *, hours=0.001, web=None, **options):
            theatre = stage({"sessions": {"steps": 5}, **(settings or {})}, approve=False, **options)
            if hours:
                await theatre.play(hours)
            return await stack.enter_async_context(opened(theatre, **(web or {})))

        yield open_one


@pytest.fixture
async def house(open_house):
    return await open_house()


@pytest.fixture
async def page():
    from tests.web.browser import CHROMIUM, open_page, playwright

    async with playwright.async_playwright() as driver:
        browser = await driver.chromium.launch(executable_path=CHROMIUM, args=LEAN)
        page, crashes = await open_page(browser), []
        page.on("pageerror", crashes.append)
        yield page
        await browser.close()
    assert not crashes
