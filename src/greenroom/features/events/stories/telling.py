"""Tells a cast its stories: lets beats happen, and gives each step what its character knows and no more."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from greenroom.character.actor import Actor
from greenroom.core.labels import Fragment
from greenroom.core.observation import Kind, Observation
from greenroom.features.backstage.talk import BACKSTAGE
from greenroom.features.events.posts import EventRefs
from greenroom.features.events.records import Event, Origin, add_new_events, events, find_events, get_event
from greenroom.features.events.settings import EventType
from greenroom.features.events.stories.files import StorylineFiles
from greenroom.features.events.stories.progress import Progress, TimedBeat
from greenroom.features.events.stories.so_far import Scene, StorySoFar
from greenroom.loop.feature import Engine
from greenroom.loop.people import author_of
from greenroom.loop.templates import exports_beside
from greenroom.store.database import Tx

_FOR_A_BEAT, _FOR_TALK = 1200, 400
"""Tokens."""
_OWN_STORIES = 20


@dataclass(frozen=True)
class Telling:
    engine: Engine
    files: StorylineFiles
    actor: Actor
    tx: Tx

    @property
    def _storylines(self) -> dict[str, Progress]:
        cast = [each.character for each in self.engine.cast.values()]
        return {name: Progress.of(name, each, cast) for name, each in self.files.of(self.actor.id).items()}

    def _timetable(self, progress: Progress) -> list[TimedBeat]:
        return progress.timetable(self.tx, self.engine.clock.now(), self.files.storylines)

    def advance(self) -> list[float]:
        """Stores an event for each beat that the character now learns of. Returns the times of those to come."""
        coming = []
        for progress in self._storylines.values():
            timetable = progress.advance(self.tx, self.engine.clock.now(), self.files.storylines)
            add_new_events(self.tx, self.actor.id, [*progress.events_for(self.actor.id, timetable)])
            coming += [timed.at for timed in timetable if not timed.key]
        return coming

    def next_post_at(self) -> float | None:
        """When the character next posts a beat at a set time."""
        mine = (events.c.character == self.actor.id, events.c.origin == Origin.SCHEDULED)
        pending = find_events(self.tx, *mine, events.c.happened_at.is_(None))
        times = [event.due_at for event in pending if event.data.post is not False]
        for progress in self._storylines.values():
            coming = (timed for timed in self._timetable(progress) if not timed.key)
            times += [each.at for each in coming if self.actor.id.casefold() in progress.storyline.tellers(each.beat)]
        return min(times, default=None)

    def background(self, subject: Observation) -> Sequence[Fragment]:
        """For a beat's post, a reply, or a line backstage."""
        if event_id := EventRefs.of(subject).event_id:
            event = get_event(self.tx, event_id)
            return self._before(event).fragments(self.tx, _FOR_A_BEAT) if event.type is EventType.STORY else ()
        if subject.kind is not Kind.REPLY and not subject.key.startswith(f"{BACKSTAGE}:"):
            return ()
        person = author_of(self.engine, self.tx, self.actor, subject) or ""
        stories = (self._shared(progress, person) for progress in self._storylines.values())
        return [line for story in stories if story.earlier for line in story.fragments(self.tx, _FOR_TALK)]

    def _before(self, event: Event) -> StorySoFar:
        current = Scene(event.key, event.data, event.due_at)
        for progress in self._storylines.values():
            scenes = [scene for scene, _ in self._known(progress)]
            if event.key in (keys := [scene.key for scene in scenes]):
                return self._story(scenes[: keys.index(event.key)], current, progress)
        # The character's own stories, from its file or injected, or a beat that its storyline has lost since.
        mine = (events.c.character == event.character, events.c.type == EventType.STORY)
        past = (events.c.storyline == event.storyline, events.c.happened_at.is_not(None), events.c.id != event.id)
        found = find_events(self.tx, *mine, *past, events.c.due_at <= event.due_at, limit=_OWN_STORIES)
        found.sort(key=lambda each: (each.due_at, each.id))
        return self._story([Scene(each.key, each.data, each.due_at) for each in found], current)

    def _shared(self, progress: Progress, person: str) -> StorySoFar:
        """With a castmate, what both know, so that neither can let a secret slip. With others, what it posts about."""
        story, me = progress.storyline, self.actor.id.casefold()
        shared = [
            Scene(scene.key, scene.data, scene.at)
            for scene, timed in self._known(progress)
            if (person in story.knowers(timed.beat) if person in story.cast else me in story.tellers(timed.beat))
        ]
        return StorySoFar(self.actor, self.engine.cast, self.engine.clock.now(), shared, premise=story.premise)

    def _known(self, progress: Progress) -> Iterator[tuple[Scene, TimedBeat]]:
        story = progress.storyline
        names = {each.id.casefold(): each.character.name for each in self.engine.cast.values()}
        for timed in self._timetable(progress):
            if timed.key and self.actor.id.casefold() in (knowers := story.knowers(timed.beat)):
                hidden_from = tuple(names.get(name, name) for name in story.cast if name not in knowers)
                readers = () if story.tellers(timed.beat) else (exports_beside(__file__, "wording").readers,)
                yield Scene(timed.key, timed.beat, timed.at, (*hidden_from, *readers)), timed

    def _story(self, earlier: Sequence[Scene], current: Scene, progress: Progress | None = None) -> StorySoFar:
        story, me = progress and progress.storyline, self.actor.id.casefold()
        unknown = [beat for beat in story.beats if me not in story.knowers(beat)] if story else []
        premise = story.premise if story else ""
        return StorySoFar(self.actor, self.engine.cast, self.engine.clock.now(), earlier, current, premise, unknown)
