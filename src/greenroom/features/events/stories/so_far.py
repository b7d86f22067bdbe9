"""What a character knows of its story, as lines for a prompt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from greenroom.character.actor import Actor
from greenroom.core.action import Action, State
from greenroom.core.clock import MINUTE, span
from greenroom.core.labels import FROM_OWNER, PUBLIC, Fragment, Trust
from greenroom.core.text import estimate_tokens, one_line
from greenroom.features.events.posts import find_posts
from greenroom.features.events.records import events
from greenroom.features.events.settings import Happening
from greenroom.gate.repair import own_content
from greenroom.loop.erasure.eraser import Echo
from greenroom.loop.sources import written_in
from greenroom.loop.templates import exports_beside
from greenroom.store.database import Tx

ORIGIN = "story"
_LAST = -1.0
"""As a priority, it puts the story next to the subject."""
_BEAT_CHARACTERS, _POST_CHARACTERS = 600, 400
_WITH_POSTS = 8


@dataclass(frozen=True)
class Scene:
    """A beat that has happened."""

    key: str
    data: Happening
    at: float
    hidden_from: tuple[str, ...] = ()
    """Who does not know of it: castmates by name, and the readers."""

    @property
    def text(self) -> str:
        return one_line(f"{self.data.text} {self.data.description}", _BEAT_CHARACTERS)


@dataclass(frozen=True)
class StorySoFar:
    actor: Actor
    cast: Mapping[str, Actor]
    now: float
    earlier: Sequence[Scene]
    current: Scene | None = None
    """The one to post about. Without it the character is only talking, and is shown no posts."""
    premise: str = ""
    unknown: Sequence[Happening] = ()
    """The beats that the character does not know of."""

    def fragments(self, tx: Tx, tokens: int) -> list[Fragment]:
        """When room is short, beats come before posts, and the first and the latest before those between."""
        wording, scenes = exports_beside(__file__, "wording"), self.earlier
        posts = self._posts(tx, [*scenes[-_WITH_POSTS:], self.current]) if self.current else {}
        # By place: the scene, then the line within it.
        wanted = [((len(scenes), 1 + n), line) for n, line in enumerate(self._of_current(posts))]
        for place in dict.fromkeys([*range(len(scenes))[:1], *reversed(range(len(scenes)))]):
            wanted.append(((place, 0), self._beat(scenes[place])))
        for place in reversed(range(len(scenes))):
            lines = [self._post(action) for action in posts.get(scenes[place].key, ())]
            wanted += [((place, 1 + n), line) for n, line in enumerate(lines)]
        kept: dict[tuple[int, int], Fragment] = {}
        for (place, within), line in wanted:
            tokens -= estimate_tokens(line.text)
            if tokens >= 0 or not kept:
                kept[place, within] = line
        if missing := [place for place in range(len(scenes)) if (place, 0) not in kept]:
            kept[missing[0], 0] = _owners(wording.left_out(len(missing)))
        if scenes or self.premise:
            kept[-1, 0] = _owners(wording.story(self.premise, bool(scenes)))
        return [replace(kept[place], priority=_LAST, has_own_room=True) for place in sorted(kept)]

    def _beat(self, scene: Scene) -> Fragment:
        ago = "Just now" if self.now - scene.at < 2 * MINUTE else f"{span(self.now - scene.at)} ago"
        secret = f" {exports_beside(__file__, 'wording').secret(scene.hidden_from)}" if scene.hidden_from else ""
        return _owners(f"- {ago}: {scene.text}{secret}")

    def _of_current(self, posts: Mapping[str, Sequence[Action]]) -> Iterator[Fragment]:
        wording = exports_beside(__file__, "wording")
        of_it = posts.get(self.current.key, ()) if self.current else ()
        if theirs := [self._post(action) for action in of_it if action.character != self.actor.id]:
            yield from (_owners(wording.posted_already), *theirs)
        if self.current and any(scene.hidden_from for scene in self.earlier):
            yield _owners(wording.keep_secrets)
        if not self.current:
            yield _owners(wording.only_if_it_fits)

    def _post(self, action: Action) -> Fragment:
        author = self.cast.get(action.character)
        name = "You" if author is self.actor else author.character.name if author else action.character
        text = one_line(": ".join(filter(None, (action.title, own_content(action)))), _POST_CHARACTERS)
        # A model wrote it, so it is quoted whatever it drew on.
        return Fragment.led(f"{name} posted:", text, replace(written_in(action), trust=Trust.STRANGER), ORIGIN, _LAST)

    def _posts(self, tx: Tx, scenes: Sequence[Scene]) -> dict[str, list[Action]]:
        """One by each character on each scene. A post that quotes a beat unknown to this character is left out."""
        known = Echo.of([self.premise, *(scene.text for scene in (*self.earlier, *scenes))])
        secret = Echo.of([f"{each.text} {each.description}" for each in self.unknown])
        secret = replace(secret, runs=secret.runs - known.runs)
        found: dict[str, list[Action]] = {}
        for scene in scenes:
            out = (post.action for post in find_posts(tx, events.c.key == scene.key))
            published = (
                each for each in out if each and each.state is State.PUBLISHED and each.label.audience == PUBLIC
            )
            safe = [each for each in published if not secret.is_quoted_in(f"{each.title} {each.content}")]
            found[scene.key] = sorted({each.character: each for each in safe}.values(), key=lambda each: each.id)
        return found


def _owners(text: str) -> Fragment:
    return Fragment(str(text), FROM_OWNER, ORIGIN)
