"""Stores an event that the owner injects, for each character that it concerns."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from greenroom.character.validation import suggestion, validate
from greenroom.core.clock import DAY
from greenroom.core.errors import GreenroomError
from greenroom.core.settings import Settings, Words
from greenroom.features.events.records import EVENTS, Event, Origin, add_event, events, find_events, key_of
from greenroom.features.events.settings import EventType, Happening, Priority
from greenroom.features.events.timetable import look_by
from greenroom.loop.feature import Engine
from greenroom.store.database import Tx

_SHORT_NAMES = {"mood": EventType.MOOD_SHIFT, "interaction": EventType.INTERACTION}


class Injection(Settings):
    type: Annotated[EventType, BeforeValidator(lambda name: _SHORT_NAMES.get(str(name), name))]
    data: Happening = Happening()
    targets: Words = Field(default=(), validation_alias=AliasChoices("targets", "targetAgentIds"))
    """With none, every character."""
    priority: Priority = Priority.NORMAL
    delay_seconds: float = Field(default=0, ge=0, le=3650 * DAY)

    @classmethod
    def read(cls, raw: Mapping[str, Any]) -> "Injection":
        return validate(cls, raw, where="the event")


def _concerned(engine: Engine, injection: Injection) -> list[str]:
    data, cast = injection.data, engine.cast
    for name in (*injection.targets, *filter(None, (data.initiator, data.castmate))):
        if name not in cast:
            raise GreenroomError(f"there is no character {name}.{suggestion(name, cast)}")
    named = [*dict.fromkeys(injection.targets)]
    if injection.type is EventType.INTERACTION:
        if len(cast) < 2 or (data.initiator and data.initiator == data.castmate):
            raise GreenroomError("an interaction needs two different characters.")
        # One of them opens it.
        willing = [name for name in cast if name != data.castmate and (EVENTS in cast[name].channels)]
        openers = [data.initiator] if data.initiator else [name for name in named if name != data.castmate]
        named = openers[:1] or engine.random.sample(willing, min(len(willing), 1))
    for name in (name for name in named if EVENTS not in cast[name].channels):
        raise GreenroomError(f"{cast[name].character.path}: events are turned off.")
    if not (concerned := named or [name for name, actor in cast.items() if EVENTS in actor.channels]):
        raise GreenroomError("every character has events turned off.")
    return concerned


def inject(tx: Tx, engine: Engine, injection: Injection) -> list[Event]:
    """Stores the event once for each character that it concerns."""
    kind, data = injection.type, Happening.model_validate(engine.journal.clean(injection.data.model_dump()))
    is_told = kind in (EventType.NEWS, EventType.STORY, EventType.ANNOUNCEMENT)
    if is_told and not (data.text.strip() or data.description.strip()):
        raise GreenroomError(f"the {kind} event needs a text that says what happened.")
    if kind is EventType.MOOD_SHIFT and not (data.valence or data.arousal or data.dominance):
        raise GreenroomError("a mood shift needs a change of valence, arousal or dominance.")
    if kind is EventType.NEWS and not data.url:
        kind = EventType.STORY
    concerned = _concerned(engine, injection)
    partners = [name for name in injection.targets if name not in concerned]
    if kind is EventType.INTERACTION and partners and not data.castmate:
        data = data.model_copy(update={"castmate": partners[0]})
    due_at = engine.clock.now() + injection.delay_seconds
    key, ids = key_of(due_at, engine.random.random()), []
    for name in concerned:
        ids.append(add_event(tx, Event(name, key, kind, data, Origin.INJECTED, due_at, injection.priority)))
        look_by(tx, name, due_at)
    return find_events(tx, events.c.id.between(ids[0], ids[-1]))[::-1]
