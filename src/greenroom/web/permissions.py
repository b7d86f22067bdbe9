"""What a request may do. A colleague's sign-in is refused every route and field that is not listed here."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from fastapi import Request
from starlette.exceptions import HTTPException

from greenroom.core.action import Action
from greenroom.core.deciding import OWNER, decider
from greenroom.core.tool import Effect
from greenroom.loop.runtime import Runtime
from greenroom.outbox.approval import NotPossibleNow
from greenroom.web.room import InRoom

READABLE = (
    "/",
    "/activity",
    "/activity.csv",
    "/activity/{action_id}",
    "/activity/{action_id}/image",
    "/characters",
    "/characters/{character_id}",
    "/characters/{character_id}/progress",
    "/charts",
    "/week",
    "/report",
    "/api/approvals",
    "/api/schedule",
    "/api/journal",
    "/api/journal/{action_id}",
    "/api/agents",
    "/api/agents/{character_id}",
    "/api/agents/{character_id}/progress",
    "/api/agents/{character_id}/reception",
    "/api/status",
    "/api/health",
    "/api/pulse",
)
DECISIONS: Mapping[str, Collection[str]] = {
    "/api/approvals/{action_id}/approve": ("revision", "undoable"),
    "/api/approvals/{action_id}/edit": ("revision", "undoable", "title", "content", "approve"),
    "/api/approvals/{action_id}/reject": ("reason", "undoable"),
    "/api/approvals/{action_id}/hold": (),
    "/api/approvals/{action_id}/undo": (),
    "/api/approvals/{action_id}/editor": ("open",),
}
"""Each with the fields that its body may have."""


def may_read(path: str) -> bool:
    return decider() == OWNER or path in READABLE


def may_decide(runtime: Runtime, action: Action) -> bool:
    """A colleague decides on what is published. Trades, and changes to a character, are the owner's."""
    actor = runtime.cast.get(action.character)
    tool = actor.tools.get(action.tool) if actor else None
    return decider() == OWNER or bool(tool and tool.effect is Effect.PUBLISH)


async def _fields_of(request: Request) -> set[str]:
    with suppress(ValueError):  # the route refuses what is not JSON
        if isinstance(body := await request.json(), dict):
            return set(body)
    return set()


async def _check_decision(request: Request, room: InRoom, allowed: Collection[str]) -> None:
    for field in sorted(await _fields_of(request) - set(allowed)):
        raise HTTPException(403, f"only the owner can set `{field[:40]}`.")
    number = request.path_params["action_id"]
    if not (number.isascii() and number.isdigit() and len(number) < 20):
        raise HTTPException(404, "there is no such action.")
    if not may_decide(room.runtime, await room.review.get(int(number))):
        raise HTTPException(403, "only the owner decides on trades and on changes to a character.")


async def permit(request: Request, room: InRoom) -> None:
    """Runs before every route."""
    path, reads = request.scope["route"].path, request.method in ("GET", "HEAD")
    if decider() != OWNER and not (reads and may_read(path)):
        if request.method != "POST" or path not in DECISIONS:
            raise HTTPException(403, "your sign-in can read and decide on drafts. The rest is for the owner.")
        await _check_decision(request, room, DECISIONS[path])
    if room.open_home.final_report and not reads:
        raise NotPossibleNow("the rehearsal is over, so nothing more can happen in it.")
