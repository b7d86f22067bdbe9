"""moltbook-local-agent's database."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from greenroom.compat.folders import AGENT_DATABASE, Folder, Place, Program
from greenroom.compat.history import moltbook_actions as moltbook
from greenroom.compat.history.reading import Moment, Row, Tables, last_written, loose_json, open_tables, sound_rows
from greenroom.compat.history.records import History, Inventory, PastAction, PastMemory, Purchase, Reward, Savings
from greenroom.core.labels import FOR_OWNERS_EYES, FROM_STRANGER, Label
from greenroom.features.memory.memories import Category
from greenroom.features.planning.plans import MOST_MILESTONES, Milestone, Plan

Xp = Annotated[int, Field(ge=-(10**9), le=10**9)]
_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
_MAIL = re.compile(rf"\b(?:e-?)?mail(?:s|ed|box)?(?:\b|_)|\binbox|{_ADDRESS.pattern}", re.IGNORECASE)
_MAILBOX_KEYS = ("AGENT_MAIL_BOX_EMAIL", "AGENT_MAIL_BOX_PASSWORD")
_OUR_NAMES = {
    "publish_public_comment": "comment_post",
    "vote_post": "upvote_post",
    "email_get_messages": "email_list",
    "review_pending_comments": "review_comments",
}
_LEFT = {"data/chroma_db": "a cache of Wikipedia pages", "logs": "logs stay where they are"}


class _Session(Row):
    timestamp: Moment = None
    learnings: str = ""
    actions_performed: str = ""


class _Note(Row):
    content: str
    category: str = ""
    created_at: Moment = None


class _Milestone(Row):
    text: str = Field(validation_alias=AliasChoices("text", "description", "title", "name", "milestone"))
    completed: bool = Field(default=False, validation_alias=AliasChoices("completed", "done"))


def _milestones(text: Any) -> Any:
    listed = loose_json(text) if isinstance(text, str) else None
    items = listed if isinstance(listed, list) else str(text).splitlines()
    return [item if isinstance(item, dict) else {"text": item} for item in items if item]


class _Plan(Row):
    objective: str
    strategy: str = ""
    milestones: Annotated[list[Any], BeforeValidator(_milestones)] = []
    version: int = 0
    created_at: Moment = None
    is_active: bool = True


class _Progression(Row):
    lifetime: Xp = Field(default=0, validation_alias=AliasChoices("total_xp_earned", "total_xp"))
    balance: Xp | None = Field(default=None, validation_alias=AliasChoices("current_xp_balance", "current_xp"))


class _XpLine(Row):
    action_type: str
    xp: Xp = Field(default=0, validation_alias=AliasChoices("xp_change", "xp_gained"))
    transaction_type: str = "earned"
    timestamp: Moment = None


class _Tool(Row):
    name: str = Field(validation_alias=AliasChoices("tool_name", "item_name"))
    item_type: str = "tool"
    xp_cost: Xp = 0
    at: Moment = Field(default=None, validation_alias=AliasChoices("acquired_at", "purchased_at"))
    reasoning: str = ""


class _Badge(Row):
    id: str
    is_unlocked: bool = False
    unlocked_at: Moment = None


class _Trace(Row):
    """A row of any of the three tables that record what was sent."""

    kind: str = Field(default="post", validation_alias=AliasChoices("action_type", "type"))
    remote_id: str = Field(default="", validation_alias=AliasChoices("post_id", "platform_id"))
    title: str = ""
    submolt: str = ""
    url: str = ""
    data: str = ""
    created_at: Moment = None


def _had_mailbox(folder: Folder, sessions: Sequence[_Session], xp: Sequence[_XpLine], savings: Savings) -> bool:
    """Whether there is any sign that mail was used. Its settings may have been taken out since."""
    bought = (purchase.entry for purchase in savings.purchases if purchase.price)
    used = (*(session.actions_performed for session in sessions), *(line.action_type for line in xp), *bought)
    return bool(folder.environment.get(*_MAILBOX_KEYS)) or any("email" in name.lower() for name in used)


def _memories(notes: Sequence[_Note], sessions: Sequence[_Session], had_mailbox: bool) -> Iterator[PastMemory]:
    """The notes as memories. The program kept mail with all else, so any note may repeat a fact from one."""

    def label(text: str) -> Label:
        return FOR_OWNERS_EYES if had_mailbox or _MAIL.search(text) else FROM_STRANGER

    for note in notes:
        category = Category.LEARNINGS if note.category == "research_notes" else note.category.lower()
        yield PastMemory(note.content, category, note.created_at, label(note.content))
    for each in sessions:
        yield PastMemory(each.learnings, Category.REFLECTIONS, each.timestamp, label(each.learnings), importance=0.4)


def _plan(row: _Plan, now: float, inventory: Inventory) -> Plan:
    at, steps = row.created_at or now, sound_rows(_Milestone, row.milestones, "milestones", inventory)
    if len(steps) > MOST_MILESTONES:
        inventory.dropped[f"plan {row.version}: milestones after number {MOST_MILESTONES}"] = "a plan holds no more"
    milestones = tuple(Milestone(text=each.text, reached_at=at if each.completed else None) for each in steps)
    label = FOR_OWNERS_EYES if _ADDRESS.search(f"{row.objective} {row.strategy} {row.milestones}") else FROM_STRANGER
    return Plan(row.objective, row.strategy, milestones[:MOST_MILESTONES], f"from {Program.LOCAL_AGENT}", label, at)


def _savings(tables: Tables, lines: Sequence[_XpLine]) -> Savings:
    earned = [line for line in lines if line.transaction_type == "earned" and line.xp > 0]
    totals = next(iter(tables.rows("progression", _Progression)), None)
    lifetime = totals.lifetime if totals else sum(line.xp for line in earned)
    balance = lifetime if not totals or totals.balance is None else max(totals.balance, 0)
    bought = {
        (entry := _OUR_NAMES.get(tool.name, tool.name)): Purchase(entry, max(tool.xp_cost, 0), tool.at, tool.reasoning)
        for tool in (*tables.rows("agent_tools", _Tool), *tables.rows("purchase_history", _Tool))
        if tool.item_type == "tool"
    }
    rewards = [Reward(_OUR_NAMES.get(line.action_type, line.action_type), line.xp, line.timestamp) for line in earned]
    badges = {badge.id: badge.unlocked_at for badge in tables.rows("badges", _Badge) if badge.is_unlocked}
    return Savings(max(lifetime, balance), balance, rewards, [*bought.values()], badges)


class _Details(Row):
    post_id: str = ""
    content: str = ""
    submolt: str = ""


def _past_actions(traces: Sequence[_Trace], inventory: Inventory) -> list[PastAction]:
    posts: dict[str, PastAction] = {}
    others = []
    for trace in traces:
        data = loose_json(trace.data)
        details = next(iter(sound_rows(_Details, [data], "agent_footprint", inventory) if data else ()), _Details())
        if "vote" in trace.kind and (post_id := details.post_id or trace.remote_id):
            others.append(replace(moltbook.vote(post_id, down="down" in trace.kind), at=trace.created_at))
        elif "comment" in trace.kind and details.post_id:
            text = {"content": details.content} if details.content else {}
            others.append(replace(moltbook.comment(details.post_id), at=trace.created_at, arguments=text))
        elif trace.kind in ("post", "create_post") and trace.title:
            place, name = trace.submolt or details.submolt, trace.remote_id or trace.title
            if details.content or name not in posts:
                posts[name] = moltbook.post(
                    trace.title, details.content, place, trace.created_at, trace.remote_id, trace.url
                )
    return [*posts.values(), *others]


def read_local_agent(folder: Folder, inventory: Inventory) -> History:
    history = History(Program.LOCAL_AGENT, moltbook.SERVICE)
    inventory.dropped |= {name: why for name, why in _LEFT.items() if folder.find(Place(name))}
    if not (path := folder.find(AGENT_DATABASE)):
        return history
    with open_tables(path, inventory) as tables:
        written_at = history.votes_unrecorded_until = last_written(path)
        sessions, xp = tables.rows("sessions", _Session), tables.rows("xp_history", _XpLine)
        history.savings = savings = _savings(tables, xp)
        history.had_mailbox = _had_mailbox(folder, sessions, xp, savings)
        notes = _memories(tables.rows("memory_entries", _Note), sessions, history.had_mailbox)
        history.memories = [each for each in notes if each.text]
        plans = sorted(tables.rows("master_plan", _Plan), key=lambda plan: (plan.is_active, plan.version))
        history.plans = [_plan(plan, written_at, inventory) for plan in plans]
        traces = [*tables.rows("agent_posts", _Trace), *tables.rows("agent_footprint", _Trace)]
        history.actions, limits = _past_actions(traces, inventory), tables.rows("social_rate_limits", _Trace)
    for kind in ("post", "comment"):
        history.sent[kind] = [row.created_at for row in limits if row.kind == kind and row.created_at]
    history.sent["post"] = history.sent["post"] or [d.at for d in history.actions if d.at and d.tool == "create_post"]
    history.last_post_at = max(history.sent["post"], default=None)
    history.settled = {action.subject.key for action in history.actions if action.tool == "comment_post"}
    private = sum(memory.label == FOR_OWNERS_EYES for memory in history.memories)
    inventory.count("memory_entries and session learnings", len(history.memories) - private, "memory")
    inventory.count("notes that may hold mail", private, "memory, held until you release them")
    inventory.count("master_plan versions", len(history.plans), "the plan, once you approve it in `greenroom review`")
    inventory.mapped["progression and xp_history"] = f"{savings.lifetime:,} XP earned, {savings.balance:,} to spend"
    inventory.count("agent_tools and purchase_history", len(savings.purchases), "tools owned")
    inventory.count("badges", len(savings.badges), "badges, where Greenroom has the same")
    inventory.count("agent_posts and agent_footprint", len(history.actions), "the journal and the duplicate index")
    inventory.count("social_rate_limits", len(limits), "cooldowns and daily counts")
    return history
