"""The base of a network's adapter for the conformance suite."""

from dataclasses import replace

from greenroom.social.sandbox.faults import Fault
from tests.moltbook import scene as moltbook


class Adapter:
    short_timeout = 1
    """In real seconds, which a real server on a busy machine needs more of."""

    def __init__(self, stage, section=None, settings=None, **options):
        front_matter = {**moltbook.NO_POSTS, **(settings or {}), self.name: {"poll_seconds": 60, **(section or {})}}
        self.theatre = stage(front_matter, **self.options(), **options)
        self.sandbox, self.actions = self.theatre.sandboxes[self.name], self.theatre.actions
        self.scene = self.open_scene()

    def options(self):
        return {}

    async def minutes(self, minutes):
        await self.theatre.play(minutes / 60)

    def fault(self, kind, **when):
        self.sandbox.faults.append(Fault(kind=kind, **when))

    def writes(self):
        return [line for line in self.sandbox.requests if line.startswith("POST") and "verify" not in line]

    def about(self, message):
        return [each for each in self.actions() if each.subject.key.endswith(message.id)][-1]

    def decide(self, how):
        for action in self.actions(state="waiting"):
            with self.theatre.runtime.database.writing() as tx:
                getattr(self.theatre.runtime.approvals, how)(tx, action.id)

    def block(self, name):
        (wren,) = self.theatre.cast
        section = wren.sections[self.name].model_copy(update={self.block_list: (name,)})
        self.theatre.cast = [replace(wren, sections={**wren.sections, self.name: section})]
        self.theatre.restart()
