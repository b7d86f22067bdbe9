import pytest

from tests.mastodon.adapters import MASTODON, OnMastodon


def opener(adapter, stage):
    """Opens a quiet network, which must end without a breach."""
    opened = []
    yield lambda *args, **options: opened.append(adapter(stage, *args, **options)) or opened[-1]
    assert [breach for each in opened for breach in each.theatre.breaches()] == []


@pytest.fixture
def sandbox(stage):
    yield from opener(OnMastodon, stage)


@pytest.fixture(params=MASTODON, ids=lambda adapter: adapter.name)
def server(request, stage):
    """The sandbox, and then a real server where one is running."""
    yield from opener(request.param, stage)
