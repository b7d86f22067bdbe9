"""A take: what a character would write, by the prompt and the gate of a step. Only its cost and trace are kept."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal
from uuid import uuid4

from sqlalchemy import select

from greenroom.app.workshop.cues import Cue
from greenroom.app.workshop.offline import OfflineRuntime
from greenroom.character.actor import Actor, Channel
from greenroom.character.model import Character
from greenroom.core.action import State
from greenroom.core.errors import GreenroomError
from greenroom.core.look_ups import looked_up_in
from greenroom.core.observation import Content, Observation
from greenroom.core.saved import PostRefs
from greenroom.core.text import one_line
from greenroom.core.tool import Role
from greenroom.loop.admission import admitted
from greenroom.loop.composing import Composer, Composition
from greenroom.loop.hostility import without_hostile_meaning
from greenroom.loop.offers import Offer
from greenroom.loop.prompting.gathering import prompt_for
from greenroom.models.budget import Usage, price
from greenroom.store.tables.models import traces

Verdict = Literal["ready", "passed", "blocked", "dropped", "screened"]
_VERDICTS: dict[State | None, Verdict] = {
    None: "ready",
    State.SKIPPED: "passed",
    State.BLOCKED: "blocked",
    State.DROPPED: "dropped",
}


@dataclass(frozen=True)
class Take:
    character: str
    network: str
    cue: Cue
    state: Verdict
    """`ready` would be queued. `screened` was not shown to the model, and `dropped` got no usable answer from it."""
    reason: str = ""
    title: str = ""
    content: str = ""
    refused: Sequence[str] = ()
    """Why the gate sent an earlier attempt back."""
    looked_up: Sequence[tuple[str, str]] = ()
    """The name and the result of each look-up."""
    model: str = ""
    seconds: float = 0.0
    """The model's, for its last answer."""
    prompt: str = field(default="", repr=False)


def role_for(channel: Channel, cue: Cue) -> Role:
    """Where a network has no feed to comment on, every post is one that addresses the character."""
    if cue.topic is not None:
        return Role.POST
    comments = any(tool.role is Role.COMMENT for tool in channel.connection.tools)
    return Role.COMMENT if comments and not cue.reply else Role.REPLY


async def _subject(engine: OfflineRuntime, actor: Actor, channel: Channel, cue: Cue, key: str) -> Observation:
    post = Content(author=cue.author, title=cue.title, text=cue.text)
    subject = (await channel.connection.imagine(role_for(channel, cue), post)).but(key=f"{channel.name}:take:{key}")
    if cue.topic:  # the features would choose another
        return subject.but(skip=None, refs={**subject.refs, **PostRefs(topic=one_line(cue.topic, 500)).refs})
    subject = await engine.features.develop(actor, admitted(subject))
    is_harmless = subject.skip or cue.sample is not None
    return subject if is_harmless else await without_hostile_meaning(engine.embedder, subject)


async def _offers(engine: OfflineRuntime, actor: Actor, subject: Observation) -> list[Offer]:
    """As in a step, but a full queue, a spent quota or a frozen account keeps nobody from practising."""
    tools = [actor.tools[name] for name in subject.tools if actor.has_tool(name)]
    usable = await engine.database.glance(lambda tx: [t for t in tools if engine.features.permits(tx, actor, t)])
    if (first := subject.tools[0]) not in (tool.name for tool in usable):
        raise GreenroomError(f"{actor.id} cannot write that: {first} is turned off, or not yet unlocked.")
    return [Offer(tool, {}) for tool in usable if not tool.chosen]


async def warm_up(engine: OfflineRuntime, character: Character) -> None:
    """Loads what a take will need, such as the embedding model and the notes, while the owner is still reading."""
    cue = Cue(text=character.persona[:300])
    with suppress(GreenroomError):  # the take will say what is wrong
        async with engine.playing(character, None) as (actor, channel):
            subject = await _subject(engine, actor, channel, cue, "")
            prompt = await prompt_for(engine, actor, subject, await _offers(engine, actor, subject))
        prompt.messages()
        await asyncio.to_thread(price, engine.models.of(character)[0], character.settings.budget, Usage())


async def take(engine: OfflineRuntime, character: Character, cue: Cue) -> Take:
    return await take_on(engine, character, cue.drawn(engine.random).filled(character.settings.interests), uuid4().hex)


async def take_on(engine: OfflineRuntime, character: Character, cue: Cue, key: str) -> Take:
    """For a cue that is filled. Takes of one `key` are given the same angle and the same draw of examples."""
    async with engine.playing(character, cue.network) as (actor, channel):
        subject = await _subject(engine, actor, channel, cue, key)
        if subject.skip:
            return Take(character.id, channel.name, cue, "screened", subject.skip)
        prompt = await prompt_for(engine, actor, subject, await _offers(engine, actor, subject))
    refused: list[str] = []

    async def note_refusal(blocked: Composition) -> None:
        refused.append(blocked.reason)

    written = await Composer(engine, actor, purpose="take", on_blocked=note_refusal).answer(prompt)
    call = select(traces.c.model, traces.c.seconds, traces.c.messages).where(traces.c.id == written.trace_id)
    model, seconds, messages = await engine.database.glance(lambda tx: tx.execute(call).one())
    state, reason, draft = _VERDICTS[written.ending], written.reason, written.draft
    if state == "ready" and not draft.content:
        state, reason = "passed", f"the character chose {draft.tool}, and wrote nothing"
    title, content = map(engine.redactor.scrub, (draft.title, draft.content))
    shown = "\n\n".join(message["content"] for message in messages)
    found = looked_up_in((each.origin, each.text) for each in written.prompt.background)
    return Take(character.id, channel.name, cue, state, reason, title, content, refused, found, model, seconds, shown)
