import sqlite3
from collections import Counter
from contextlib import closing
from zipfile import ZipFile

import pytest

from greenroom.app import pausing
from greenroom.app.installed import installed_catalogue
from greenroom.app.storage.backup import DATABASE, back_up, backups_in
from greenroom.app.storage.restoring import restore, restore_in_place
from greenroom.character.home import Home
from greenroom.core.clock import DAY, HOUR
from greenroom.core.errors import GreenroomError
from greenroom.gate.limits import Quota
from greenroom.loop.precautions import take_precautions
from greenroom.networks.x.rules import TOOLS
from greenroom.outbox.accounts import assign_accounts, change_account, get_account
from greenroom.store.database import Database
from tests.moltbook.audit import double_replies
from tests.operating.props import contents
from tests.x.scene import Scene, saying

AUTO = {"approval": "auto", "approval_seconds": 0}


async def go_back(theatre, backup, *, lost=True, **options):
    """Stops the engine, restores, and starts it again. With `lost`, the old database is beyond reading."""
    theatre.runtime.database.close()
    if lost:
        (theatre.home.path / DATABASE).write_bytes(b"garbage" * 1000)
    done = restore(theatre.home, backup, theatre.clock.now(), **options)
    theatre.restart(Database.in_folder(theatre.home.data, durable=False))
    return done


async def resume(theatre):
    await theatre.runtime.database.write(lambda tx: pausing.resume(tx, theatre.runtime, ["wren"]))


async def test_x_gets_no_second_answer_and_an_opt_out_is_heard_again(stage):
    x = Scene(stage(Scene.front_matter({"approval": "auto", "approval_seconds": 600})))
    queued = x.mention(author="ada")
    await x.minutes(3)
    backup = back_up(x.home, x.clock.now())
    unseen = x.mention("and who keeps the keys?", author="bo")
    x.mention("stop", author="cy")
    await x.minutes(20)
    assert len(x.posts()) == 2

    assert (await go_back(x.theatre, backup)).doubted == 1
    await x.minutes(1)
    fresh, unwilling = x.mention("are you back?", author="di"), x.mention("what now?", author="cy")
    await x.minutes(70)
    assert len(x.posts()) == 2, "it is paused"
    await resume(x)
    await x.minutes(30)

    assert len(x.posts()) == 3
    assert [x.about(post).state for post in (queued, unseen, fresh)] == ["unknown", "skipped", "published"]
    assert "restored backup" in x.about(unseen).reason
    assert "opted out" in x.about(unwilling).reason


async def test_moltbook_gets_no_second_comment_and_no_vote_is_taken_back(stage):
    theatre = stage({**AUTO, "posting": {"enabled": False}, "sessions": {"steps": 4}})
    backup = back_up(theatre.home, theatre.clock.now())
    await theatre.play(1)

    def votes():
        return Counter(line for line in theatre.moltbook.requests if line.endswith("/upvote"))

    before = votes()
    await go_back(theatre, backup)
    await resume(theatre)
    await theatre.play(3)

    assert 0 < len(before) < len(votes()), "it goes on with new posts"
    assert set(votes().values()) == {1}
    assert double_replies(theatre) == 0
    assert theatre.breaches() == []


async def test_what_a_readable_database_knows_is_carried_over(stage):
    text = "A restore that nobody has tried is only a hope, and hope is not a plan."
    x = Scene(stage(Scene.front_matter(AUTO), model=saying(text, text, text)))
    backup = back_up(x.home, x.clock.now())
    x.task()
    await x.minutes(2)
    await x.runtime.database.write(lambda tx: change_account(tx, "x:wren", strikes=2))
    x.runtime.database.close()
    with pytest.raises(GreenroomError, match="has sent things since"):
        restore(x.home, backup, x.clock.now(), nothing_since=True)

    done = await go_back(x.theatre, backup, lost=False)
    await resume(x)
    await x.minutes(61)
    x.task()
    await x.minutes(2)

    assert (await x.runtime.database.read(lambda tx: get_account(tx, "x:wren"))).strikes == 2
    assert done.carried_over == 1 and (done.old_database / "greenroom.db").exists()
    assert [action.state for action in x.actions(tool="x_post")] == ["published", "blocked", "blocked"]


async def test_a_move_to_another_machine_keeps_the_queue_and_the_files(stage, tmp_path):
    theatre = stage(approve=False, files={".env": "OPENAI_API_KEY=mine\n", "data/media/a picture.png": "pixels"})
    await theatre.play(0.2)
    now, new = theatre.clock.now(), Home(tmp_path / "new home")
    with ZipFile(back_up(theatre.home, now)) as archive:
        assert ".env" not in archive.namelist()

    restore(new, back_up(theatre.home, now, with_env=True), now, nothing_since=True)

    for name in (".env", "characters/wren.md", "data/media/a picture.png"):
        assert (new.path / name).read_bytes() == (theatre.home.path / name).read_bytes()
    assert restore_in_place(new, now).doubted == len(theatre.actions(state="waiting")) > 0


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    Database.in_folder(home.data).close()
    return home


def test_writes_wait_an_hour_and_money_a_day(database):
    with database.writing() as tx:
        assign_accounts(tx, "solana", {"tally": "a wallet"})
        assign_accounts(tx, "x", {"tally": "a token"})
        take_precautions(tx, installed_catalogue(), 0)
        assert [Quota(tx, *key).next_slot(0)[0] for key in (("solana:tally", None), ("x:tally", TOOLS.post.limit))] == [
            DAY,
            HOUR,
        ]


def test_a_changed_character_is_kept(home):
    home.characters.mkdir()
    (character := home.characters / "wren.md").write_text("You were Wren.")
    backup = back_up(home, 0)
    character.write_text("You are Wren.")
    assert restore(home, backup, 1).kept == [character]
    assert character.read_text() == "You are Wren."


def test_a_running_home_is_not_restored(home):
    backup = back_up(home, 0)
    with closing(Database.in_folder(home.data)), pytest.raises(GreenroomError, match="in use"):
        restore(home, backup, 1)


@pytest.mark.parametrize("spoil", [lambda b: b[:-100], lambda b: b[:500] + bytes(100) + b[600:], lambda b: b"text"])
def test_a_damaged_backup_changes_nothing(home, spoil):
    backup = back_up(home, 0)
    backup.write_bytes(spoil(backup.read_bytes()))
    before = contents(home.path)
    with pytest.raises(GreenroomError, match="nothing was changed"):
        restore(home, backup, 1)
    assert contents(home.path) == before


def test_a_backup_from_a_newer_version_is_refused(home, tmp_path):
    with closing(sqlite3.connect(home.path / DATABASE)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(GreenroomError, match="newer Greenroom"):
        restore(Home(tmp_path / "new"), back_up(home, 0), 1)
    assert not (tmp_path / "new" / DATABASE).exists()


def test_old_backups_make_way_but_not_for_a_damaged_one(home, tmp_path):
    (other := tmp_path / "greenroom-mine.zip").touch()
    made = [back_up(home, at, tmp_path, keep=2) for at in range(3)]
    with (home.path / DATABASE).open("r+b") as file:
        file.seek(5 * 4096)
        file.write(b"\xff" * 4096)
    with pytest.raises(GreenroomError, match="no backup was made"):
        back_up(home, 3, tmp_path, keep=2)

    assert backups_in(tmp_path) == made[1:]
    assert other.exists()
