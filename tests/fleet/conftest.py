import pytest

from tests.support.databases import HOW_TO_START, TEMPORAL_ADDRESS


@pytest.fixture
async def temporal():
    if not TEMPORAL_ADDRESS:
        pytest.skip(f"TEST_TEMPORAL_ADDRESS is not set; {HOW_TO_START}")
    from temporalio.client import Client

    return await Client.connect(TEMPORAL_ADDRESS)
