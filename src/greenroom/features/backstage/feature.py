"""Carries backstage talk from one character to the next, and lets it change how they stand."""

from functools import partial

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import Action, Change, Draft, Result, State
from greenroom.core.integration import Connection
from greenroom.core.labels import FROM_OWNER
from greenroom.core.observation import Turn
from greenroom.core.text import one_line
from greenroom.features.backstage.lines import BackstageEraser, backstage_lines
from greenroom.features.backstage.talk import BACKSTAGE, SAY, BackstageSettings, Cue, TurnRefs
from greenroom.features.relationships.records import RelationshipSettings, adjust_relationship
from greenroom.loop.feature import Feature
from greenroom.loop.sources import written_in
from greenroom.store.database import Tx, add_rows

_WARMTH = {"warmer": 0.08, "same": 0.0, "cooler": -0.08}
_FAMILIARITY = 0.03


class BackstageConnection(Connection):
    tools = (SAY,)

    async def run(self, draft: Draft) -> Result:
        return Result(summary=f"to {TurnRefs.of(draft).listener}: {one_line(draft.content, 500)}", earns=False)


class BackstageFeature(Feature):
    name = BACKSTAGE
    section = BackstageSettings
    eraser = BackstageEraser()
    tools = (SAY,)

    def connect(self, character: Character) -> Connection:
        return BackstageConnection()

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if action.tool != SAY.name or action.state is not State.DONE:
            return
        refs, feeling = TurnRefs.of(action), action.arguments["feeling"]
        line = {"speaker": actor.id, "text": action.content, "feeling": feeling, "at": action.created_at}
        add_rows(tx, backstage_lines, {**line, **refs.model_dump(), **action.label.columns})
        self._grow(tx, actor, refs.listener, _WARMTH[feeling])
        if not (listener := self.engine.cast.get(refs.listener)):
            return
        self._grow(tx, listener, actor.id, 0)
        cue = Cue(listener, actor, refs.conversation, refs.turn + 1)
        if cue.is_allowed:
            heard = action.subject
            swapped = [
                each.but(author=actor.character.name if each.author == "you" else "you") for each in heard.context
            ]
            earlier = [*swapped, Turn(author="you", text=heard.text)] if heard.text else []
            cue.answer(tx, self.engine.journal, action.content, earlier, written_in(action).sources)

    def _grow(self, tx: Tx, actor: Actor, castmate: str, warmth: float) -> None:
        """Only the figures follow a character into public, where they reach prompts as fixed words."""
        if actor.character.section(RelationshipSettings).enabled:
            adjust = partial(adjust_relationship, tx, actor.id, castmate, self.engine.clock.now(), label=FROM_OWNER)
            adjust(sentiment=warmth, trust=warmth / 2, familiarity=_FAMILIARITY)
