"""What each character is doing; or why it is not acting, and when it next will."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from pydantic import BaseModel
from sqlalchemy import bindparam, func, select

from greenroom.app.mishaps import count_unknown
from greenroom.app.opening import OpenHome
from greenroom.app.views.conditions import Condition, conditions
from greenroom.app.views.inbox import wait_of
from greenroom.app.waiting import waiting_by_character
from greenroom.character.actor import Actor, Channel
from greenroom.core.action import IN_FLIGHT, QUEUED, State
from greenroom.core.clock import DAY
from greenroom.core.errors import GreenroomError
from greenroom.core.observation import Kind
from greenroom.core.tool import DELETION_LIMIT
from greenroom.loop.feature import EMBEDDER_PROBLEM
from greenroom.loop.offers import Offers
from greenroom.loop.posting import Slot
from greenroom.loop.runtime import Runtime
from greenroom.loop.sessions import latest_session
from greenroom.models.budget import spent
from greenroom.outbox.accounts import get_account
from greenroom.store.actions import actions_in
from greenroom.store.database import Tx, unindexed
from greenroom.store.tables.outbox import actions
from greenroom.store.values import HOME, load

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
    checked: bool
    """False until the service has been asked about it."""
    strikes: int
    delivery: str
    """What holds up its approved drafts."""
    quotas: dict[str, QuotaStatus]


class CharacterStatus(BaseModel):
    id: str
    name: str
    state: str
    """`broken`, `paused`, `stopped`, `stuck`, `hindered`, `in a session`, `idle` or `finished`."""
    why: str
    next_at: float | None = None
    paused: bool = False
    problems: list[str] = []
    """All that needs the owner, whatever the state."""
    warnings: list[str] = []
    """What makes it work less well."""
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
    chosen, cast = open_home.cast_files.only(ids).ids if ids else (), dict(open_home.runtime.cast)

    def read(tx: Tx) -> list[CharacterStatus]:
        warnings = [*filter(None, [load(tx, HOME, EMBEDDER_PROBLEM)])]
        waiting = waiting_by_character(tx, open_home.runtime.clock.now())
        return [
            _status(tx, open_home.runtime, cast[name], condition, warnings, waiting[name], with_details)
            if name in cast
            else CharacterStatus(id=name, name=name, **asdict(condition))
            for name, condition in conditions(tx, open_home, chosen).items()
        ]

    found = await open_home.runtime.database.read(read)
    for status in found if with_details else ():
        for channel in cast[status.id].channels.values() if status.id in cast else ():
            status.details |= await channel.connection.status()
    return found


def _status(
    tx: Tx, runtime: Runtime, actor: Actor, condition: Condition, warnings: list[str], waiting: int, with_details: bool
) -> CharacterStatus:
    now, settings = runtime.clock.now(), actor.character.settings
    cost, model = spent(tx, actor.id, now), None
    with suppress(GreenroomError):  # its condition says why it has none
        model = runtime.models.of(actor.character)[0].name
    if condition.state == "idle" and (session := latest_session(tx, actor.id)) and session.ended_at is None:
        condition = replace(condition, state="in a session", why=f"step {session.steps + 1}", next_at=None)
    return CharacterStatus(
        id=actor.id,
        name=actor.character.name,
        **asdict(condition),
        warnings=warnings,
        model=model,
        approval=settings.approval,
        held_back=[obstacle for obstacle in _obstacles(tx, runtime, actor) if obstacle not in condition.problems],
        drafts=_drafts(tx, actor, now, waiting),
        calls_today=cost.calls,
        tokens_today=cost.tokens,
        token_cap=settings.budget.tokens,
        dollars_today=round(cost.dollars, 6),
        dollar_cap=settings.budget.dollars,
        accounts=[_account(tx, runtime, channel) for channel in actor.channels.values() if channel.external],
        details=runtime.features.status(tx, actor) if with_details else {},
    )


def _obstacles(tx: Tx, runtime: Runtime, actor: Actor) -> list[str]:
    offers, found = Offers(runtime, actor, tx), []
    for channel in actor.channels.values():
        for source in channel.connection.sources:
            obstacle = source.tool and offers.obstacle(source.tool, source.kind)
            if obstacle and (source.kind is not Kind.POST or _wants_post(Slot(runtime, actor, channel, tx))):
                found.append(obstacle)
    return [*dict.fromkeys(found)]


def _wants_post(slot: Slot) -> bool:
    """The gap after a post holds nothing back until another is wanted."""
    is_on = slot.actor.character.settings.posting.enabled
    return is_on and (slot.is_spoken_for or slot.opens_at <= slot.engine.clock.now())


def _drafts(tx: Tx, actor: Actor, now: float, waiting: int) -> dict[str, int]:
    mine = {"accounts": [channel.account for channel in actor.channels.values()], "character": actor.id}
    counts = dict([*tx.execute(_RECENT, {**mine, "since": now - DAY}).all(), *tx.execute(_OPEN, mine).all()])
    # These two are the inbox's own counts.
    if State.WAITING in counts:
        counts[State.WAITING] = waiting
    if State.UNKNOWN in counts:
        counts[State.UNKNOWN] = count_unknown(tx, actor.id)
    return {state: count for state, count in counts.items() if count}


def _account(tx: Tx, runtime: Runtime, channel: Channel) -> AccountStatus:
    now, account, quotas = runtime.clock.now(), get_account(tx, channel.account), {}
    for tool in {
        tool.limit: tool for tool in channel.connection.tools if tool.limit not in (None, DELETION_LIMIT)
    }.values():
        quota = account.quota(tx, channel, tool)
        opens_at = quota.next_slot(now, sent := quota.sent_times(now))[0]
        quotas[quota.name] = QuotaStatus(
            used_today=sum(at > now - DAY for at in sent),
            most_a_day=dict(quota.limit.windows).get(DAY),
            opens_at=opens_at if opens_at > now else None,
        )
    first = next(iter(actions_in(tx, account.id, (State.APPROVED,))), None)
    wait = wait_of(tx, runtime, first) if first else None
    return AccountStatus(
        id=account.id,
        handle=account.standing.handle,
        frozen=account.frozen,
        problem=account.problem,
        checked=account.check_at > 0,
        strikes=account.strikes,
        delivery=wait.why if wait else "",
        quotas=quotas,
    )
