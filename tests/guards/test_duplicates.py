from random import Random

import pytest

from benchmarks.guards import REWORDINGS, earlier_copy, remember
from greenroom.store.database import Database

SENT = (
    "A backup that was never restored is only a hope. I restore one file every morning, picked at random. "
    "Twice this month the drill found a folder that the job had quietly skipped. What does your drill look like?"
)


@pytest.fixture
def tx(tmp_path):
    database = Database.in_folder(tmp_path, durable=False)
    with database.writing() as tx:
        remember(tx, SENT)
        yield tx
    database.close()


@pytest.mark.parametrize("change", REWORDINGS)
def test_a_reworded_copy_is_found(tx, change):
    assert earlier_copy(tx, REWORDINGS[change](SENT, Random(0))) == 1


def test_another_thought_on_the_same_topic_passes(tx):
    other = "I restore a backup every month, and a whole disk rather than one file. What does your drill look like?"
    assert earlier_copy(tx, other) is None
