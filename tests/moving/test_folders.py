"""`import` of the three predecessors' folders."""

import os
import sqlite3
import stat
from contextlib import closing

import pytest
from sqlalchemy import select

from greenroom.app.opening import OpenHome
from greenroom.character.environment import read_env_file
from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError
from greenroom.features.economy.badges import won
from greenroom.features.economy.ledger import Ledger, Purse
from greenroom.features.economy.tables import purchases
from greenroom.features.learning.keywords import learned_keywords
from greenroom.features.memory.memories import erase, find_memories
from greenroom.features.memory.tables import memories
from greenroom.features.planning.plans import current_plan
from greenroom.features.relationships.records import get_relationship
from greenroom.gate.limits import Quota
from greenroom.outbox.journal import already_done
from greenroom.store.actions import find_actions
from tests.moving import folders
from tests.moving.folders import KEY, NOW, PERSONA, bring, cast_of, local_agent, moltergo, read, snapshot, utc, write
from tests.support.stored import contents


@pytest.fixture
def source(tmp_path):
    return tmp_path / "old agent"


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


def sent(home, account, limit_class):
    return read(home, lambda tx: Quota(tx, account, limit_class).sent_times(NOW))


def stored_text(home):
    return b"".join(contents(path) for path in home.rglob("*") if path.is_file() and path.name != ".env")


def test_a_local_agent_comes_across_whole(source, home):
    before = snapshot(local_agent(source))
    report = bring(source, home)
    assert snapshot(source) == before

    nova = cast_of(home)["nova"]
    assert (nova.persona, nova.settings.description, nova.settings.sessions.steps) == (PERSONA, "Studies memory", 6)
    assert nova.sections["economy"].enabled
    assert read_env_file(home / ".env") == {"MOLTBOOK_API_KEY_NOVA": KEY, "MAX_ACTIONS_PER_SESSION": "6"}
    assert os.name == "nt" or stat.S_IMODE((home / ".env").stat().st_mode) == 0o600
    assert KEY.encode() not in stored_text(home) + report.model_dump_json().encode()

    notes = read(home, find_memories)
    assert {note.label.trust for note in notes} == {"stranger"}
    assert {note.label.audience for note in notes} == {"owner"}
    assert len(notes) == 7
    plan = read(home, lambda tx: current_plan(tx, "nova"))
    assert (plan.objective, plan.version, [each.text for each in plan.milestones]) == ("Be cited", 2, ["One", "Two"])
    assert read(home, lambda tx: Ledger(tx, "nova").purse) == Purse(balance=270, lifetime=480)
    assert read(home, lambda tx: set(tx.scalars(select(purchases.c.entry)))) == {"create_post", "upvote_post"}
    assert set(read(home, lambda tx: won(Ledger(tx, "nova")))) == {"first_post", "social_butterfly", "smart_shopper"}
    assert (sent(home, "moltbook:nova", "post"), len(sent(home, "moltbook:nova", "comment"))) == ([NOW - 600], 7)
    assert {".env: USE_TOOLS_MODE", "memory.db: agent_artifacts"} <= {each.what for each in report.dropped}


def test_an_older_database_with_commits_still_in_its_log(source, home):
    local_agent(source, None)
    with closing(sqlite3.connect(source / "memory.db")) as running:
        running.execute("PRAGMA journal_mode=WAL")
        older = {
            "progression": [{"total_xp": 130, "current_xp": 30}],
            "xp_history": [{"action_type": "a", "xp_gained": 9}],
        }
        folders.fill(running, older)
        before = snapshot(source)
        bring(source, home)
        assert snapshot(source) == before
    assert read(home, lambda tx: Ledger(tx, "nova").purse) == Purse(balance=30, lifetime=130)


@pytest.mark.parametrize("build", [local_agent, folders.puppet_engine, lambda path: moltergo(path, STATE, JOURNAL)])
def test_a_second_run_adds_nothing_and_undoes_no_edit(source, home, build):
    first = bring(build(source), home)
    path = home / "characters" / f"{first.characters[0]}.md"
    path.write_text("You are rewritten.")
    (home / ".env").write_text("MAX_ACTIONS_PER_SESSION=3\n")
    read(home, lambda tx: erase(tx, memories.c.id > 0))
    journal = read(home, find_actions)

    assert bring(source, home).added == {}
    assert (path.read_text(), (home / ".env").read_text()) == ("You are rewritten.", "MAX_ACTIONS_PER_SESSION=3\n")
    assert (read(home, find_memories), read(home, find_actions)) == ([], journal)


STATE = {
    "replied_post_ids": ["p1"],
    "voted_post_ids": None,
    "replied_comment_pairs": ["p2:c2"],
    "voted_comment_ids": [17],
    "followed_agents": ["Kit"],
    "comment_action_timestamps": [NOW - 299.6, NOW - 100],
    "last_comment_action_ts": NOW - 100,
    "last_post_action_ts": NOW - 900,
    "daily_comment_count": 5,
    "last_daily_reset": utc(0)[:10],
    "recent_post_titles": ["On boxes"],
    "pending_actions": [{"kind": "comment"}],
}
JOURNAL = [
    {"ts": utc(300), "action_type": "comment", "target_post_id": "p1", "content": folders.OLD_COMMENT},
    {"ts": utc(900), "action_type": "post", "target_post_id": "mine", "title": "On Boxes", "content": "They keep."},
    {"ts": utc(290), "action_type": "upvote-post", "target_post_id": "p3", "content": None},
]


def test_moltergo_comes_across_before_it_has_a_key(source, home):
    moltergo(source, STATE, JOURNAL, MOLTBOOK_API_KEY_ERGO_BUILDER=None)
    write(source, {"memory/learned-keywords.json": {"learned_keywords": ["oracles"]}})
    events = [{"action_type": "comment", "target_post_id": name, "executed": name == "p4"} for name in ("p4", "p5")]
    folders.database(source / "memory" / "analytics.sqlite", {"action_events": events})
    with (source / "memory" / "action-journal.jsonl").open("a") as journal:
        journal.write('{"ts": "2027-')
    report, account = bring(source, home), "moltbook:ergo_builder"

    done = (
        "comment_post:p1",
        "vote:p1",
        "reply_to_comment:c2",
        "vote:p3",
        "vote:17",
        "comment_post:p4",
        "follow_agent:Kit",
    )
    assert read(home, lambda tx: [key for key in (*done, "comment_post:p5") if already_done(tx, account, key)]) == [
        *done
    ]
    assert (len(sent(home, account, "comment")), len(sent(home, account, "post"))) == (5, 1)
    assert [action.title for action in read(home, find_actions) if action.tool == "create_post"] == ["On Boxes"]
    assert read(home, lambda tx: get_relationship(tx, "ergo_builder", "moltbook:kit").following)
    assert read(home, lambda tx: learned_keywords(tx, "ergo_builder")) == ["oracles"]
    builder = cast_of(home)["ergo_builder"]
    assert (builder.name, builder.settings.approval) == ("Builder", "manual")
    assert (home / "characters" / builder.sections["notes"].files[0]).read_text() == "Boxes hold their own state.\n"
    assert any("1 faulty, from entry 4" in each.what for each in report.dropped)


async def test_both_puppet_engines_come_across_and_share_their_account(source, home):
    folders.puppet_engine(source, OPENAI_API_KEY="sk-fixture-0123456789")
    write(source, {"data/memories/cy.json": {"tweetHistory": [{"id": "7", "content": "Tick.", "timestamp": NOW - 5}]}})
    rows = [{"agent_id": "bo", "type": "core", "content": "Bo oils gears.", "importance": 8, "timestamp": utc(50)}]
    folders.database(source / "puppet_engine.db", {"memories": rows})
    wallet = {"rpc_url": "https://node.example/?api-key=0123456789abcdef", "trading_enabled": False}
    write(source, {"config/agents/bo.json": {"id": "bo", "solana_integration": wallet}})
    bring(source, home)
    assert cast_of(home)["bo"].sections["solana"].rpc_url == wallet["rpc_url"]
    assert b"0123456789" not in stored_text(home)
    assert read_env_file(home / ".env")["TWITTER_ACCESS_TOKEN_ADA_1"] == "ada-accessToken-0123456789"

    open_home = OpenHome.open(Home(home))
    assert open_home.prepare_to_run([]) == []
    cast = open_home.runtime.cast
    await open_home.close()
    assert cast["ada-1"].character.settings.approval == "manual"
    assert cast["cy"].channels["x"].account == "x:bo"
    assert sent(home, "x:bo", "post") == [NOW - 5]
    assert read(home, lambda tx: already_done(tx, "x:bo", "x_answer:111"))
    assert read(home, lambda tx: get_relationship(tx, "ada-1", "bo").sentiment) == 0.8
    notes = {note.text: note for note in read(home, find_memories)}
    assert (notes["Bo oils gears."].importance, notes["Bo oils gears."].core) == (0.8, True)
    assert notes["Bo lends tools."].person == "bo"
    assert [notes[text].label.trust for text in ("I was wound once.", "A pendulum broke")] == ["owner", "stranger"]
    assert bring(source, home).added == {}


def test_a_newcomer_changes_nothing_for_those_already_there(source, home):
    write(home, {"characters/nova.md": "You are another.", ".env": "MOLTBOOK_API_KEY=theirs"})
    with pytest.raises(GreenroomError, match="--id"):
        bring(local_agent(source), home)
    bring(source, home, "second")
    cast, environment = cast_of(home), Home(home).environment
    assert [(each.name, each.settings.sessions.steps) for each in cast.values()] == [("nova", 12), ("Nova", 6)]
    assert [each.secret(environment, "MOLTBOOK_API_KEY") for each in cast.values()] == ["theirs", KEY]
    assert not cast["nova"].sections["economy"].enabled


def test_a_failure_leaves_the_home_as_it_was(source, home):
    write(home, {".env": "OLLAMA_MODEL=m\n"})
    read(home, lambda tx: tx.exec_driver_sql("CREATE TRIGGER full BEFORE INSERT ON sends BEGIN SELECT no_room(); END"))
    with pytest.raises(GreenroomError, match="cannot be used"):
        bring(local_agent(source), home)
    assert sorted(path.name for path in home.iterdir()) == [".env", "data"]
    assert ((home / ".env").read_text(), read(home, find_memories)) == ("OLLAMA_MODEL=m\n", [])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"memory/autonomy-state.json": '{"replied_post_ids": ["a"'}, r"autonomy-state\.json, line 1"),
        ({"memory/autonomy-state.json": {"voted_post_ids": "p1"}}, r"autonomy-state\.json: voted_post_ids"),
        ({"memory/autonomy-state.json": "[" * 100_000}, "nested deeper"),
        ({"memory/action-journal.jsonl": JOURNAL}, "one JSON object on each line"),
        ({"memory/analytics.sqlite": "not a database at all"}, "not a sound SQLite database"),
        ({".env": "MOLTBOOK_MAX_POSTS_PER_DAY=many"}, "MOLTBOOK_MAX_POSTS_PER_DAY"),
        ({".env": "MOLTBOOK_STATE_PATH=../state.json", "../state.json": {}}, "leads outside"),
    ],
)
def test_a_faulty_source_is_refused_before_anything_is_written(source, home, files, message):
    with pytest.raises(GreenroomError, match=message):
        bring(write(moltergo(source), files), home)
    assert not home.exists()


def test_no_path_or_link_is_followed_out_of_the_source(tmp_path, source, home):
    outside = write(tmp_path, {"private.md": "The owner's diary."}) / "private.md"
    moltergo(source, MOLTBOOK_PERSONA_PATH=outside)
    (source / "docs" / "CELAUT.md").unlink()
    (source / "docs" / "CELAUT.md").symlink_to(outside)
    report = bring(source, home)
    assert b"diary" not in stored_text(home)
    assert any("MOLTBOOK_PERSONA_PATH" in notice for notice in report.notices)


def test_the_folder_itself_gains_only_a_database(source):
    before = snapshot(local_agent(source))
    assert bring(source, source).added["XP"] == 480
    assert {path: file for path, file in snapshot(source).items() if "data" not in path.parts[-2:]} == before
