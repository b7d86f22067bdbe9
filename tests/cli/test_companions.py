import asyncio

from greenroom.cli.companions import alongside


async def test_a_companion_that_fails_is_reported_and_one_that_lasts_is_ended(caplog):
    lasting = asyncio.Event()

    async def fail():
        raise ValueError("a bug")

    async def last():
        try:
            await asyncio.Event().wait()
        finally:
            lasting.set()

    async with alongside(fail(), "Review"), alongside(last(), "Reloading"):
        await asyncio.sleep(0)

    assert lasting.is_set()
    assert [(record.getMessage(), str(record.exc_info[1])) for record in caplog.records] == [
        ("Review has stopped", "a bug")
    ]
