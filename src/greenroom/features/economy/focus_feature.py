"""Free steps: decides whether one is worth a model call, and which mode's screen it shows."""

from collections.abc import Mapping
from math import inf

from pydantic import Field

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import Action, Change, Draft, Result, State
from greenroom.core.clock import HOUR
from greenroom.core.integration import Connection
from greenroom.core.observation import Kind, Observation
from greenroom.core.settings import Section
from greenroom.features.economy.focus import Focus, Mode, Pace, Visit, is_new_free_step
from greenroom.features.economy.screens import Screen, usable_screens
from greenroom.features.economy.tools import NAVIGATE, VISIT_SHOP, destination
from greenroom.loop.feature import Feature
from greenroom.loop.sessions import Session
from greenroom.store.database import Tx

_QUIET_HOURS_WITHOUT_A_FEED = 6


class FocusSettings(Section):
    every: int = Field(default=6, ge=0)
    """Routine steps that earn one free step. With 0, only `sessions.free_share` limits them."""
    quiet_hours: float | None = Field(default=None, gt=0)
    """Hours after which a free step is taken though nothing has happened. Defaults to 6 with no feed or mail."""


class FocusConnection(Connection):
    tools = (NAVIGATE,)

    async def run(self, draft: Draft) -> Result:
        return Result(summary=f"went to {destination(draft)}", earns=False)


class FocusFeature(Feature):
    name = "focus"
    section = FocusSettings
    tools = FocusConnection.tools
    takes_free_steps = True

    def connect(self, character: Character) -> Connection:
        return FocusConnection()

    async def free_subject(self, actor: Actor, session: Session) -> Observation | None:
        database = self.engine.database
        settings, now = actor.character.section(FocusSettings), self.engine.clock.now()
        focus, pace = await database.glance(lambda tx: (Focus.load(tx, actor.id), Pace.read(tx, actor.id)))
        quiet_for = now - max(map(focus.visited_at, Mode))
        overdue = quiet_for >= (settings.quiet_hours or _default_quiet_hours(actor)) * HOUR
        earned = overdue or (pace.eventful and pace.has_earned_a_step(settings.every))
        # A navigation has been paid for already, so its screen is shown whatever the pace.
        asked = [focus.mode] if focus.chosen_in == session.id or (focus.chosen_in and earned) else []
        # Each of these follows a payment or a purchase, and opens once.
        waiting = focus.waiting
        if focus.closed_in == session.id or not (asked or waiting or earned):
            return None

        screens = await usable_screens(self.engine, actor)
        rested = [mode for mode, screen in screens.items() if focus.is_rested(mode, screen.fingerprint, now)]
        rested.sort(key=lambda mode: (-screens[mode].subject.score, focus.visited_at(mode)))
        wanted = (mode for mode in (*asked, *waiting, *(rested if earned else ())) if mode in screens)
        mode, empty = next(wanted, None), {*asked, *waiting} - screens.keys()
        if (empty or mode in waiting) and not self.engine.dry_run:
            await database.write(
                lambda tx: Focus.load(tx, actor.id).opening(mode, empty).save(tx, actor.id), [actor.id]
            )
        return _with_navigation(screens, mode) if mode else None

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if not is_new_free_step(action, change):
            return
        focus, acted = Focus.load(tx, actor.id), action.state in (State.DONE, State.WAITING)
        if (screen := Screen.shown_as(action.subject)) and not self.engine.dry_run:
            fruitful = acted and (action.result is None or action.result.earns)
            visit = Visit(at=action.created_at, fingerprint=screen.fingerprint, fruitful=fruitful)
            focus = focus.after(screen.mode, visit)
        if acted and (mode := destination(action)):
            focus = focus.but(mode=mode, chosen_in=action.session_id)
        focus.but(closed_in=None if acted else action.session_id).save(tx, actor.id)

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        focus = Focus.load(tx, actor.id)
        return {"focus": focus.mode} if focus.visits else {}


def _default_quiet_hours(actor: Actor) -> float:
    """A character that has only a blog, say, would otherwise wait for ever for a routine step."""
    channels = actor.channels.values()
    kinds = {source.kind for channel in channels for source in channel.connection.sources}
    has_feed = not kinds.isdisjoint((Kind.FIND, Kind.REPLY))
    return _QUIET_HOURS_WITHOUT_A_FEED if not has_feed and any(channel.is_outlet for channel in channels) else inf


def _with_navigation(screens: Mapping[Mode, Screen], mode: Mode) -> Observation:
    """Navigation comes last, and leads only to modes in which something can be done."""
    subject, elsewhere = screens[mode].subject, tuple(other.value for other in screens if other != mode)
    shopping = (VISIT_SHOP.name,) if Mode.SHOP in elsewhere else ()
    return subject.but(
        tools=(*subject.tools, NAVIGATE.name, *shopping),
        choices={**subject.choices, f"{NAVIGATE.name}.mode": elsewhere},
    )
