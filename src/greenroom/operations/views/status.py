"""What each character is doing; or why it is not acting, and when it next will."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel
from sqlalchemy import func, select

from greenroom.character.actor import Actor, Link
from greenroom.core.action import IN_FLIGHT, QUEUED, State
from greenroom.core.clock import DAY, NEVER
from greenroom.core.observation import Kind
from greenroom.loop.offers import Offers
from greenroom.loop.think import PAUSED, Situation
from greenroom.models.budget import spent
from greenroom.operations.opening import Studio
from greenroom.outbox.accounts import get_account
from greenroom.store.database import Tx
from greenroom.store.leases import deliver_unit, think_unit
from greenroom.store.tables.loop import units
from greenroom.store.tables.outbox import actions

_OVERDUE_SECONDS = 5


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


async def statuses(studio: Studio, ids: Sequence[str] = ()) -> list[CharacterStatus]:
    roll = studio.roll.only(ids)
    found = [CharacterStatus(id=name, name=name, state="broken", why=why) for name, why in roll.problems.items()]
    actors = [studio.runtime.cast[name] for name in roll.characters if name in studio.runtime.cast]
    loaded = await studio.runtime.database.read(lambda tx: [_status(tx, studio, actor) for actor in actors])
    for actor, status in zip(actors, loaded, strict=True):
        for link in actor.links.values():
            status.details |= await link.connection.status()
    return sorted([*found, *loaded], key=lambda status: status.id)


def _status(tx: Tx, studio: Studio, actor: Actor) -> CharacterStatus:
    runtime, settings = studio.runtime, actor.character.settings
    now, hindrance = runtime.clock.now(), studio.hindrance(actor.id)
    state, why, next_at = ("broken", hindrance, None) if hindrance else _activity(tx, actor, now)
    cost, offers = spent(tx, actor.id, now), Offers(runtime, actor, tx)
    sources = [source for link in actor.links.values() for source in link.connection.sources]
    wanted = [(source.tool, source.kind) for source in sources if source.tool and source.kind is not Kind.POST]
    obstacles = (offers.obstacle(tool, kind) for tool, kind in wanted)
    return CharacterStatus(
        id=actor.id,
        name=actor.character.name,
        state=state,
        why=why,
        next_at=next_at if next_at and next_at < NEVER else None,
        model=None if hindrance else runtime.models.of(actor.character)[0].name,
        approval=settings.approval,
        held_back=[obstacle for obstacle in dict.fromkeys(obstacles) if obstacle and obstacle != why],
        drafts=dict(_drafts(tx, actor, now)),
        calls_today=cost.calls,
        tokens_today=cost.tokens,
        token_cap=settings.budget.tokens,
        dollars_today=round(cost.dollars, 6),
        dollar_cap=settings.budget.dollars,
        accounts=[_account(tx, link, now) for link in actor.links.values() if link.external],
        details=runtime.details(tx, actor),
    )


def _activity(tx: Tx, actor: Actor, now: float) -> tuple[str, str, float | None]:
    situation = Situation.read(tx, actor)
    schedule = situation.schedule
    unit = tx.execute(select(units).where(units.c.name == think_unit(actor.id))).first()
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


def _drafts(tx: Tx, actor: Actor, now: float) -> Mapping[str, int]:
    # An expression uses no index, which keeps the database off the one that walks a character's whole history.
    state, character = actions.c.state.concat("").label("counted"), actions.c.character.concat("")
    accounts = actions.c.account.in_([link.account for link in actor.links.values()])
    mine = select(state, func.count()).where(accounts, character == actor.id).group_by(state)
    recent = tx.execute(mine.where(actions.c.created_at > now - DAY)).all()
    open_ones = tx.execute(mine.where(actions.c.state.in_((*QUEUED, *IN_FLIGHT, State.UNKNOWN)))).all()
    return dict([*recent, *open_ones])


def _account(tx: Tx, link: Link, now: float) -> AccountStatus:
    account, quotas = get_account(tx, link.account), {}
    for tool in {tool.limit: tool for tool in link.connection.tools if tool.limit}.values():
        quota = account.quota(tx, link, tool)
        opens_at = quota.next_slot(now)[0]
        quotas[quota.name] = QuotaStatus(
            used_today=sum(at > now - DAY for at in quota.sent_times(now)),
            most_a_day=dict(quota.limit.windows).get(DAY),
            opens_at=opens_at if opens_at > now else None,
        )
    return AccountStatus(
        id=account.id,
        handle=account.standing.handle,
        frozen=account.frozen,
        problem=account.problem,
        strikes=account.strikes,
        delivery=tx.scalar(select(units.c.why).where(units.c.name == deliver_unit(account.id))) or "",
        quotas=quotas,
    )
