"""Features, such as memory, mood and the economy, and what they may use of the engine."""

from collections.abc import Awaitable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import ClassVar, Protocol

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import Action, Change, Draft, State
from greenroom.core.clock import Clock
from greenroom.core.http import Http
from greenroom.core.integration import Connection
from greenroom.core.labels import Fragment, Label
from greenroom.core.observation import Observation
from greenroom.core.saved import Saved, T
from greenroom.core.settings import Section
from greenroom.core.tool import Tool
from greenroom.gate.checks import Gate
from greenroom.loop.erasure.eraser import Eraser
from greenroom.loop.sessions import Session
from greenroom.models.asking import Models
from greenroom.models.embeddings import FIX, Embedder
from greenroom.models.heap import HEAP
from greenroom.models.likeness import Likeness
from greenroom.outbox.accounts import AccountMonitor
from greenroom.outbox.bugs import InternalError, guarded
from greenroom.outbox.journal import Journal
from greenroom.store import activity
from greenroom.store.database import Database, Tx
from greenroom.store.leases import Wake
from greenroom.store.values import HOME, save

EMBEDDER_PROBLEM = Saved("embedder problem", str, "")
"""The home's: why the embedding model was missing at the latest step."""


class Engine(Protocol):
    """What a feature, or a step, works with. It cannot connect characters, approve or send."""

    home: Path
    database: Database
    clock: Clock
    random: Random
    http: Http
    journal: Journal
    gate: Gate
    monitor: AccountMonitor
    models: Models
    embedder: Embedder
    likeness: Likeness
    cast: dict[str, Actor]
    features: "Features"
    dry_run: bool
    patience: float | None


@dataclass(frozen=True)
class Seed:
    """Something that an original post could grow from."""

    kind: str
    """Kinds take turns."""
    key: str
    heading: str
    text: str
    label: Label


class Feature:
    """A part of the character that shapes its steps and learns from them. Override what applies.

    One instance serves every character that has its section enabled.
    """

    name: ClassVar[str]
    section: ClassVar[type[Section]] = Section
    tools: ClassVar[Sequence[Tool]] = ()
    """Every tool that its connections can have."""
    takes_free_steps: ClassVar[bool] = False
    eraser: ClassVar[Eraser] = Eraser()
    """Asked even while the section is turned off, since what was kept earlier must go too."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def hear(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if actor.character.sections[self.name].enabled:
            self.record(tx, actor, action, change)

    def connect(self, character: Character) -> Connection | None:
        """Its tools, sources and screens, through the same seam as an integration's."""
        return None

    async def follow_files(self) -> None:
        """Takes up changes to files of its own. Called every second while the engine runs."""

    def permits(self, tx: Tx, actor: Actor, tool: Tool) -> bool:
        return True

    def seeds(self, tx: Tx, actor: Actor) -> Sequence[Seed]:
        """Public material for an original post, the best first."""
        return ()

    async def develop(self, actor: Actor, subject: Observation) -> Observation:
        """Completes a subject before its step."""
        return subject

    def persona(self, actor: Actor, subject: Observation, persona: str) -> str:
        """The persona for one step. It starts the prompt, so it should be one of a few stable texts."""
        return persona

    def polish(self, actor: Actor, draft: Draft, tool: Tool) -> Draft:
        """Repairs what code can before the gate sees a text, which saves asking again."""
        return draft

    def objection(self, actor: Actor, draft: Draft, tool: Tool) -> str | None:
        """A further check on a text."""
        return None

    def fault(self, actor: Actor, draft: Draft) -> str | None:
        """A check on a text as the model wrote it, which the owner's own words are spared."""
        return None

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        """Background for a step. The loop drops whatever the step's labels or token budget rule out."""
        return ()

    async def search(self, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        """Further background, which takes more than a query to find."""
        return ()

    def hold(self, tx: Tx, actor: Actor, action: Action) -> Wake | None:
        """What keeps an approved action back."""
        return None

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        """Learns from a change, in the transaction that makes it, which may be scoped (see `store/scopes.py`)."""

    def interests(self, tx: Tx, actor: Actor) -> Sequence[str]:
        """Topics that finds are ranked by, beside those in the character file."""
        return ()

    async def free_subject(self, actor: Actor, session: Session) -> Observation | None:
        """The screen for a free step, or None when there is nothing worth a model call."""
        return None

    async def end_session(self, actor: Actor, session: Session) -> None:
        """Called before a session is closed, and again if the process dies in between."""

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        """Labelled lines for `status` and the rehearsal report."""
        return {}


class Features:
    """The installed features in their order, asked together."""

    def __init__(self, engine: Engine, kinds: Sequence[type[Feature]]) -> None:
        self._engine = engine
        self._all = [kind(engine) for kind in kinds]
        self._embedder_problem: str | None = None

    def __iter__(self) -> Iterator[Feature]:
        return iter(self._all)

    def of(self, character: Character) -> list[Feature]:
        return [feature for feature in self._all if character.sections[feature.name].enabled]

    def permits(self, tx: Tx, actor: Actor, tool: Tool) -> bool:
        return all(feature.permits(tx, actor, tool) for feature in self.of(actor.character))

    def objection(self, actor: Actor, draft: Draft, tool: Tool) -> str | None:
        return next(filter(None, (each.objection(actor, draft, tool) for each in self.of(actor.character))), None)

    def fault(self, actor: Actor, draft: Draft) -> str | None:
        return next(filter(None, (each.fault(actor, draft) for each in self.of(actor.character))), None)

    def status(self, tx: Tx, actor: Actor) -> dict[str, str]:
        return {label: line for each in self.of(actor.character) for label, line in each.status(tx, actor).items()}

    async def develop(self, actor: Actor, subject: Observation) -> Observation:
        for feature in self.of(actor.character):
            subject = await feature.develop(actor, subject)
        return subject

    async def background(self, actor: Actor, subject: Observation) -> list[Fragment]:
        """All that they offer for a step."""
        engine, features = self._engine, self.of(actor.character)
        briefs = await engine.database.glance(lambda tx: [feature.brief(tx, actor, subject) for feature in features])
        found = [await feature.search(actor, subject) for feature in features]
        if (problem := f"{engine.embedder.problem} {FIX}" if engine.embedder.problem else "") != self._embedder_problem:
            self._embedder_problem = problem
            await engine.database.write(lambda tx: self._note_embedder(tx, actor, problem))
        return [fragment for group in (*briefs, *found) for fragment in group]

    def _note_embedder(self, tx: Tx, actor: Actor, problem: str) -> None:
        save(tx, HOME, EMBEDDER_PROBLEM, self._engine.journal.clean(problem))
        if problem:
            self._engine.journal.tell(tx, actor.id, problem, activity.PROBLEM)

    async def free_subject(self, actor: Actor, session: Session) -> Observation | None:
        for feature in self.of(actor.character):
            if subject := await self._confined(actor, feature, feature.free_subject(actor, session)):
                return subject
        return None

    async def end_session(self, actor: Actor, session: Session) -> None:
        for feature in self.of(actor.character):
            await self._confined(actor, feature, feature.end_session(actor, session))
        HEAP.give_back()

    async def _confined(self, actor: Actor, feature: Feature, work: Awaitable[T]) -> T | None:
        """Lets a session go on when one feature fails."""
        try:
            return await guarded(work)
        except InternalError as error:
            news = f"{feature.name} was left out because of {error}"
        await self._engine.database.write(lambda tx: self._engine.journal.tell(tx, actor.id, news))
        return None
