"""Pins: lines that a character keeps in view while it posts or follows its own plans."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import Action, Change, Draft, Result, State
from greenroom.core.integration import Connection
from greenroom.core.labels import PUBLIC, Fragment, strictest
from greenroom.core.observation import Kind, Observation
from greenroom.features.memory.recall import as_line
from greenroom.features.planning import workspace
from greenroom.features.planning.erasing import WorkspaceEraser
from greenroom.features.planning.settings import WorkspaceSettings
from greenroom.features.planning.tools import PIN, UNPIN
from greenroom.features.planning.workspace import Item, Slot
from greenroom.loop.feature import Feature
from greenroom.loop.sources import written_in
from greenroom.store.database import Database, Tx

_IN_A_PROMPT = 2


@dataclass
class WorkspaceConnection(Connection):
    database: Database
    character_id: str
    tools = (PIN, UNPIN)

    async def pins(self, audience: str) -> list[Item]:
        return await self.database.glance(lambda tx: workspace.open_items(tx, self.character_id, audience, Slot.PIN))

    async def screen(self, mode: str) -> Observation | None:
        if mode != PIN.mode:
            return None
        pins = await self.pins(PUBLIC)
        return Observation(
            key="workspace:screen",
            kind=Kind.FREE,
            tools=(PIN.name, UNPIN.name),
            text="\n".join(f"Pin {pin.id}: {as_line(pin.text, pin.label)}" for pin in pins) or "Nothing is pinned.",
            label=strictest(pin.label for pin in pins),
            choices={f"{UNPIN.name}.number": tuple(str(pin.id) for pin in pins)},
        )

    async def run(self, draft: Draft) -> Result:
        if draft.tool == UNPIN.name:
            return Result(summary="unpinned")
        is_pinned = workspace.repeats(await self.pins(draft.label.audience), draft.content)
        return Result(summary="that is pinned already" if is_pinned else "pinned", earns=not is_pinned)


class WorkspaceFeature(Feature):
    name = "workspace"
    section = WorkspaceSettings
    eraser = WorkspaceEraser()
    tools = WorkspaceConnection.tools

    def connect(self, character: Character) -> WorkspaceConnection:
        return WorkspaceConnection(self.engine.database, character.id)

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        """Gives the latest pins, except to a comment or public reply, where they would be beside the point."""
        if subject.kind in (Kind.FIND, Kind.REPLY) and subject.label.audience == PUBLIC:
            return []
        pins = workspace.open_items(tx, actor.id, subject.label.audience, Slot.PIN)
        unseen = [pin for pin in pins if as_line(pin.text, pin.label) not in subject.text]
        return [
            Fragment.led("Pinned:", as_line(pin.text, pin.label), pin.label, self.name, 0.45)
            for pin in reversed(unseen[-_IN_A_PROMPT:])
        ]

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if action.state is not State.DONE or not (action.result and action.result.earns):
            return
        now, audience = action.updated_at, action.label.audience
        if action.tool == PIN.name:
            workspace.add_item(tx, actor.id, Slot.PIN, action.content, written_in(action), now, action.subject.key)
            workspace.keep_within(
                tx, actor.id, Slot.PIN, audience, actor.character.section(WorkspaceSettings).pins, now
            )
        elif action.tool == UNPIN.name:
            pins = workspace.open_items(tx, actor.id, audience, Slot.PIN)
            workspace.remove(tx, [pin for pin in pins if str(pin.id) == action.arguments["number"]])
