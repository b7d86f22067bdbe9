"""Moltergo's files under `memory/`."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from greenroom.compat.folders import ANALYTICS, JOURNAL, KEYWORDS, POST_MEMORY, STATE, Folder, Place, Program
from greenroom.compat.history import moltbook_actions as moltbook
from greenroom.compat.history import reading
from greenroom.compat.history.reading import Moment, Names, Row, parsed_as, read_json, sound_rows
from greenroom.compat.history.records import History, Inventory, PastAction
from greenroom.core.clock import DAY
from greenroom.core.errors import GreenroomError
from greenroom.core.text import words
from greenroom.features.relationships.records import Relationship

Count = Annotated[int, Field(le=100_000)]
_SAME_WRITE_SECONDS = 10
_ACQUAINTED = 0.1
_WHY_DROPPED = {
    "seen_comment_ids": "a comment that was neither answered nor declined is still owed a reply",
    "pending_actions": "drafts are written afresh, and wait for approval",
    "my_comment_ids": "Moltbook names the author of each comment",
}
_KEPT_HERE = "Greenroom keeps its own account of this"
_ADVICE = Place("memory/improvement-suggestions.json", "MOLTBOOK_SELF_IMPROVE_PATH")


class _State(Row):
    seen_post_ids: Names = ()
    replied_post_ids: Names = ()
    voted_post_ids: Names | None = None
    voted_comment_ids: Names = ()
    replied_to_comment_ids: Names = ()
    declined_comment_ids: Names = ()
    replied_comment_pairs: Names = ()
    followed_agents: Names = ()
    dismissed_follow_agents: Names = ()
    approved_submolts: Names = ()
    dismissed_submolts: Names = ()
    recent_post_titles: Names = ()
    last_action_ts: Moment = None
    last_post_action_ts: Moment = None
    last_comment_action_ts: Moment = None
    comment_action_timestamps: tuple[Moment, ...] = ()
    per_author_last_reply: Mapping[str, Moment] = {}
    daily_post_count: Count = 0
    daily_comment_count: Count = 0
    last_daily_reset: str = ""


class _Reference(Row):
    post_title: str = ""
    post_content: str = ""
    post_author: str = ""


class _Entry(Row):
    action_type: str
    ts: Moment = None
    target_post_id: str = ""
    parent_comment_id: str = ""
    submolt: str = ""
    title: str = ""
    content: str = ""
    url: str = ""
    reference: _Reference = _Reference()
    executed: bool = True

    @property
    def action(self) -> PastAction | None:
        kind, post_id, about = self.action_type.lower(), self.target_post_id, self.reference
        if kind == "post":
            return moltbook.post(self.title, self.content, self.submolt, self.ts, post_id, self.url)
        if not (post_id and self.executed):
            return None
        if "vote" in kind:
            comment_id = (self.parent_comment_id or post_id) if "comment" in kind else ""
            return replace(moltbook.vote(post_id, comment_id, down="down" in kind), at=self.ts)
        if "comment" not in kind and "reply" not in kind:
            return None
        action = moltbook.comment(post_id, self.parent_comment_id)
        subject = action.subject.but(place=self.submolt, title=about.post_title)
        if not self.parent_comment_id:
            subject = subject.but(author=about.post_author, text=about.post_content)
        return replace(action, subject=subject, at=self.ts, arguments={"content": self.content}, url=self.url or None)


class _OwnPost(Row):
    title: str
    post_id: str = ""
    submolt: str = ""
    content_preview: str = ""
    created_ts: Moment = None


class _Learned(Row):
    learned_keywords: Names = ()
    proactive_posts: list[Any] = []


def _untimed_actions(state: _State) -> Iterator[PastAction]:
    pairs = [pair.partition(":") for pair in state.replied_comment_pairs]
    yield from (moltbook.comment(post_id, comment_id) for post_id, _, comment_id in pairs if comment_id)
    yield from (moltbook.comment("", comment_id) for comment_id in state.replied_to_comment_ids)
    yield from map(moltbook.comment, state.replied_post_ids)
    yield from map(moltbook.vote, state.voted_post_ids or ())
    yield from (moltbook.vote(comment_id=comment_id) for comment_id in state.voted_comment_ids)
    yield from map(moltbook.follow, (*state.followed_agents, *state.dismissed_follow_agents))
    yield from map(moltbook.subscription, (*state.approved_submolts, *state.dismissed_submolts))


def _union(times: Sequence[float], others: Sequence[float | None]) -> list[float]:
    """Merges two lists of times, in which one write may differ by a few seconds."""
    rest = sorted(filter(None, others))
    for at in times:
        nearest = bisect_left(rest, at - _SAME_WRITE_SECONDS)
        if nearest < len(rest) and rest[nearest] <= at + _SAME_WRITE_SECONDS:
            del rest[nearest]
    return [*times, *rest]


def _padded(times: list[float], count: int, day: str, written_at: float) -> list[float]:
    """Adds the writes that were counted but not timed, as late as they can have been."""
    try:
        midnight = datetime.combine(date.fromisoformat(day[:10]), time(), UTC).timestamp()
    except ValueError:
        midnight = written_at - written_at % DAY
    that_day = [at for at in times if at >= midnight]
    return times + [max(that_day, default=min(written_at, midnight + DAY))] * (count - len(that_day))


def _sent(done: Sequence[PastAction], state: _State, written_at: float) -> dict[str, list[float]]:
    def times(*tools: str) -> list[float]:
        return [action.at for action in done if action.at and action.tool in tools]

    # Before posts and comments had a cooldown each, the last action of any kind held back the next post.
    only_one_cooldown = not (state.last_post_action_ts or state.last_comment_action_ts)
    posts = _union(times("create_post"), [state.last_action_ts if only_one_cooldown else state.last_post_action_ts])
    comments = _union(times("comment_post", "reply_to_comment"), state.comment_action_timestamps)
    comments = _union(comments, [state.last_comment_action_ts])
    return {
        "post": _padded(posts, state.daily_post_count, state.last_daily_reset, written_at),
        "comment": _padded(comments, state.daily_comment_count, state.last_daily_reset, written_at),
        moltbook.VOTES: times("upvote_post", "downvote_post", "upvote_comment", "downvote_comment"),
    }


def _relationships(state: _State) -> list[Relationship]:
    met = {name.casefold(): at for name, at in state.per_author_last_reply.items()}
    followed = {name.casefold() for name in state.followed_agents}
    return [
        Relationship(
            f"{moltbook.SERVICE}:{name}",
            familiarity=_ACQUAINTED if name in met else 0,
            exchanges=int(name in met),
            following=name in followed,
            met_at=met.get(name) or 0,
        )
        for name in sorted({*met, *followed})
    ]


def _read_state(path: Path, inventory: Inventory) -> _State:
    state = parsed_as(_State, values := read_json(path), path)
    fates = dict.fromkeys(_State.model_fields, "the account's history and limits")
    inventory.account_for(values, fates, dict.fromkeys(values, _KEPT_HERE) | _WHY_DROPPED, f"{path.name}: ")
    return state


def _read_learned(folder: Folder, place: Place) -> _Learned:
    path = folder.find(place)
    return parsed_as(_Learned, read_json(path), path) if path else _Learned()


def _read_actions(folder: Folder, state: _State, inventory: Inventory) -> list[PastAction]:
    """The actions with a text or a time. A post may be in three files, and the fullest record is kept."""
    done = []
    if journal := folder.find(JOURNAL):
        entries = sound_rows(_Entry, reading.read_json_lines(journal), journal.name, inventory)
        if not entries and any(True for _ in reading.read_json_lines(journal)):
            raise GreenroomError(f"{journal}: expected one JSON object on each line, with an `action_type`")
        done = [action for entry in entries if (action := entry.action)]
        inventory.count(journal.name, len(done), "the journal and the duplicate index")
        if others := len(entries) - len(done):
            inventory.dropped[f"{journal.name}: {others:,} other entries"] = "of an unknown kind, or without a target"
    own = sound_rows(_OwnPost, _read_learned(folder, POST_MEMORY).proactive_posts, "proactive_posts", inventory)
    inventory.count("proactive_posts", len(own), "the journal and the duplicate index")
    titles = {tuple(words(action.arguments["title"])) for action in done if action.tool == "create_post"}
    for post in (*own, *(_OwnPost(title=title) for title in state.recent_post_titles)):
        if (title := tuple(words(post.title))) not in titles:
            titles.add(title)
            done.append(moltbook.post(post.title, post.content_preview, post.submolt, post.created_ts, post.post_id))
    return done


def _read_analytics(folder: Folder, inventory: Inventory) -> list[PastAction]:
    """The actions in the analytics, which reach further back than the state's capped lists."""
    if not (path := folder.find(ANALYTICS)):
        return []
    with reading.open_tables(path, inventory) as tables:
        events = [event.action for event in tables.rows("action_events", _Entry)]
    done = [replace(action, at=None, arguments={}) for action in events if action and action.once_key]
    inventory.count(f"{path.name}: action_events", len(done), "what was answered or voted on")
    return done


def read_moltergo(folder: Folder, inventory: Inventory) -> History:
    path = folder.find(STATE)
    state = _read_state(path, inventory) if path else _State()
    written_at = max(
        (reading.last_written(each) for each in map(folder.find, (STATE, JOURNAL, ANALYTICS)) if each), default=0
    )
    history, told = History(Program.MOLTERGO, moltbook.SERVICE), _read_actions(folder, state, inventory)
    history.actions = [*told, *_untimed_actions(state), *_read_analytics(folder, inventory)]
    history.settled = {
        *map(moltbook.post_key, state.seen_post_ids),
        *map(moltbook.comment_key, state.declined_comment_ids),
        *(action.subject.key for action in history.actions if action.tool in ("comment_post", "reply_to_comment")),
    }
    # An upvote went with each comment, and the list of votes may have been cut or reset since.
    history.actions += [moltbook.vote(d.subject.refs["post_id"]) for d in history.actions if d.tool == "comment_post"]
    history.votes_unrecorded_until = written_at if written_at and state.voted_post_ids is None else None
    history.sent = _sent(told, state, written_at)
    history.last_post_at = max(history.sent["post"], default=None)
    history.relationships = _relationships(state)
    history.keywords = [*_read_learned(folder, KEYWORDS).learned_keywords]
    inventory.count("learned_keywords", len(history.keywords), "learned keywords")
    if advice := folder.find(_ADVICE):
        inventory.dropped[advice.name] = "it is advice on Moltergo's own prompts and code"
    return history
