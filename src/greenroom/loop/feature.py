"""A feature is a part of the character that shapes its steps and learns from them: memory, mood, the economy."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import Action, Draft
from greenroom.core.integration import Connection
from greenroom.core.labels import Fragment
from greenroom.core.observation import Observation
from greenroom.core.settings import Section
from greenroom.core.tool import Tool
from greenroom.loop.sessions import Session
from greenroom.store.database import Tx

if TYPE_CHECKING:
    from greenroom.loop.agenda import Agenda
    from greenroom.loop.runtime import Runtime


class Feature:
    """One instance serves every character that has its section enabled. Override what applies."""

    name: ClassVar[str]
    section: ClassVar[type[Section]] = Section
    tools: ClassVar[Sequence[Tool]] = ()
    """Every tool that its connections can have."""
    takes_free_steps: ClassVar[bool] = False

    def __init__(self, runtime: "Runtime") -> None:
        self.runtime = runtime

    def connect(self, character: Character) -> Connection | None:
        """Its tools, sources and screens, through the same seam as an integration's."""
        return None

    def permits(self, tx: Tx, actor: Actor, tool: Tool) -> bool:
        return True

    def persona(self, actor: Actor, subject: Observation, persona: str) -> str:
        """The persona for one step. It starts the prompt, so it should be one of a few stable texts."""
        return persona

    def polish(self, actor: Actor, draft: Draft, tool: Tool) -> Draft:
        """Repairs what code can before the gate sees a text, which saves asking again."""
        return draft

    def objection(self, actor: Actor, draft: Draft, tool: Tool) -> str | None:
        """A further check on a text."""
        return None

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        """Background for a step. The loop drops whatever the step's labels or token budget rule out."""
        return ()

    async def search(self, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        """Further background, which takes more than a query to find."""
        return ()

    def record(self, tx: Tx, actor: Actor, action: Action) -> None:
        """Called in the transaction that stores an action or changes its state."""

    def forget(self, tx: Tx, subject_keys: Collection[str]) -> None:
        """Erases what it keeps in tables of its own of observations that have been deleted at their service."""

    async def free_subject(self, agenda: "Agenda") -> Observation | None:
        """The screen for a free step, or None when there is nothing worth a model call."""
        return None

    async def end_session(self, actor: Actor, session: Session) -> None:
        """Called before a session is closed, and again if the process dies in between."""

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        """Labelled lines for `status` and the rehearsal report."""
        return {}
