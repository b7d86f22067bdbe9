import pytest

from tests.bluesky.adapters import BLUESKY


@pytest.fixture(params=BLUESKY, ids=lambda adapter: adapter.name)
def bluesky(request, stage):
    """Opens the sandbox, and then the reference servers if they are running. Neither may end with a breach."""
    opened = []
    yield lambda *args, **options: opened.append(request.param(stage, *args, **options)) or opened[-1]
    assert [breach for each in opened for breach in each.theatre.breaches()] == []
