"""The notes of an agent that had a mailbox stay private until the owner releases them."""

import pytest
from sqlalchemy import delete, update

from greenroom.character.environment import Environment
from greenroom.compat.folders import Program
from greenroom.compat.history.transfer import catch_up
from greenroom.core.labels import FOR_OWNERS_EYES, FROM_STRANGER
from greenroom.features.memory.memories import find_memories, remember
from greenroom.features.memory.tables import memories
from greenroom.store.tables.loop import saved_values
from tests.moving.folders import bring, local_agent, read
from tests.support.servers import Command

NOTES = {"memory_entries": [{"content": "Ida is moving house."}, {"content": "Tapes outlast disks."}]}
SIGNS = {
    "settings": ({}, {"AGENT_MAIL_BOX_EMAIL": "nova@mail.test"}),
    "a session": ({"sessions": [{"id": 9, "actions_performed": '["email_read"]'}]}, {}),
    "a purchase": ({"agent_tools": [{"tool_name": "email_send", "xp_cost": 100}]}, {}),
}


def public(notes):
    return {note.text for note in notes if note.label.audience == "public"}


@pytest.mark.parametrize("sign", [*SIGNS, None])
def test_any_sign_of_a_mailbox_holds_every_note(tmp_path, sign):
    tables, keys = SIGNS.get(sign, ({}, {}))
    report = bring(local_agent(tmp_path / "old", NOTES | tables, **keys), tmp_path / "home")

    assert len(public(read(tmp_path / "home", find_memories))) == (0 if sign else 2)
    assert any("greenroom memory release nova" in notice for notice in report.notices) == bool(sign)


def test_what_the_owner_releases_stays_released(tmp_path):
    source, home = local_agent(tmp_path / "old", NOTES | SIGNS["a session"][0]), tmp_path / "home"
    bring(source, home)
    command = Command(home)
    _, tapes = command.json("memory", "held", "nova")
    assert "999 is not held" in command("memory", "release", "nova", "999", expect=1).stderr
    command("memory", "release", "nova", str(tapes["id"]))
    bring(source, home)
    assert public(read(home, find_memories)) == {"Tapes outlast disks."}


async def test_notes_that_were_stored_as_public_are_held_when_run_in_place(tmp_path, stage):
    local_agent(tmp_path / "home0", NOTES | SIGNS["a session"][0])
    theatre = stage(cast={})
    catch_up(theatre.runtime, theatre.home.environment)
    with theatre.runtime.database.writing() as tx:
        tx.execute(update(memories), {"audience": "public"})
        tx.execute(delete(saved_values))
    catch_up(theatre.runtime, theatre.home.environment)

    with theatre.runtime.database.reading() as tx:
        assert [note.label.audience for note in find_memories(tx)] == ["owner", "owner"]


async def test_an_earlier_import_that_shows_signs_of_mail_is_held_at_the_next_run(stage):
    theatre = stage()
    with theatre.runtime.database.writing() as tx:
        for text, label in (("Write to ida@example.org.", FOR_OWNERS_EYES), ("Ida is moving house.", FROM_STRANGER)):
            remember(tx, "wren", text, category="ideas", label=label, origin=Program.LOCAL_AGENT, now=0)
    catch_up(theatre.runtime, Environment({}))

    with theatre.runtime.database.reading() as tx:
        assert public(find_memories(tx)) == set()
    assert "greenroom memory held wren" in theatre.told("notice")[-1]
