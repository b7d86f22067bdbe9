"""Puppet Engine's memories: the JSON files of the Node.js version, and the database of the Python one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from greenroom.compat.folders import MEMORIES, PROCESSED, PUPPET_DATABASE, Folder, Program
from greenroom.compat.history.reading import Moment, Row, open_tables, parsed_as, read_json, sound_rows
from greenroom.compat.history.records import History, Inventory, PastAction, PastMemory
from greenroom.compat.loose import Texts
from greenroom.compat.paths import is_within
from greenroom.core.action import State
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import PUBLIC
from greenroom.core.observation import Kind, Observation
from greenroom.features.memory.memories import Category
from greenroom.features.mood.moods import clamp
from greenroom.features.relationships.records import Relationship

SERVICE = "x"
_PARENT = AliasChoices("replyToTweetId", "replyToId", "inReplyToId", "inReplyTo", "originalTweetId")
_MOST_IMPORTANT = 10


def _items(value: Any) -> Any:
    items = [*value.values()] if isinstance(value, dict) else value
    return (
        [{"content": item} if isinstance(item, str) else item for item in items] if isinstance(items, list) else value
    )


def _by_person(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return [{"targetAgentId": name, **bond} if isinstance(bond, dict) else bond for name, bond in value.items()]


Items = Annotated[list[Any], BeforeValidator(_items)]


class _Memory(Row):
    content: str = Field(min_length=1)
    timestamp: Moment = None
    importance: float = 0.5


class _StoredMemory(_Memory):
    agent_id: str
    type: str = "general"
    importance: float = 5


class _Metadata(Row):
    parent_id: str = Field(default="", validation_alias=_PARENT)
    tweet_id: str = Field(default="", validation_alias="tweetId")


class _Tweet(_Memory):
    id: str = ""
    is_reply: bool = Field(default=False, validation_alias="isReply")
    metadata: _Metadata = _Metadata()


class _Bond(Row):
    person: str = Field(validation_alias="targetAgentId")
    sentiment: float = 0
    familiarity: float = 0
    trust: float = 0
    met_at: Moment = Field(default=None, validation_alias="lastInteractionDate")
    recent: list[Any] = Field(default=[], validation_alias="recentInteractions")
    shared: Items = Field(default=[], validation_alias="sharedExperiences")
    notes: Texts = ()


class _MemoryFile(Row):
    core: Items = Field(default=[], validation_alias="coreMemories")
    events: Items = Field(default=[], validation_alias="recentEvents")
    long_term: Items = Field(default=[], validation_alias="longTermMemories")
    posts: Items = Field(default=[], validation_alias="recentPosts")
    tweets: Items = Field(default=[], validation_alias="tweetHistory")
    relationships: Annotated[list[Any], BeforeValidator(_by_person)] = []


def _mention(post_id: str) -> Observation:
    return Observation(key=f"{SERVICE}:post:{post_id}", kind=Kind.REPLY, tools=("x_reply",), refs={"post_id": post_id})


def _past_action(tweet: _Tweet, state: State) -> PastAction:
    parent_id, remote_id = tweet.metadata.parent_id, tweet.metadata.tweet_id or tweet.id
    tool = "x_reply" if tweet.is_reply or parent_id else "x_post"
    subject = _mention(parent_id) if parent_id else Observation(key=f"{SERVICE}:moved", kind=Kind.TASK, tools=(tool,))
    once_key = f"x_answer:{parent_id}" if parent_id else None
    text = {"content": tweet.content}
    return PastAction(
        tool, subject, once_key, tweet.timestamp, text, state, remote_id if remote_id.isdecimal() else None
    )


def _recollection(memory: _Memory, category: Category, *, core: bool = False, scale: float = 1) -> PastMemory:
    importance = min(max(memory.importance / scale, 0), 1)
    return PastMemory(memory.content, category, memory.timestamp, importance=importance, core=core)


def _add_bonds(history: History, bonds: Sequence[_Bond], cast: Collection[str]) -> None:
    for bond in bonds:
        name = bond.person.casefold()
        person = name if name in cast else f"{SERVICE}:{name.removeprefix('@')}"
        figures = clamp(bond.sentiment), clamp(bond.familiarity), clamp(bond.trust)
        history.relationships.append(Relationship(person, PUBLIC, *figures, len(bond.recent), met_at=bond.met_at or 0))
        shared = (item.get("content") or item.get("description") for item in bond.shared if isinstance(item, dict))
        history.memories += [
            PastMemory(text, Category.RELATIONSHIPS, bond.met_at, person=person)
            for text in (*bond.notes, *shared)
            if text and isinstance(text, str)
        ]


def _add_memory_file(history: History, path: Path, cast: Collection[str], inventory: Inventory) -> None:
    mind = parsed_as(_MemoryFile, read_json(path), path)
    for name, items in (
        ("coreMemories", mind.core),
        ("recentEvents", mind.events),
        ("longTermMemories", mind.long_term),
    ):
        rows = sound_rows(_Memory, items, f"{path.name}: {name}", inventory)
        history.memories += [_recollection(row, Category.OBSERVATIONS, core=items is mind.core) for row in rows]
        inventory.count(f"{path.name}: {name}", len(rows), "memory")
    tweets = sound_rows(_Tweet, mind.tweets, f"{path.name}: tweetHistory", inventory)
    posts, known = sound_rows(_Tweet, mind.posts, f"{path.name}: recentPosts", inventory), {t.content for t in tweets}
    history.actions += [_past_action(tweet, State.PUBLISHED if tweet.id else State.FAILED) for tweet in tweets]
    history.actions += [_past_action(post, State.PUBLISHED) for post in posts if post.content not in known]
    what = f"{path.name}: tweetHistory and recentPosts"
    inventory.count(what, len(history.actions), "the journal, the duplicate index and the limits")
    _add_bonds(history, sound_rows(_Bond, mind.relationships, f"{path.name}: relationships", inventory), cast)
    inventory.count(f"{path.name}: relationships", len(history.relationships), "relationships")


def _processed(folder: Folder, inventory: Inventory) -> list[str]:
    if not (path := folder.find(PROCESSED)):
        return []
    listed = read_json(path)
    if isinstance(listed, dict):
        listed = next((value for value in listed.values() if isinstance(value, list)), [*listed])
    if not isinstance(listed, list):
        raise GreenroomError(f"{path}: expected a list of ids")
    inventory.count(path.name, len(listed), "mentions that are not answered again")
    return [str(each) for each in listed if isinstance(each, str | int)]


def _memory_files(folder: Folder) -> Iterator[Path]:
    paths = sorted(memories.glob("*.json")) if (memories := folder.find(MEMORIES)) else []
    return (path for path in paths if not folder.confined or is_within(folder.path, path))


def read_puppet_engine(folder: Folder, ids: Collection[str], inventory: Inventory) -> Mapping[str, History]:
    histories = {name: History(Program.PUPPET, SERVICE) for name in ids}
    for path in _memory_files(folder):
        if path.stem in histories:
            _add_memory_file(histories[path.stem], path, {name.casefold() for name in ids}, inventory)
        else:
            inventory.dropped[f"{MEMORIES.usual}/{path.name}"] = "no persona has this id"
    if database := folder.find(PUPPET_DATABASE):
        with open_tables(database, inventory) as tables:
            stored = [row for row in tables.rows("memories", _StoredMemory) if row.agent_id in histories]
        for row in stored:
            category = Category.INTERACTIONS if row.type == "interaction" else Category.OBSERVATIONS
            memory = _recollection(row, category, core=row.type == "core", scale=_MOST_IMPORTANT)
            histories[row.agent_id].memories.append(memory)
        inventory.count(f"{database.name}: memories", len(stored), "memory")
    # One list serves the whole cast, and does not say who answered.
    handled = [
        PastAction("x_reply", _mention(post_id), f"x_answer:{post_id}") for post_id in _processed(folder, inventory)
    ]
    for history in histories.values():
        out = [(action.tool, action.at) for action in history.actions if action.at and action.state is State.PUBLISHED]
        history.sent = {"post": [at for _, at in out]}
        history.last_post_at = max((at for tool, at in out if tool == "x_post"), default=None)
        history.actions += handled
        history.settled = {action.subject.key for action in history.actions if action.once_key}
    return histories
