"""What an outcome is worth: rewards, the three bonuses, and the penalty for a loop."""

from dataclasses import dataclass, replace

from greenroom.character.actor import Actor
from greenroom.core.action import Action, State
from greenroom.core.clock import DAY, MINUTE
from greenroom.core.saved import Saved
from greenroom.core.tool import Effect, Role, Tool
from greenroom.features.economy.badges import FIRST_POST_OF_DAY
from greenroom.features.economy.focus import Mode
from greenroom.features.economy.ledger import Cause, Ledger, Line
from greenroom.features.economy.loops import Trail, TrailStep, penalty, signature
from greenroom.features.economy.scores import judge
from greenroom.store.database import Tx
from greenroom.store.values import load, save

PERFECT_SESSION = "perfect_session"
ENGAGEMENT_MASTER = "engagement_master"
BONUSES = {PERFECT_SESSION: 100, ENGAGEMENT_MASTER: 50, FIRST_POST_OF_DAY: 20}
_PAID_FOR_PERFECTION = 3
_PAID_FOR_ENGAGEMENT = 5
_NEWS = Saved("news", tuple[str, float], ("", 0.0))
# Long enough to reach the next session, since most XP arrives between sessions.
_FRESH_FOR = 45 * MINUTE


def _is_social(tool: Tool) -> bool:
    return tool.effect is Effect.PUBLISH and tool.mode == Mode.SOCIAL


@dataclass(frozen=True)
class Earning:
    ledger: Ledger
    actor: Actor
    now: float

    def follow(self, action: Action) -> Trail | None:
        """Adds a free step to the trail. Returns the trail if the step was wasted."""
        tx, tool = self.ledger.tx, self.actor.tools[action.tool]
        trail = Trail.load(tx, self.actor.id, self.now)
        if trail.steps and trail.steps[-1].action_id >= action.id:
            return None
        step = TrailStep(action_id=action.id, at=self.now, tool=tool.name, signature=signature(action, tool))
        trail = trail.then(step)
        trail.save(tx, self.actor.id)
        if not trail.strikes:
            return None
        line = Line(Cause.PENALTY, f"{trail.kind} loop", penalty(trail.strikes), f"loop:{action.id}")
        self._book(replace(line, note=f"{tool.name}, {trail.strikes} in a row"), action.session_id, action.id)
        return trail

    def pay(self, action: Action) -> None:
        """Books the reward for a published or done action. Junk gets a line too, with why it earned nothing."""
        tool = self.actor.tools[action.tool]
        work = signature(action, tool) if action.state is State.DONE and tool.xp else None
        junk = self._junk(action, work) if tool.xp else ""
        line = Line(
            Cause.REWARD, tool.name, 0 if junk else tool.xp, f"action:{action.id}", junk, None if junk else work
        )
        if not (self._book(line, action.session_id, action.id) and line.xp and _is_social(tool)):
            return
        if tool.role is Role.POST and not tool.once:  # a link that is passed on is no post of its own
            self._bonus(FIRST_POST_OF_DAY, action.session_id, action.id)
        social = [name for name, each in self.actor.tools.items() if _is_social(each)]
        if self.ledger.paid_since(self.now - self.now % DAY, social) >= _PAID_FOR_ENGAGEMENT:
            self._bonus(ENGAGEMENT_MASTER, action.session_id, action.id)

    def judge(self, session_id: int) -> None:
        if (outcomes := judge(self.ledger.tx, session_id)) and outcomes.paid >= _PAID_FOR_PERFECTION:
            self._bonus(PERFECT_SESSION, session_id)

    def _junk(self, action: Action, work: str | None) -> str:
        if self.ledger.has(f"loop:{action.id}"):
            return "it was part of a loop"
        if action.result and not action.result.earns:
            return "it achieved nothing new"
        return "it has been paid for before" if work and self.ledger.has_paid_for(work) else ""

    def _bonus(self, name: str, session_id: int | None, action_id: int | None = None) -> None:
        once_a_day = f"{name}:{self.now // DAY:.0f}"
        self._book(Line(Cause.BONUS, name, BONUSES[name], once_a_day), session_id, action_id)

    def _book(self, line: Line, session_id: int | None, action_id: int | None) -> bool:
        return self.ledger.append(replace(line, session_id=session_id, action_id=action_id), self.now)


def announce(tx: Tx, character_id: str, text: str, now: float) -> None:
    """Keeps a new level or badge for the character's next prompts."""
    save(tx, character_id, _NEWS, (text, now))


def fresh_news(tx: Tx, character_id: str, now: float) -> str | None:
    text, at = load(tx, character_id, _NEWS)
    return text if text and now - at < _FRESH_FOR else None
