"""Tells the owner, through Apprise, of waiting drafts and of whatever stops a character.

Each address has a place in the activity feed, which is moved on before a message is sent. So no restart and no
second process repeats one. Messages name drafts and link to them, and never quote a draft or what it answers.
"""

import asyncio
import logging
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from sqlalchemy import select

from greenroom.app.access import ControlRoomSettings
from greenroom.core.action import HELD, State, uncited
from greenroom.core.clock import MINUTE
from greenroom.core.errors import GreenroomError
from greenroom.core.http import is_confidential
from greenroom.core.observation import Record
from greenroom.core.text import one_line
from greenroom.loop.runtime import Runtime
from greenroom.store.activity import PROBLEM, newest_id
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions, activity
from greenroom.store.values import load_value, save_value

logger = logging.getLogger(__name__)
GATHER_SECONDS = 15.0
SEND_SECONDS = 20.0
RETRY_SECONDS = 5 * MINUTE
_LOOK_SECONDS = 5.0
_OWNER = "/notifications"
_LISTED = 8


class _Place(Record):
    told: int
    """The last entry of the activity feed that has been dealt with."""
    busy_until: float = 0.0
    told_at: float = 0.0
    problems_told_at: float = 0.0


@dataclass(frozen=True)
class _Message:
    title: str
    body: str
    is_urgent: bool
    before: _Place
    after: _Place


def _listed(lines: list[str]) -> list[str]:
    return [*lines[:_LISTED], *([f"… and {len(lines) - _LISTED} more"] if lines[_LISTED:] else [])]


def _is_exposed(service: Any) -> bool:
    """Whether it has an encrypted form, and the address asks for the plain one across the internet."""
    is_plain = not service.secure or getattr(service, "secure_mode", "") == "insecure"
    has_own_host = service.protocol and service.secure_protocol and getattr(service, "mode", "") != "cloud"
    return bool(is_plain and has_own_host and service.host and not is_confidential(f"http://{service.host}"))


class Notifier:
    def __init__(self, runtime: Runtime, settings: ControlRoomSettings, page_url: str) -> None:
        self._runtime, self._page_url, self._gap = runtime, page_url, settings.notify_minutes * MINUTE
        self._services = {}
        for number, address in enumerate(settings.notify, 1):
            from apprise import Apprise

            runtime.redactor.learn({"NOTIFY_SECRET": address})
            if not (service := Apprise(address)):
                raise GreenroomError(
                    f"GREENROOM_NOTIFY: address {number} is not one that Apprise knows, such as ntfys://my-topic."
                )
            if any(map(_is_exposed, service)):
                raise GreenroomError(
                    f"GREENROOM_NOTIFY: address {number} would cross the internet unencrypted, with its key. "
                    "Use the scheme that ends in s, such as ntfys:// or jsons://."
                )
            self._services[sha256(address.encode()).hexdigest()[:16]] = service

    async def begin(self) -> None:
        """Marks where each address starts, so that a new one hears nothing of the past."""

        def place_new_ones(tx: Tx) -> None:
            for key in (key for key in self._services if load_value(tx, _OWNER, key) is None):
                save_value(tx, _OWNER, key, _Place(told=newest_id(tx)).model_dump())

        if self._services:
            await self._runtime.database.write(place_new_ones)

    async def follow(self) -> None:
        while self._services:
            await asyncio.sleep(_LOOK_SECONDS)
            # A message that has been claimed is seen through, even when the program is stopping.
            sending = asyncio.ensure_future(self.send_due())
            try:
                await asyncio.shield(sending)
            finally:
                await sending

    async def send_due(self, *, gather: bool = True) -> None:
        """Sends what is due. Without `gather`, as before an exit, nothing is held back for a fuller message."""
        await asyncio.gather(*(self._send(key, gather) for key in self._services))

    async def _send(self, key: str, gather: bool) -> None:
        database = self._runtime.database
        if not (message := await database.write(lambda tx: self._claim(tx, key, gather))):
            return
        kind = "warning" if message.is_urgent else "info"
        was_sent = await self._services[key].async_notify(
            message.body, message.title, notify_type=kind, body_format="text", timeout=SEND_SECONDS
        )
        place = message.after.but(busy_until=0.0)
        if not was_sent:
            number = [*self._services].index(key) + 1
            logger.warning("address %d of GREENROOM_NOTIFY took no notification; it will be tried again", number)
            place = message.before.but(busy_until=self._runtime.clock.now() + RETRY_SECONDS)

        def settle(tx: Tx) -> None:
            if load_value(tx, _OWNER, key) == message.after.model_dump():
                save_value(tx, _OWNER, key, place.model_dump())

        await database.write(settle)

    def _claim(self, tx: Tx, key: str, gather: bool) -> _Message | None:
        now, newest = self._runtime.clock.now(), newest_id(tx)
        place = _Place.model_validate(load_value(tx, _OWNER, key))
        if now < place.busy_until or newest <= place.told:
            return None
        problems, drafts, first_at = self._news(tx, place.told, now)
        if not (problems or drafts):
            save_value(tx, _OWNER, key, place.but(told=newest).model_dump())
            return None
        # A problem does not wait behind drafts, but one that comes and goes must not flood the phone.
        last_told_at = place.problems_told_at if problems else place.told_at
        if gather and now < max(first_at + GATHER_SECONDS, last_told_at + self._gap):
            return None
        after = _Place(
            told=newest,
            busy_until=now + 2 * SEND_SECONDS,
            told_at=now,
            problems_told_at=now if problems else place.problems_told_at,
        )
        save_value(tx, _OWNER, key, after.model_dump())
        waiting = f"{len(drafts)} drafts are waiting" if drafts[1:] else "a draft is waiting"
        lines = [*_listed(problems), *_listed(drafts), *([] if drafts else [self._page_url])]
        body = self._runtime.journal.clean("\n".join(lines))
        title = f"Greenroom: {'something needs your attention' if problems else waiting}"
        return _Message(title, body, bool(problems), place, after)

    def _news(self, tx: Tx, after: int, now: float) -> tuple[list[str], list[str], float]:
        """Lines on problems, lines on drafts that still wait for the owner, and the time of the first."""
        entry, action = activity.c, actions.c
        query = (
            select(activity, action.tool, action.state, action.auto_at, action.expires_at)
            .outerjoin(actions, action.id == entry.action_id)
            .where(entry.id > after, entry.kind.in_((PROBLEM, State.WAITING, State.UNKNOWN)))
            .order_by(entry.id)
        )
        problems: dict[str, float] = {}
        drafts: dict[str, float] = {}
        for row in tx.execute(query):
            what = f"{row.character}: {(row.tool or '').replace('_', ' ')}"
            link = f"{self._page_url}/#draft-{row.action_id}"
            if row.kind == PROBLEM:
                problems.setdefault(f"{row.character}: {one_line(row.message, 300)}", row.at)
            elif row.kind == row.state == State.UNKNOWN:
                problems.setdefault(f"{what} may or may not have been published {link}", row.at)
            elif row.kind == row.state and row.auto_at is None and row.expires_at > now:
                if row.message.startswith(HELD):
                    drafts.setdefault(f"{what}, {uncited(row.message)} {link}", row.at)
                elif not row.message:  # any other is the owner's own doing, or a review under way
                    drafts.setdefault(f"{what} {link}", row.at)
        return [*problems], [*drafts], min((*problems.values(), *drafts.values()), default=now)
