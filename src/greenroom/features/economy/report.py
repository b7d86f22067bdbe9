"""A character's progress as labelled lines, for `status` and the rehearsal report."""

from collections.abc import Iterator

from greenroom.features.economy.badges import BADGES, won
from greenroom.features.economy.ledger import Cause, Ledger
from greenroom.features.economy.scores import Outcomes, latest_scores, trend

SESSIONS_SHOWN = 20
_TOOLS_SHOWN = 5


def progress_lines(ledger: Ledger) -> Iterator[tuple[str, str]]:
    purse, tallies = ledger.purse, ledger.tallies
    level, loops = purse.level, tallies.of(Cause.PENALTY)
    earned = tallies.of(Cause.REWARD).xp + tallies.of(Cause.BONUS).xp
    yield "level", f"{level.number} {level.title}, {level.progress} of {level.needed} XP to the next"
    yield "XP", f"{purse.balance} in hand; {earned} earned, {tallies.of(Cause.PURCHASE).xp} spent"
    if loops.times:
        yield "loops", f"{loops.times} steps wasted, {loops.xp} XP lost"
    if held := won(ledger):
        yield "badges", ", ".join(badge.name for badge in BADGES if badge.id in held)
    used = sorted(tallies.by_cause.get(Cause.REWARD, {}).items(), key=lambda pair: -pair[1].xp)[:_TOOLS_SHOWN]
    if used:
        yield "tool returns", ", ".join(f"{name} {tally.xp} XP from {tally.times}" for name, tally in used)
    yield from _session_lines(ledger)


def _session_lines(ledger: Ledger) -> Iterator[tuple[str, str]]:
    sessions = [each.outcomes for each in latest_scores(ledger.tx, ledger.character, SESSIONS_SHOWN)]
    total = sum(sessions, Outcomes())
    if total.score is None:
        return
    latest = next(each.score for each in reversed(sessions) if each.score is not None)
    figures = f"score {total.score:.0f}%, {total.success_rate:.0f}% succeeded, {total.efficiency} XP an action"
    yield "session score", f"{latest:.0f}%; over the last {len(sessions)}: {figures}"
    score, efficiency = trend([each.score for each in sessions]), trend([each.efficiency for each in sessions])
    if score is not None:
        yield "trend", f"score {score:+.0f} points, {efficiency:+.1f} XP an action"
