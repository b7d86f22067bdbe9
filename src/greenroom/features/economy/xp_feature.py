"""Counts XP, watches for loops and scores sessions, whether or not the economy is on."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from greenroom.character.actor import Actor
from greenroom.core.action import Action, Change, State
from greenroom.core.labels import FROM_OWNER, Fragment
from greenroom.core.observation import Kind, Observation
from greenroom.core.tool import Tool
from greenroom.features.economy.badges import BADGES, award, won
from greenroom.features.economy.earning import Earning, announce
from greenroom.features.economy.focus import Mode, is_new_free_step, open_next
from greenroom.features.economy.ledger import Cause, Ledger, Purse
from greenroom.features.economy.loops import Trail, penalty
from greenroom.features.economy.scores import OPEN, SUCCESSES, Outcomes, await_verdict, latest_scores, trend
from greenroom.features.economy.shop import EconomySettings, Shop
from greenroom.loop.feature import Feature
from greenroom.loop.offers import Offers
from greenroom.loop.sessions import Session
from greenroom.store.database import Tx

_ABOVE_ALL_OTHER_BACKGROUND = 1000
_SESSIONS_SHOWN = 20
_TOOLS_SHOWN = 5


class XpFeature(Feature):
    name = "xp"

    def permits(self, tx: Tx, actor: Actor, tool: Tool) -> bool:
        # A draft that the owner has approved must not be held up; the gate stops repeats of those.
        now = self.engine.clock.now()
        return tool.uses_outbox or not Trail.load(tx, actor.id, now).benches(tool.name, now)

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        if subject.kind is not Kind.FREE or not (trail := Trail.load(tx, actor.id, self.engine.clock.now())).strikes:
            return ()
        usable = [offer.tool.name for offer in Offers(self.engine, actor, tx).on(subject)]
        return [Fragment(trail.warning(usable), FROM_OWNER, "loop", _ABOVE_ALL_OTHER_BACKGROUND)]

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        is_tool = action.tool in actor.tools
        follows = is_tool and is_new_free_step(action, change) and action.state is not State.SKIPPED
        if not follows and (action.state in OPEN or action.state is State.SKIPPED):
            return
        with self._earning(tx, actor) as earning:
            if follows and (trail := earning.follow(action)):
                fine = f"a penalty of {penalty(trail.strikes)} XP"
                self.engine.journal.tell(tx, actor.id, f"is in a {trail.kind} loop with {action.tool}: {fine}")
            # What code sends by itself, such as a report, is none of the character's doing.
            if is_tool and action.state in SUCCESSES and (action.session_id or actor.tools[action.tool].xp):
                earning.pay(action)
            if action.session_id:
                earning.judge(action.session_id)

    async def end_session(self, actor: Actor, session: Session) -> None:
        def close(tx: Tx) -> None:
            await_verdict(tx, actor.id, session.id)
            with self._earning(tx, actor) as earning:
                earning.judge(session.id)

        if session.steps:
            await self.engine.database.write(close, scope=[actor.id])

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        return dict(_progress_lines(Ledger(tx, actor.id)))

    @contextmanager
    def _earning(self, tx: Tx, actor: Actor) -> Iterator[Earning]:
        """Afterwards, makes known whatever the new lines of the ledger have brought about."""
        ledger, now = Ledger(tx, actor.id), self.engine.clock.now()
        before = ledger.purse
        yield Earning(ledger, actor, now)
        after = ledger.purse
        news = [
            *_level_news(before, after),
            *(f"won the badge {badge.name}" for badge in award(ledger, actor.tools.values(), now)),
        ]
        for item in news:
            self.engine.journal.tell(tx, actor.id, item)
        if news:
            announce(tx, actor.id, f"You just {news[0]}.", now)
        economy = actor.character.section(EconomySettings)
        has_saved_up = after.balance // economy.price > before.balance // economy.price
        if economy.enabled and has_saved_up and Shop(tx, actor).affordable:
            open_next(tx, actor.id, Mode.SHOP)


def _level_news(before: Purse, after: Purse) -> Iterator[str]:
    old, new = before.level, after.level
    if new.number != old.number:
        title = f", {new.title}" if new.title != old.title else ""
        yield f"{'reached' if new.number > old.number else 'fell to'} level {new.number}{title}"


def _progress_lines(ledger: Ledger) -> Iterator[tuple[str, str]]:
    purse, tallies = ledger.purse, ledger.tallies
    level, loops = purse.level, tallies.of(Cause.PENALTY)
    yield "level", f"{level.number} {level.title}, {level.progress} of {level.needed} XP to the next"
    yield "XP", f"{purse.balance} in hand; {tallies.earned} earned, {tallies.of(Cause.PURCHASE).xp} spent"
    if loops.times:
        yield "loops", f"{loops.times} steps wasted, {loops.xp} XP lost"
    if held := won(ledger):
        yield "badges", ", ".join(badge.name for badge in BADGES if badge.id in held)
    used = sorted(tallies.by_cause.get(Cause.REWARD, {}).items(), key=lambda pair: -pair[1].xp)[:_TOOLS_SHOWN]
    if used:
        yield "tool returns", ", ".join(f"{name} {tally.xp} XP from {tally.times}" for name, tally in used)
    yield from _session_lines(ledger)


def _session_lines(ledger: Ledger) -> Iterator[tuple[str, str]]:
    sessions = [each.outcomes for each in latest_scores(ledger.tx, ledger.character, _SESSIONS_SHOWN)]
    total = sum(sessions, Outcomes())
    if total.score is None:
        return
    latest = next(each.score for each in reversed(sessions) if each.score is not None)
    figures = f"score {total.score:.0f}%, {total.success_rate:.0f}% succeeded, {total.efficiency} XP an action"
    yield "session score", f"{latest:.0f}%; over the last {len(sessions)}: {figures}"
    score, efficiency = trend([each.score for each in sessions]), trend([each.efficiency for each in sessions])
    if score is not None:
        yield "trend", f"score {score:+.0f} points, {efficiency:+.1f} XP an action"
