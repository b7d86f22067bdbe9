"""Whom an account may write to, and how often. Asked before a step, and again just before sending."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from greenroom.core.action import IN_FLIGHT, QUEUED, State
from greenroom.core.errors import Withheld
from greenroom.core.integration import Context
from greenroom.core.observation import Observation
from greenroom.core.opt_outs import OptOuts
from greenroom.core.wishes import wish_in
from greenroom.social.network import Person, Target

GONE_OUT = (*IN_FLIGHT, State.PUBLISHED, State.DELETED, State.UNVERIFIED, State.UNKNOWN)
COUNTED = (*QUEUED, *GONE_OUT)
"""The states of what was sent, or is on its way."""


@dataclass(frozen=True)
class Cap:
    """The most answers to one person: within `seconds`, or else in one thread."""

    tools: tuple[str, ...]
    most: int
    reason: str
    seconds: float | None = None


@dataclass(frozen=True)
class Policy:
    context: Context[Any]
    blocked: Collection[str]
    """Handles, as the owner wrote them."""
    why_blocked: str

    @property
    def opt_outs(self) -> OptOuts:
        return OptOuts(self.context.engine)

    async def hear(self, person: Person, text: str, position: int, me: str) -> bool:
        """Keeps a person's latest wish, and says whether the text is an opt-out.

        `position` orders their messages, which may be read in any order. `me` is the account's handle.
        """
        if (me and person.handle == me) or (is_out := wish_in(text, me)) is None:
            return False
        await self.opt_outs.keep(person.id, is_out, position)
        return is_out

    async def bar(self, person: Person) -> str | None:
        """Why nothing may be aimed at this person."""
        names = {person.handle.casefold(), person.id.casefold()} - {""}
        if any(name.lstrip("@").casefold() in names for name in self.blocked):
            return self.why_blocked
        return await self.opt_outs.bar(person.id)

    async def answered(self, cap: Cap, subject: Observation, states: Collection[State] = COUNTED) -> set[str]:
        """The keys of the author's other subjects whose answers count against a cap."""
        answers = await self.context.engine.history(
            tools=cap.tools,
            states=states,
            author=subject.author,
            thread=None if cap.seconds else subject.thread,
            since=self.context.clock.now() - cap.seconds if cap.seconds else 0.0,
            limit=cap.most + 1,
        )
        author_id = Target.of(subject).author_id
        return {each.subject.key for each in answers if Target.of(each.subject).author_id == author_id} - {subject.key}

    async def objection(
        self, person: Person, subject: Observation, caps: Sequence[Cap] = (), states: Collection[State] = COUNTED
    ) -> str | None:
        if reason := await self.bar(person):
            return reason
        for cap in caps:
            if len(await self.answered(cap, subject, states)) >= cap.most:
                return cap.reason
        return None

    async def confirm(self, person: Person, subject: Observation, caps: Sequence[Cap] = ()) -> None:
        """Raises `Withheld` unless a draft may leave now. Those that wait behind it do not count against it."""
        if reason := await self.objection(person, subject, caps, GONE_OUT):
            raise Withheld(reason)
