import lzma

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from greenroom.app.installed import all_tables
from greenroom.core.clock import HOUR
from greenroom.rehearsal.rehearsal import START
from greenroom.store.migrate import revisions
from tests.operating.make_format import CAST, FIXTURES
from tests.support.models import Puppet
from tests.support.theatre import Theatre


@pytest.mark.parametrize("revision", revisions())
async def test_a_database_of_each_format_opens_with_its_history_and_carries_on(tmp_path, revision):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "greenroom.db").write_bytes(lzma.decompress((FIXTURES / f"{revision}.db.xz").read_bytes()))
    theatre = Theatre(tmp_path, cast=CAST, start=START + 16 * HOUR, model=Puppet(seed=1))
    try:
        with theatre.runtime.database.reading() as tx:
            assert compare_metadata(MigrationContext.configure(tx), all_tables()) == [], "a migration is missing"
        history = theatre.actions()
        assert {"published", "waiting", "rejected"} <= {action.state for action in history}
        assert any("一杯茶" in action.content and action.original for action in history)

        await theatre.play(1)
        assert any(action.id > history[-1].id for action in theatre.actions(state="published"))
    finally:
        await theatre.close()
