"""Whether a new draft could be sent. When it could not, the model is not asked for one."""

from bisect import bisect_right
from collections.abc import Sequence

from sqlalchemy import bindparam, select

from greenroom.character.actor import Actor
from greenroom.character.quiet_hours import quiet_until
from greenroom.core.action import QUEUED, SENT, State
from greenroom.core.clock import DAY, HOUR, span
from greenroom.core.observation import Kind
from greenroom.core.tool import Approval, Tool
from greenroom.gate.limits import Quota
from greenroom.store.database import Tx, one_of, unindexed
from greenroom.store.tables.outbox import actions

_LEAST_BURST = 12
"""Short sessions come more often, so they get no smaller a burst than a session of the usual length."""
_OF_ACCOUNT = actions.c.account == bindparam("account")
_QUEUED = select(*actions.c["character", "tool", "kind", "state", "limit_class", "auto_at", "send_at"]).where(
    _OF_ACCOUNT, one_of(actions.c.state, QUEUED)
)
_UNPROMPTED = (
    select(actions.c.created_at)
    .where(_OF_ACCOUNT, actions.c.created_at > bindparam("since"), actions.c.limit_class == bindparam("class_name"))
    .where(actions.c.kind != Kind.REPLY, one_of(unindexed(actions.c.state), (*QUEUED, *SENT)))
    .order_by(actions.c.created_at)
)


def _lane(kind: str) -> str:
    return {Kind.REPLY: "replies", Kind.POST: "posts"}.get(Kind(kind), "comments")


def lack_of_room(tx: Tx, actor: Actor, tool: Tool, kind: Kind, quota: Quota, now: float) -> str | None:
    account, settings = actor.channel_for[tool.name].account, actor.character.settings
    queued = [row for row in tx.execute(_QUEUED, {"account": account}) if (row.send_at or now) < now + HOUR]

    lane, texts = _lane(kind), {name for name, each in actor.tools.items() if each.text}
    in_lane = [row for row in queued if (row.character, _lane(row.kind)) == (actor.id, lane) and row.tool in texts]
    if tool.text and actor.character.approval_for(tool) is not Approval.AUTO:
        waiting = sum(row.state == State.WAITING and row.auto_at is None for row in in_lane)
        if waiting >= getattr(settings.queue, lane):
            return f"the queue of {lane} is full until you review it"
    until = settings.quiet_hours and quiet_until(settings.quiet_hours, settings.posting.local(now))
    if until and len(in_lane) >= max(getattr(settings.queue, lane), 1):
        return f"the queue of {lane} is full until quiet hours end, at {until:%H:%M %Z}"

    ahead = sum(row.limit_class == quota.name for row in queued)
    sent = quota.sent_times(now)
    opens_at, cause = quota.next_slot(now, sent)
    if opens_at - now > (0 if kind is Kind.POST else HOUR):
        return f"{cause} lasts another {span(opens_at - now)}"
    if ahead * quota.limit.gap > 2 * HOUR:
        return f"the {quota.name} queue is long enough for now"
    for seconds, most in quota.limit.windows:
        if seconds >= HOUR and ahead + len(sent) - bisect_right(sent, now - seconds) >= most:
            return f"the {quota.name} quota is used or spoken for"
        if seconds == DAY and kind is not Kind.REPLY:
            share = max(most - int(most * settings.sessions.reply_share), 1)
            drafted = tx.scalars(_UNPROMPTED, {"account": account, "since": now - DAY, "class_name": quota.name})
            if _allowance(drafted.all(), share, settings.sessions.steps, now) < 1:
                return f"the {quota.name} quota is being spread over the day"
    return None


def _allowance(drafted: Sequence[float], daily: float, session_steps: int, now: float) -> float:
    """A token bucket replayed over the last day: one session's burst, and the rest evenly."""
    burst = min(max(session_steps, _LEAST_BURST), daily)
    rate = (daily - burst) / DAY
    level, last = burst, now - DAY
    for at in drafted:
        level, last = min(burst, level + (at - last) * rate) - 1, at
    return min(burst, level + (now - last) * rate)
