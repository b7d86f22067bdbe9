"""Gathers what a character has done since a point in the activity feed, and lays it out as a report."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from sqlalchemy import bindparam, func, select

from greenroom.character.model import Character
from greenroom.core.action import HELD, IN_FLIGHT, QUEUED, Action, State, uncited
from greenroom.core.text import one_line
from greenroom.loop.templates import render_beside
from greenroom.store.actions import find_actions
from greenroom.store.activity import PROBLEM
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions, activity

# Keeps a busy day under the 102 kB at which Gmail cuts a message off.
_LISTED = 15
_UNSENT = (State.BLOCKED, State.DROPPED, State.REJECTED, State.EXPIRED)
TROUBLE = (State.FAILED, State.UNVERIFIED, State.UNKNOWN)
_MOST_ACTIONS = 2000
_MOST_PROBLEMS = 10
# A draft that is merely published later rides with the next report; else every session would send two.
_WORTH_A_REPORT = (State.WAITING, State.DONE, State.BLOCKED, State.DROPPED, *TROUBLE, PROBLEM)
_NEWS = (
    select(activity.c.id)
    .outerjoin(actions, actions.c.id == activity.c.action_id)
    .where(activity.c.id > bindparam("after"), activity.c.character == bindparam("character"))
    .where(activity.c.kind.in_(bindparam("kinds", expanding=True)))
    .where(func.coalesce(actions.c.tool, "") != bindparam("own"))
    .limit(1)
)


def last_entry_before(tx: Tx, at: float) -> int:
    return tx.scalar(select(activity.c.id).where(activity.c.at < at).order_by(activity.c.id.desc()).limit(1)) or 0


def has_news(tx: Tx, character_id: str, report_tool: str, after: int, *, any_change: bool) -> bool:
    kinds = (*_WORTH_A_REPORT, State.PUBLISHED, State.EXPIRED) if any_change else _WORTH_A_REPORT
    return tx.scalar(_NEWS, {"after": after, "character": character_id, "kinds": kinds, "own": report_tool}) is not None


@dataclass(frozen=True)
class News:
    changed: Sequence[Action]
    """Oldest first, each as it stands now."""
    waiting: Sequence[Action]
    """All that waits for the owner, however old."""
    problems: Sequence[str]

    @classmethod
    def read(cls, tx: Tx, character_id: str, report_tool: str, after: int) -> Self:
        since = (activity.c.id > after, activity.c.character == character_id)
        touched = actions.c.id.in_(select(activity.c.action_id).where(*since))
        changed = find_actions(tx, touched, actions.c.tool != report_tool, limit=_MOST_ACTIONS)
        waiting = find_actions(tx, actions.c.state == State.WAITING, actions.c.auto_at.is_(None), oldest_first=True)
        told = select(activity.c.message).where(*since, activity.c.kind == PROBLEM).order_by(activity.c.id.desc())
        problems = dict.fromkeys(tx.scalars(told.limit(_MOST_PROBLEMS)))
        return cls(changed[::-1], [action for action in waiting if action.character == character_id], [*problems])


@dataclass(frozen=True)
class Line:
    heading: str
    text: str
    remark: str
    url: str | None

    @staticmethod
    def passages(action: Action) -> tuple[str, str, str]:
        """What a report may have shown of an action: its text, summary and reason."""
        text = ": ".join(filter(None, (action.title, action.content)))
        cited = action.reason if action.state in (State.DONE, State.BLOCKED) else ""
        return one_line(text, 400), one_line(action.summary, 300), one_line(cited, 280).removesuffix("…")

    @classmethod
    def of(cls, action: Action) -> "Line":
        """Quotes no stranger, whose text may have to be erased later, and no draft that the gate stopped."""
        about = one_line(action.subject.author, 80) or one_line(action.subject.place, 40)
        reason = "" if action.state is State.APPROVED else action.reason
        if reason.startswith(HELD):
            reason = uncited(reason)
        if action.state in (*_UNSENT, *TROUBLE):
            reason = f"{action.state}: {reason}".removesuffix(": ")
        return cls(
            heading=" · ".join(filter(None, (f"{action.id} {action.tool}", about))),
            text="" if action.state in _UNSENT else cls.passages(action)[0],
            remark=one_line(reason or action.summary, 300),
            url=action.url if (action.url or "").startswith(("https://", "http://")) else None,
        )


@dataclass(frozen=True)
class Group:
    name: str
    tone: Literal["good", "open", "bad", "quiet"]
    actions: Sequence[Action]
    advice: str = ""

    @property
    def lines(self) -> list[Line]:
        """Texts before votes and the like, if not all fit."""
        chosen = sorted(self.actions, key=lambda action: not action.content)[:_LISTED]
        return [Line.of(action) for action in chosen]

    @property
    def more(self) -> int:
        return max(len(self.actions) - _LISTED, 0)


@dataclass(frozen=True)
class Page:
    character: Character
    news: News
    facts: Mapping[str, str]
    since: float
    until: float

    def _in(self, *states: State) -> list[Action]:
        return [action for action in self.news.changed if action.state in states]

    def _groups(self) -> Iterator[Group]:
        waiting = {action.id for action in self.news.waiting}
        yield Group("went wrong", "bad", self._in(*TROUBLE))
        yield Group("to review", "open", self.news.waiting, "Decide with: greenroom review")
        yield Group("published", "good", self._in(State.PUBLISHED))
        yield Group("going out", "open", [each for each in self._in(*QUEUED, *IN_FLIGHT) if each.id not in waiting])
        yield Group("done", "quiet", self._in(State.DONE))
        yield Group("not sent", "quiet", self._in(*_UNSENT))

    @cached_property
    def groups(self) -> list[Group]:
        return [group for group in self._groups() if group.actions]

    @property
    def passed_over(self) -> list[tuple[str, int]]:
        return Counter(one_line(action.reason, 120) for action in self._in(State.SKIPPED)).most_common(5)

    @property
    def title(self) -> str:
        counts = [f"{len(group.actions)} {group.name}" for group in self.groups]
        alarm = ["needs attention"] if self.news.problems else []
        return f"{one_line(self.character.name, 60)}: {', '.join([*alarm, *counts])}"

    @property
    def period(self) -> str:
        since, until = map(self.character.settings.posting.local, (self.since, self.until))
        start = f"{since:%a %d %b, %H:%M}"
        if f"{until:%a %d %b, %H:%M}" == start:
            return f"{start} {until:%Z}"
        return f"{start} to " + until.strftime("%H:%M %Z" if since.date() == until.date() else "%a %d %b, %H:%M %Z")

    def render(self, form: Literal["html", "txt"]) -> str:
        return render_beside(__file__, f"report.{form}", page=self)
