"""Gathers what a step's prompt needs from the features, the journal and the model."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import bindparam, select

from greenroom.character.actor import Actor
from greenroom.character.model import Character, Prompting
from greenroom.core.action import QUEUED, SENT
from greenroom.core.labels import FROM_STRANGER, PUBLIC, Fragment
from greenroom.core.observation import Observation
from greenroom.core.text import one_line
from greenroom.core.tool import Role
from greenroom.loop.feature import Engine
from greenroom.loop.offers import Offer
from greenroom.loop.opting_out import with_opt_out
from greenroom.loop.prompting.prompt import SPEECH, Prompt, Setting
from greenroom.loop.prompting.room import GUIDED, OPEN, admit
from greenroom.models.providers import Model
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions

_OWN_TEXTS = 5
_OPENING_CHARACTERS = 50
_LATEST = (
    select(actions.c.tool, actions.c.state, actions.c.audience, actions.c.arguments)
    .where(actions.c.character == bindparam("character"))
    .order_by(actions.c.id.desc())
    .limit(40)
)


async def is_open_for(character: Character, model: Model) -> bool:
    chosen = character.settings.prompting
    return chosen is Prompting.OPEN if chosen else not await model.size.is_small()


async def prompt_for(engine: Engine, actor: Actor, subject: Observation, offers: Sequence[Offer]) -> Prompt:
    character, tool = actor.character, offers[0].tool
    is_open = await is_open_for(character, engine.models.of(character)[0])
    tokens = character.settings.sessions.background_tokens
    tokens = (OPEN if is_open else GUIDED).background_tokens if tokens is None else tokens
    background = admit(await engine.features.background(actor, subject), subject, offers, tokens)
    setting = Setting(engine.clock.now(), is_open, actor.channel_for[tool.name].connection.venue)
    if is_open and tool.role in SPEECH:
        subject = subject.but(guidance="")
        setting = replace(setting, own_texts=await engine.database.glance(lambda tx: _own_texts(tx, actor)))
    elif tool.role is Role.COMMENT and "upvote" in tool.arguments.model_fields:
        offers = [offer for offer in offers if offer.tool.role is not Role.VOTE]  # one way to vote is enough for it
    for feature in engine.features.of(character):
        character = replace(character, persona=feature.persona(actor, subject, character.persona))
    return with_opt_out(actor, Prompt(character, subject, offers, setting, background))


def _own_texts(tx: Tx, actor: Actor) -> Fragment | None:
    """How the latest began, which also tells their topics. A small model would copy them, so it is not shown them."""
    speech = {name for name, tool in actor.tools.items() if tool.role in SPEECH}
    said = (
        ": ".join(filter(None, (row.arguments.get("title"), row.arguments.get("content"))))
        for row in tx.execute(_LATEST, {"character": actor.id})
        if row.tool in speech and row.state in (*QUEUED, *SENT) and row.audience == PUBLIC
    )
    openings = [one_line(text, _OPENING_CHARACTERS) for text in said][:_OWN_TEXTS]
    return Fragment(" | ".join(openings), FROM_STRANGER, "own texts") if openings else None
