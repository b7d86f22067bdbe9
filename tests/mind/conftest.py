from functools import partial

import pytest

from greenroom.store.database import Database
from tests.mind.town import Town


@pytest.fixture
def open_town(stage):
    return partial(Town, stage)


@pytest.fixture
def database(tmp_path):
    database = Database.in_folder(tmp_path / "data", durable=False)
    yield database
    database.close()
