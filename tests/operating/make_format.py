"""Makes the database that later versions must open: `python -m tests.operating.make_format`.

Once a format has been released its file is never made again, since it stands for the ones that owners have.
"""

import asyncio
import lzma
import tempfile
from dataclasses import replace
from pathlib import Path

from sqlalchemy import exists, select

from greenroom.app.installed import all_tables
from greenroom.compat.history.records import History, PastMemory
from greenroom.compat.history.transfer import store_history
from greenroom.core.action import State
from greenroom.features.events import novelty
from greenroom.features.events.headlines import Headline
from greenroom.features.notes import gaps
from greenroom.models.embeddings import MiniLM
from greenroom.social.sandbox.faults import Fault
from greenroom.store.migrate import revisions
from tests.support.theatre import Theatre

FIXTURES = Path(__file__).parent / "formats"
_BOTH = {"trace_days": 0.02, "sessions": {"minutes": 60, "steps": 6}}
CAST = {
    "wren": {**_BOTH, "events": {"random": True, "interaction_every": "1h", "public_share": 0}},
    "quill": {**_BOTH, "economy": True},
}


def empty_tables(tx):
    return [name for name, table in all_tables().tables.items() if not tx.scalar(select(exists().select_from(table)))]


async def rehearse(theatre):
    theatre.moltbook.faults.append(Fault(kind="rate_limit"))
    await theatre.play(14)
    theatre.script = replace(theatre.script, approve=False)
    await theatre.play(2)
    waiting = theatre.actions(state=State.WAITING)
    first, second, *_ = theatre.actions(state=State.WAITING, tool="comment_post")
    with theatre.runtime.database.writing() as tx:
        # The test that opens this puts each queued draft's post back into its sandbox.
        for other in (action for action in waiting if "post_id" not in action.subject.refs and not action.parent_id):
            theatre.runtime.approvals.reject(tx, other.id)
        theatre.runtime.approvals.reject(tx, first.id, "too vague")
        theatre.runtime.approvals.edit(
            tx, second.id, {"content": "Un café, 一杯茶 and a restore that nobody has tried."}
        )
        theatre.runtime.approvals.approve(tx, second.id)
        past = History("a predecessor", "moltbook", memories=[PastMemory("Restores fail on Fridays.", "notes")])
        store_history(tx, "wren", past, theatre.clock.now(), theatre.runtime.journal.clean)
        gaps.note(tx, first, is_gap=True)
        release = Headline("Version 1.1", "https://example.org/1.1", None, "v1.1", "Fixes.", "Releases")
        novelty.meet(tx, "wren", novelty.items_of("https://example.org/releases", [release]))


async def main():
    with tempfile.TemporaryDirectory() as folder:
        planned = {**CAST, "wren": {**CAST["wren"], "plan": {"objective": "Collect stories of silent failure"}}}
        theatre = Theatre(Path(folder), cast=planned, embedder=MiniLM())
        await rehearse(theatre)
        with theatre.runtime.database.engine.connect() as connection:
            assert not (empty := empty_tables(connection)), f"the rehearsal must also fill {empty}"
            connection.exec_driver_sql("VACUUM INTO ?", (str(copy := Path(folder, "copy.db")),))
        await theatre.close()
        FIXTURES.mkdir(exist_ok=True)
        (fixture := FIXTURES / f"{revisions()[-1]}.db.xz").write_bytes(lzma.compress(copy.read_bytes()))
    print(f"wrote {fixture}, {fixture.stat().st_size:,} bytes")


if __name__ == "__main__":
    asyncio.run(main())
