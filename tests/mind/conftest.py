from functools import partial

import pytest

from tests.mind.town import Town


@pytest.fixture
def open_town(stage):
    return partial(Town, stage)
