"""What each character is doing; or why it is not acting, and when it next will."""

from collections.abc import Sequence

from pydantic import BaseModel
from sqlalchemy import bindparam, func, select

from greenroom.app.opening import OpenHome
from greenroom.character.actor import Actor, Channel
from greenroom.core.action import IN_FLIGHT, QUEUED, State
from greenroom.core.clock import DAY, NEVER
from greenroom.core.observation import Kind
from greenroom.loop.offers import Offers
from greenroom.loop.think import PAUSED, Situation
from greenroom.models.budget import spent
from greenroom.outbox.accounts import get_account
from greenroom.store.database import Tx, unindexed
from greenroom.store.leases import deliver_unit, think_unit
from greenroom.store.tables.loop import units
from greenroom.store.tables.outbox import actions

AILING = ("broken", "stuck", "stopped")
_OVERDUE_SECONDS = 5
_UNIT = select(units).where(units.c.name == bindparam("name"))
_STATE = unindexed(actions.c.state).label("counted")
_BY_STATE = (
    select(_STATE, func.count())
    .where(actions.c.account.in_(bindparam("accounts", expanding=True)))
    .where(unindexed(actions.c.character) == bindparam("character"))
    .group_by(_STATE)
)
_RECENT = _BY_STATE.where(actions.c.created_at > bindparam("since"))
_OPEN = _BY_STATE.where(actions.c.state.in_((*QUEUED, *IN_FLIGHT, State.UNKNOWN)))


class QuotaStatus(BaseModel):
    used_today: int
    most_a_day: int | None
    opens_at: float | None


class AccountStatus(BaseModel):
    id: str
    handle: str
    frozen: str | None
    problem: str | None
    strikes: int
    delivery: str
    """What holds up its approved drafts."""
    quotas: dict[str, QuotaStatus]


class CharacterStatus(BaseModel):
    id: str
    name: str
    state: str
    """`broken`, `paused`, `stopped`, `stuck`, `in a session` or `idle`."""
    why: str
    next_at: float | None = None
    model: str | None = None
    approval: str | None = None
    held_back: list[str] = []
    """Why kinds of draft are not being written."""
    drafts: dict[str, int] = {}
    """Actions by state: those still open, and those that ended in the last day."""
    calls_today: int = 0
    tokens_today: int = 0
    token_cap: int = 0
    dollars_today: float = 0.0
    dollar_cap: float = 0.0
    accounts: list[AccountStatus] = []
    details: dict[str, str] = {}


async def statuses(open_home: OpenHome, ids: Sequence[str] = (), *, with_details: bool = True) -> list[CharacterStatus]:
    """Each character's status. Leaving out the details halves the work."""
    cast_files = open_home.cast_files.only(ids)
    found = [CharacterStatus(id=name, name=name, state="broken", why=why) for name, why in cast_files.problems.items()]
    actors = [open_home.runtime.cast[name] for name in cast_files.characters if name in open_home.runtime.cast]
    loaded = await open_home.runtime.database.read(
        lambda tx: [_status(tx, open_home, each, with_details) for each in actors]
    )
    for actor, status in zip(actors, loaded, strict=True):
        for channel in actor.channels.values() if with_details else ():
            status.details |= await channel.connection.status()
    return sorted([*found, *loaded], key=lambda status: status.id)


def ailments(tx: Tx, open_home: OpenHome) -> dict[str, str]:
    """What stops each character that is not acting, other than a pause."""
    states = {actor.id: _activity(tx, open_home, actor) for actor in [*open_home.runtime.cast.values()]}
    return open_home.cast_files.problems | {name: why for name, (state, why, _) in states.items() if state in AILING}


def _status(tx: Tx, open_home: OpenHome, actor: Actor, with_details: bool) -> CharacterStatus:
    runtime, settings = open_home.runtime, actor.character.settings
    now, (state, why, next_at) = runtime.clock.now(), _activity(tx, open_home, actor)
    cost, offers = spent(tx, actor.id, now), Offers(runtime, actor, tx)
    sources = [source for channel in actor.channels.values() for source in channel.connection.sources]
    wanted = [(source.tool, source.kind) for source in sources if source.tool and source.kind is not Kind.POST]
    obstacles = (offers.obstacle(tool, kind) for tool, kind in wanted)
    return CharacterStatus(
        id=actor.id,
        name=actor.character.name,
        state=state,
        why=why,
        next_at=next_at if next_at and next_at < NEVER else None,
        model=None if state == "broken" else runtime.models.of(actor.character)[0].name,
        approval=settings.approval,
        held_back=[obstacle for obstacle in dict.fromkeys(obstacles) if obstacle and obstacle != why],
        drafts=_drafts(tx, actor, now),
        calls_today=cost.calls,
        tokens_today=cost.tokens,
        token_cap=settings.budget.tokens,
        dollars_today=round(cost.dollars, 6),
        dollar_cap=settings.budget.dollars,
        accounts=[_account(tx, channel, now) for channel in actor.channels.values() if channel.external],
        details=runtime.features.status(tx, actor) if with_details else {},
    )


def _activity(tx: Tx, open_home: OpenHome, actor: Actor) -> tuple[str, str, float | None]:
    if hindrance := open_home.hindrance(actor.id):
        return "broken", hindrance, None
    now, situation = open_home.runtime.clock.now(), Situation.read(tx, actor)
    schedule = situation.schedule
    unit = tx.execute(_UNIT, {"name": think_unit(actor.id)}).first()
    if schedule.paused:
        return "paused", PAUSED, None
    if situation.is_stranded:
        return "stuck", situation.troubles[0].why, min(trouble.at for trouble in situation.troubles)
    if now < schedule.rest_until:
        return "stuck", schedule.rest_reason or "", schedule.rest_until
    if not unit or (unit.leased_until or unit.due_at) < now - _OVERDUE_SECONDS:
        why = "nothing is running it; start `greenroom run`"
        return "stopped", f"{why}. Before it stopped: {unit.problem}" if unit and unit.problem else why, None
    if session := situation.open_session:
        return "in a session", f"step {session.steps + 1}", None
    return "idle", unit.problem or "between sessions", schedule.next_session_at


def _drafts(tx: Tx, actor: Actor, now: float) -> dict[str, int]:
    mine = {"accounts": [channel.account for channel in actor.channels.values()], "character": actor.id}
    return dict([*tx.execute(_RECENT, {**mine, "since": now - DAY}).all(), *tx.execute(_OPEN, mine).all()])


def _account(tx: Tx, channel: Channel, now: float) -> AccountStatus:
    account, quotas = get_account(tx, channel.account), {}
    for tool in {tool.limit: tool for tool in channel.connection.tools if tool.limit}.values():
        quota = account.quota(tx, channel, tool)
        opens_at = quota.next_slot(now)[0]
        quotas[quota.name] = QuotaStatus(
            used_today=sum(at > now - DAY for at in quota.sent_times(now)),
            most_a_day=dict(quota.limit.windows).get(DAY),
            opens_at=opens_at if opens_at > now else None,
        )
    delivering = tx.execute(_UNIT, {"name": deliver_unit(account.id)}).first()
    return AccountStatus(
        id=account.id,
        handle=account.standing.handle,
        frozen=account.frozen,
        problem=account.problem,
        strikes=account.strikes,
        delivery=delivering.why if delivering else "",
        quotas=quotas,
    )
