"""Folders as the predecessors leave them."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import home_cast_files
from greenroom.app.storage.home_database import open_database
from greenroom.character.home import Home
from greenroom.compat.importing.importer import import_source
from greenroom.rehearsal.rehearsal import START

NOW = START
PERSONA = "# Nova\n\nYou are Nova, who studies how systems remember.\n\n## Mission\nAsk plain questions."
KEY = "moltbook_sk_" + "fixture0" * 3
OLD_COMMENT = "A ledger that nobody reconciles is only a diary. Who checks yours against the chain, and how often?"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def env(**keys):
    return "".join(f"{key}={value}\n" for key, value in keys.items() if value is not None)


def lines(*entries):
    return "".join(f"{json.dumps(entry)}\n" for entry in entries)


def fill(connection, tables):
    for name, rows in tables.items():
        columns = [*dict.fromkeys(column for row in rows for column in row)]
        connection.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
        values = [[row.get(column) for column in columns] for row in rows]
        connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", values)
    connection.commit()


def database(path, tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
        fill(connection, tables)


def local(ago):
    return datetime.fromtimestamp(NOW - ago, UTC).astimezone().replace(tzinfo=None).isoformat()


def utc(ago):
    return datetime.fromtimestamp(NOW - ago, UTC).isoformat()


def snapshot(folder):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")}


def bring(source, home, character_id=None):
    return import_source(Home(home), source, NOW, character_id)


def cast_of(home):
    return {character.id: character for character in home_cast_files(Home(home), installed_catalogue()).sound()}


def read(home, query):
    with closing(open_database(Home(home))) as opened, opened.writing() as tx:
        return query(tx)


AGENT_TABLES = {
    "sessions": [
        {"id": 1, "timestamp": local(90_000), "learnings": "Short comments draw replies.", "actions_performed": "[]"},
        {"id": 2, "timestamp": local(4000), "learnings": "Ida is moving house.", "actions_performed": '["email_read"]'},
    ],
    "memory_entries": [
        {"category": "strategies", "content": "End on one question.", "created_at": local(90_000), "session_id": 1},
        {"category": "research_notes", "content": "Tapes outlast disks.", "session_id": 1},
        {"category": "interactions", "content": "The door code is tangerine.", "session_id": 2},
        {"category": "ideas", "content": "Write back to ida@example.org.", "session_id": 1},
        {"category": "failures", "content": f"The key {KEY} was refused.", "session_id": 1},
        {"category": "ideas", "content": None},
    ],
    "master_plan": [
        {"version": 2, "objective": "Be cited", "strategy": "Ask", "milestones": '["One", "Two"]', "is_active": 1},
        {"version": 1, "objective": "Be noticed", "milestones": "[]", "is_active": 0},
    ],
    "progression": [{"id": 1, "total_xp_earned": 480, "current_xp_balance": 270, "level": 4}],
    "xp_history": [
        *({"action_type": "publish_public_comment", "xp_change": 10, "transaction_type": "earned"} for _ in range(10)),
        {"action_type": "LOOP_PENALTY:navigate", "xp_change": -10, "transaction_type": "penalty"},
    ],
    "agent_tools": [
        *({"tool_name": "comment_post", "xp_cost": 0} for _ in range(2)),
        {"tool_name": "create_post", "xp_cost": 100, "acquired_at": local(90_000)},
        {"tool_name": "upvote_post", "xp_cost": 100},
    ],
    "purchase_history": [{"item_type": "artifact", "item_name": "lucky_charm", "xp_cost": 100}],
    "badges": [{"id": "first_post", "is_unlocked": 1}, {"id": "centurion", "is_unlocked": 0}],
    "agent_posts": [
        {"post_id": "p1", "title": "What a backup forgets", "submolt": "general", "created_at": local(600)}
    ],
    "social_rate_limits": [
        {"action_type": "post", "platform_id": "p1", "created_at": local(600)},
        *({"action_type": "comment", "created_at": local(100 + 60 * number)} for number in range(7)),
    ],
    "agent_artifacts": [{"artifact_name": "lucky_charm"}],
}


def local_agent(folder, tables=AGENT_TABLES, **keys):
    usual = {
        "MOLTBOOK_API_KEY": KEY,
        "AGENT_NAME": "Nova",
        "AGENT_DESCRIPTION": "Studies memory",
        "MAIN_AGENT_FILE_PATH": r"agents\custom\NOVA.md",
        "BASE_AGENT_FILE_PATH": "agents/BASE.md",
        "DB_PATH": "memory.db",
        "MAX_ACTIONS_PER_SESSION": 6,
        "USE_TOOLS_MODE": "false",
    }
    write(folder, {".env": env(**usual | keys), "agents/custom/NOVA.md": PERSONA, "agents/BASE.md": "You are plain."})
    if tables:
        database(folder / "memory.db", tables)
    return folder


def moltergo(folder, state=None, journal=(), **keys):
    usual = {
        "MOLTBOOK_API_KEY_ERGO_BUILDER": KEY,
        "MOLTBOOK_AGENT_NAME_ERGO_BUILDER": "Builder",
        "MOLTBOOK_KEYWORDS": "memory,backups,agents",
        "MOLTBOOK_CONFIRM_ACTIONS": 0,
        "MOLTBOOK_CONFIRM_TIMEOUT_SECONDS": 5,
        "MOLTBOOK_CONFIRM_DEFAULT_CHOICE": "y",
    }
    files = {".env": env(**usual | keys), "docs/MESSAGING.md": PERSONA, "docs/CELAUT.md": "Boxes hold their own state."}
    files |= {} if state is None else {"memory/autonomy-state.json": state}
    return write(folder, files | ({"memory/action-journal.jsonl": lines(*journal)} if journal else {}))


def x_keys(name):
    return {
        part: f"{name}-{part}-0123456789" for part in ("apiKey", "apiKeySecret", "accessToken", "accessTokenSecret")
    }


def puppet_engine(folder, **keys):
    shared = ("API_KEY", "API_KEY_SECRET", "ACCESS_TOKEN", "ACCESS_TOKEN_SECRET")
    usual = {f"TWITTER_{name}": f"shared-{name}-0123456789" for name in shared}
    ada = {
        "id": "ada-1",
        "name": "Ada",
        "description": "Collects clocks.",
        "approval": "auto",
        "twitter_credentials": x_keys("ada"),
        "personality": {"traits": ["dry"], "interests": ["clocks"]},
        "initial_memory": {"core_memories": ["I was wound once."], "relationships": {"bo": {"sentiment": 0.1}}},
    }
    memory = {
        "coreMemories": [{"id": "m1", "content": "The tower clock runs slow.", "importance": 1}],
        "recentEvents": [{"content": "A pendulum broke \ud83d", "timestamp": (NOW - 7200) * 1000}],
        "relationships": {"bo": {"sentiment": 0.8, "notes": ["Bo lends tools."], "recentInteractions": [{}]}},
        "tweetHistory": [
            {"id": "900", "content": OLD_COMMENT, "timestamp": (NOW - 600) * 1000, "isReply": False},
            {"id": None, "content": "This one never went out.", "timestamp": (NOW - 60) * 1000},
        ],
    }
    files = {
        ".env": env(**usual | {"MENTION_POLLING_INTERVAL": 60000} | keys),
        "config/agents/ada.json": ada,
        "config/agents/bo.json": {"id": "bo"},
        "config/agents/cy.json": {"id": "cy"},
        "data/memories/ada-1.json": memory,
        "data/processed_tweets.json": ["111", "222"],
    }
    return write(folder, files)
