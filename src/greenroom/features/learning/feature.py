"""Follows how texts fare, passes the owner's corrections on, and suggests changes for the owner to review."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from greenroom.character.actor import Actor, Channel
from greenroom.character.model import Character
from greenroom.core.action import Action, Change, Draft, State
from greenroom.core.clock import DAY, HOUR
from greenroom.core.errors import ServiceError
from greenroom.core.integration import Connection
from greenroom.core.labels import PUBLIC, Fragment
from greenroom.core.observation import Observation, Record
from greenroom.core.saved import Saved
from greenroom.core.tool import Effect
from greenroom.features.learning import corrections, keywords, outcomes, proposals, suggestions
from greenroom.features.learning.settings import LearningSettings
from greenroom.features.learning.suggestions import PROPOSE_IMPROVEMENT, SUGGEST_KEYWORD, LearningConnection
from greenroom.loop.errands import waiting_for
from greenroom.loop.feature import Feature
from greenroom.loop.sessions import Session
from greenroom.models.backend import ModelDown
from greenroom.outbox.accounts import get_account
from greenroom.outbox.journal import Provenance
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions
from greenroom.store.values import load, save

_RECENT_ACTIONS = 400


class Rounds(Record):
    """When each periodic job last began. It is saved before the job, so that a crash cannot repeat one."""

    measured_at: float
    reviewed_at: float
    advised_at: float


_ROUNDS: Saved[Rounds | None] = Saved("learning_rounds", Rounds, None)


class LearningFeature(Feature):
    name = suggestions.NAME
    section = LearningSettings
    eraser = keywords.LearningEraser()
    tools = LearningConnection.tools

    def connect(self, character: Character) -> Connection:
        return LearningConnection()

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        if not actor.character.section(LearningSettings).examples:
            return ()
        writes = any(name in actor.tools and actor.tools[name].text for name in subject.tools)
        return corrections.examples_for(tx, actor.id, subject, self.engine.clock.now()) if writes else ()

    def interests(self, tx: Tx, actor: Actor) -> Sequence[str]:
        return keywords.learned_keywords(tx, actor.id)

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        tool, is_published = actor.tools.get(action.tool), action.state is State.PUBLISHED
        if tool is SUGGEST_KEYWORD and is_published:
            keywords.save_keywords(
                tx, actor.id, [*keywords.learned_keywords(tx, actor.id), suggestions.text_of(action)]
            )
        elif tool and (tool.text or action.advises):
            corrections.note_correction(tx, action)
            if is_published and _is_public_text(actor, action):
                outcomes.track(tx, actor, action)

    async def end_session(self, actor: Actor, session: Session) -> None:
        if self.engine.dry_run:
            return
        database, now = self.engine.database, self.engine.clock.now()
        if not (rounds := await database.glance(lambda tx: load(tx, actor.id, _ROUNDS))):
            first = Rounds(measured_at=now, reviewed_at=now, advised_at=now)
            await database.write(lambda tx: save(tx, actor.id, _ROUNDS, first))
            return
        if now >= rounds.measured_at + actor.character.section(LearningSettings).measure_hours * HOUR:
            rounds = rounds.but(measured_at=now)
            await database.write(lambda tx: save(tx, actor.id, _ROUNDS, rounds))
            for channel in actor.channels.values():
                if channel.external:
                    await self._measure(actor, channel, now)
        if session.steps and now >= rounds.reviewed_at + DAY:
            await self._review(actor, rounds.but(reviewed_at=now))

    async def _measure(self, actor: Actor, channel: Channel, now: float) -> None:
        def followed(tx: Tx) -> list[Action]:
            in_trouble = get_account(tx, channel.account).trouble
            return [] if in_trouble else outcomes.still_followed(tx, actor.id, channel.name, now)

        if published := await self.engine.database.read(followed):
            with suppress(ServiceError):  # the sources report such trouble, and the next round measures again
                with waiting_for(channel.name):
                    measured = await channel.connection.measure(published)
                await self.engine.database.write(lambda tx: outcomes.save_measures(tx, measured))

    async def _review(self, actor: Actor, rounds: Rounds) -> None:
        settings, now = actor.character.section(LearningSettings), rounds.reviewed_at

        def begin(tx: Tx) -> tuple[list[str], list[Action], int]:
            latest = find_actions(tx, actions.c.character == actor.id, limit=_RECENT_ACTIONS)
            texts = [action for action in latest if _is_public_text(actor, action)]
            self._propose(tx, actor, keywords.keyword_drafts(tx, actor, texts))
            new = [action for action in texts if action.created_at >= rounds.advised_at]
            earlier = suggestions.suggested(tx, actor.id, [PROPOSE_IMPROVEMENT])
            room = suggestions.room_for(PROPOSE_IMPROVEMENT, actor, earlier, settings.proposals_waiting)
            is_worth_a_call = settings.proposals and room and len(new) >= settings.proposal_min_drafts
            facts = proposals.facts(new, outcomes.summarise(tx, actor.id, now)) if is_worth_a_call else []
            save(tx, actor.id, _ROUNDS, rounds.but(advised_at=now) if facts else rounds)
            return facts, earlier, room

        facts, earlier, room = await self.engine.database.write(begin)
        if not facts:
            return
        try:
            answer = await self.engine.models.ask(actor.character, proposals.question(actor.character, facts, room))
        except ModelDown:
            return  # advice can wait a day, and must not hold the session open
        if answer.value:
            drafts = proposals.proposal_drafts(answer.value, facts, earlier)[:room]
            await self.engine.database.write(lambda tx: self._propose(tx, actor, drafts, answer.trace_id))

    def _propose(self, tx: Tx, actor: Actor, drafts: Sequence[Draft], trace_id: int | None = None) -> None:
        for draft in drafts:
            self.engine.journal.propose(tx, actor, draft, Provenance(trace_id=trace_id))

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        learned = keywords.learned_keywords(tx, actor.id)
        return {"learned keywords": ", ".join(learned)} if learned else {}


def _is_public_text(actor: Actor, action: Action) -> bool:
    tool = actor.tools.get(action.tool)
    return bool(
        tool and tool.text and tool.effect is Effect.PUBLISH and not tool.private and action.label.audience == PUBLIC
    )
