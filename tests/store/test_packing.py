import json

from sqlalchemy import func, select

from greenroom.app.journal import JournalFilter, read_entries
from greenroom.store.packing import Packed
from greenroom.store.tables.outbox import actions
from tests.support.theatre import Theatre

STORED = "ab86050dac660317b3f03112781737133212041fd8022522246300"


def test_a_value_that_was_stored_can_still_be_read():
    """It fails if the dictionary is edited, which would garble every home."""
    wanted = {"text": "I think the important question is international.", "skip": None}
    assert Packed().process_result_value(bytes.fromhex(STORED), None) == wanted


async def test_a_vote_is_read_and_found_with_the_subject_that_only_its_comment_stores(tmp_path):
    theatre = Theatre(tmp_path)
    await theatre.play(1)
    vote = theatre.actions(tool="upvote_post")[0]
    (comment,) = theatre.actions(id=vote.parent_id)
    wanted = JournalFilter(search=f'"{" ".join(comment.subject.text.split()[:4]).upper()}"')
    with theatre.runtime.database.reading() as tx:
        sizes = dict(tx.execute(select(actions.c.id, func.length(actions.c.subject))).all())
        found = read_entries(tx, wanted, 50).actions
    await theatre.close()

    assert vote.subject == comment.subject and vote in found and comment in found
    assert sizes[vote.id] is None and sizes[comment.id] < len(json.dumps(comment.subject.model_dump(mode="json"))) / 2
