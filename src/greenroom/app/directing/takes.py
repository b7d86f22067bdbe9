"""Other takes of a waiting draft. A note is in one prompt, and nothing learns from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.app.directing.direction import DirectedPrompt, usable
from greenroom.app.review import Review
from greenroom.core.action import Action, Draft, Take
from greenroom.core.errors import GreenroomError
from greenroom.core.tool import Effect, Tool
from greenroom.loop.composing import Composer
from greenroom.loop.offers import Offer
from greenroom.loop.prompting.gathering import prompt_for
from greenroom.loop.runtime import Runtime
from greenroom.outbox.approval import NotPossibleNow
from greenroom.outbox.journal import once_key
from greenroom.outbox.moves import Columns
from greenroom.store.database import Tx

LONGEST_NOTE = 1000
_MOST_TAKES = 30


def can_redo(tool: Tool | None, action: Action) -> bool:
    return bool(tool and tool.text and tool.effect is Effect.PUBLISH and action.content)


def _take_of(draft: Draft, **more: object) -> Take:
    return Take.model_validate(draft.model_dump(include={"arguments", "refs", "summary", "image"}) | more)


def takes_of(action: Action) -> list[Take]:
    """Its present text is among them, so that an edit is not lost to the next take."""
    is_listed = any(take.arguments == action.arguments for take in action.takes)
    return [*action.takes] if is_listed else [*action.takes, _take_of(action, original=action.original)]


@dataclass(frozen=True)
class Takes:
    runtime: Runtime
    action_id: int
    revision: int | None = None

    async def redo(self, note: str = "") -> Action:
        """Has the model write the draft again. If that fails the draft waits as it was."""
        runtime, approvals = self.runtime, self.runtime.approvals
        action = await runtime.database.read(lambda tx: approvals.unsent(tx, self.action_id, self.revision))
        actor, note = approvals.actor_of(action), runtime.journal.clean(note).strip()
        if not can_redo(tool := actor.tools[action.tool], action):
            raise NotPossibleNow(f"action {action.id} has no text that the character could write again.")
        if len(takes_of(action)) >= _MOST_TAKES:
            raise NotPossibleNow(f"action {action.id} has {_MOST_TAKES} takes. Bring one back, or edit it.")
        if len(note) > LONGEST_NOTE:
            raise GreenroomError(f"a note may have {LONGEST_NOTE} characters, and this has {len(note)}.")
        chosen = {**action.refs, **action.arguments}
        offer = Offer(tool, {name: (chosen[name],) for name in tool.chosen})
        async with Review(runtime).editing(action.id) as held:
            prompt = DirectedPrompt.after(await prompt_for(runtime, actor, held.subject, [offer]), held, note)
            written = await Composer(runtime, actor, purpose="redo").answer(prompt)
            draft = (await actor.channel_for[tool.name].connection.prepare(usable(written)))[0]
            if once_key(tool, {**draft.arguments, **draft.refs}) != once_key(tool, {**held.arguments, **held.refs}):
                raise NotPossibleNow("the new take would have another target, so the draft stays as it was.")
            take = Take.model_validate(runtime.journal.clean(_take_of(draft, note=note).model_dump(mode="json")))
            background = runtime.journal.clean([(part.origin, part.text) for part in written.prompt.background])
            label = draft.label
            source = Columns(
                trace_id=written.trace_id, background=background, trust=label.trust, audience=label.audience
            )

            def store(tx: Tx) -> Action:
                now = approvals.unsent(tx, held.id, held.revision)
                return self._put(tx, now, take, [*takes_of(now), take], "redone", source)

            return await runtime.database.write(store)

    async def bring_back(self, number: int) -> Action:
        """Takes are counted from 1."""

        def restore(tx: Tx) -> Action:
            action = self.runtime.approvals.unsent(tx, self.action_id, self.revision)
            if not 1 <= number <= len(takes := takes_of(action)):
                raise NotPossibleNow(f"action {action.id} has no take {number}: it has {len(takes)}.")
            return self._put(tx, action, takes[number - 1], takes, f"take {number} chosen", Columns())

        return await self.runtime.database.write(restore)

    def _put(self, tx: Tx, action: Action, take: Take, takes: Sequence[Take], verb: str, more: Columns) -> Action:
        columns = Columns(arguments=take.arguments, original=take.original, refs=take.refs, summary=take.summary)
        columns |= Columns(image=take.image, takes=[each.model_dump(mode="json") for each in takes])
        return self.runtime.approvals.revise(tx, action, verb, **(columns | more))
