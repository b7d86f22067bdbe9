"""Attaches pictures to a draft. Each change is a new revision, so an approval covers the pictures too."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from greenroom.character.actor import Actor
from greenroom.core.action import Action
from greenroom.core.errors import GreenroomError
from greenroom.core.integration import Painter
from greenroom.core.pictures import Picture, PictureRules
from greenroom.core.stripping import stripped
from greenroom.core.text import printable
from greenroom.core.whole_files import create_whole
from greenroom.loop.runtime import Runtime
from greenroom.outbox.approval import NotPossibleNow
from greenroom.store.database import Tx

_NO_PAINTER = "no painter is set up. Set one up as for the header images of articles: see `images` in the settings."


def painter_for(runtime: Runtime, actor: Actor) -> Painter | None:
    integrations = runtime.surroundings.catalogue.integrations
    return next(filter(None, (each.painter(runtime.context_for(each, actor.character)) for each in integrations)), None)


@dataclass(frozen=True)
class Pictures:
    runtime: Runtime
    action_id: int
    revision: int | None = None

    async def attach(self, file: bytes, alt: str) -> Action:
        runtime, alt = self.runtime, printable(alt).strip()
        _, rules = await runtime.database.read(lambda tx: self._with_room(tx, alt))
        made = await asyncio.to_thread(stripped, file, rules)
        name = f"{sha256(made.data).hexdigest()[:20]}.{'png' if made.media_type == 'image/png' else 'jpg'}"
        try:
            await asyncio.to_thread(create_whole, runtime.surroundings.data / "media" / name, made.data, private=True)
        except OSError as error:
            raise GreenroomError(f"the picture cannot be saved in data/media: {error.strerror}.") from error
        picture = Picture(name=name, alt=alt, width=made.width, height=made.height)

        def add(tx: Tx) -> Action:
            action, _ = self._with_room(tx, alt, name)
            pictures = {each.name: each for each in (*action.pictures, picture)}  # again, it gets the new alt text
            return self._revise(tx, action, "illustrated", [*pictures.values()])

        return await runtime.database.write(add)

    async def generate(self, prompt: str, alt: str = "") -> Action:
        """Everything is checked first, since a painter may charge."""
        runtime, prompt = self.runtime, printable(prompt).strip()
        if not prompt or runtime.redactor.finds(prompt):
            raise GreenroomError("say what the picture should show, and leave out any secret.")
        action, _ = await runtime.database.read(lambda tx: self._with_room(tx, alt.strip() or prompt))
        if not (painter := painter_for(runtime, runtime.approvals.actor_of(action))):
            raise NotPossibleNow(_NO_PAINTER)
        await runtime.database.write(lambda tx: runtime.approvals.hold(tx, action.id))
        return await self.attach(await painter(prompt), alt.strip() or prompt)

    async def detach(self, number: int | None = None) -> Action:
        """Takes off one picture, counted from 1, or else all."""

        def remove(tx: Tx) -> Action:
            action = self.runtime.approvals.unsent(tx, self.action_id, self.revision)
            kept = [each for place, each in enumerate(action.pictures, 1) if number not in (None, place)]
            if len(kept) == len(action.pictures):
                raise NotPossibleNow(f"action {action.id} has no picture{'' if number is None else f' {number}'}.")
            return self._revise(tx, action, "edited", kept)

        return await self.runtime.database.write(remove)

    def _with_room(self, tx: Tx, alt: str, name: str = "") -> tuple[Action, PictureRules]:
        approvals = self.runtime.approvals
        action = approvals.unsent(tx, self.action_id, self.revision)
        if not (rules := approvals.actor_of(action).tools[action.tool].pictures):
            raise NotPossibleNow(f"{action.tool} takes no pictures.")
        if sum(each.name != name for each in action.pictures) >= rules.most:
            raise NotPossibleNow(
                f"action {action.id} has {rules.most} pictures, which is all that {action.tool} takes."
            )
        if not 0 < len(alt) <= rules.max_alt:
            raise GreenroomError(
                f"give alt text of 1 to {rules.max_alt} characters, for those who cannot see the picture."
            )
        if self.runtime.redactor.finds(alt):
            raise GreenroomError("the alt text holds a secret.")
        return action, rules

    def _revise(self, tx: Tx, action: Action, verb: str, pictures: Sequence[Picture]) -> Action:
        return self.runtime.approvals.revise(tx, action, verb, pictures=[each.model_dump() for each in pictures])
