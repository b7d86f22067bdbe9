import pytest

from greenroom.core.http import Http
from tests.models.bench import KEY, Bench


@pytest.fixture
async def bench(stage, serve):
    http = Http()

    def build(*replies, settings=None, **environment):
        environment = environment or {"OPENAI_BASE_URL": "{url}/v1", "OPENAI_API_KEY": KEY}
        return Bench(stage, serve, http, settings, replies, environment)

    yield build
    await http.close()
