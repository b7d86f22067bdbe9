"""What the templates ask about directing a draft, with times in the browser's zone."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from fastapi import Request

from greenroom.app.directing.examples import bar_to_keeping
from greenroom.app.directing.takes import can_redo
from greenroom.core.action import Action
from greenroom.core.tool import Effect, Tool
from greenroom.web.room import Room

_USUAL_HOUR = time(9)


@dataclass(frozen=True)
class Directing:
    room: Room
    zone: tzinfo

    @classmethod
    def of(cls, request: Request) -> "Directing":
        with suppress(KeyError, ValueError, OSError):
            return cls(request.app.state.room, ZoneInfo(request.headers["x-time-zone"]))
        return cls(request.app.state.room, UTC)

    def tool(self, action: Action) -> Tool | None:
        actor = self.room.runtime.cast.get(action.character)
        return actor.tools.get(action.tool) if actor else None

    def may_redo(self, action: Action) -> bool:
        return can_redo(self.tool(action), action)

    def may_schedule(self, action: Action) -> bool:
        return bool((tool := self.tool(action)) and tool.effect is Effect.PUBLISH and action.content)

    def most_pictures(self, action: Action) -> int:
        return tool.pictures.most if (tool := self.tool(action)) and tool.pictures else 0

    def may_delete(self, action: Action) -> bool:
        return self.room.review.may_delete(action)

    def may_keep(self, action: Action) -> bool:
        actor = self.room.runtime.cast.get(action.character)
        is_new = actor and action.content not in actor.character.settings.examples
        return bool(is_new) and self.room.mode != "rehearsal" and not bar_to_keeping(action)

    def local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, self.zone)

    def day(self, day: date) -> str:
        named = {0: "Today", 1: "Tomorrow"}.get((day - self.local(self.room.now).date()).days)
        return named or f"{day:%a} {day.day} {day:%b}"

    def when(self, at: float) -> str:
        return f"{self.day(self.local(at).date())}, {self.local(at):%H:%M}"

    def field(self, at: float | None) -> str:
        """As a `datetime-local` field holds it. Without a time that is still to come, tomorrow morning."""
        tomorrow = datetime.combine(self.local(self.room.now).date() + timedelta(days=1), _USUAL_HOUR)
        return f"{self.local(at) if at and at > self.room.now else tomorrow:%Y-%m-%dT%H:%M}"
