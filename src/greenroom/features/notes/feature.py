"""Context notes: what the owner wants the character to know. A step sees the passages that bear on it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import Field

from greenroom.character.actor import Actor
from greenroom.character.files import BUNDLED
from greenroom.character.model import Character
from greenroom.core.errors import GreenroomError
from greenroom.core.integration import Connection
from greenroom.core.labels import FROM_OWNER, Fragment
from greenroom.core.observation import Observation
from greenroom.core.saved import PostRefs
from greenroom.core.settings import Section, Words
from greenroom.core.text_files import read_text
from greenroom.features.notes.passages import Library
from greenroom.loop.feature import Engine, Feature
from greenroom.models.likeness import Likeness
from greenroom.store.database import Tx

MAX_NOTES_BYTES = 20_000_000
_SUFFIXES = (".md", ".markdown", ".txt")
_PRIORITY = 0.9


class NotesSettings(Section):
    files: Words = ()
    """Markdown or text files, sought beside the character and then in the home. The character may quote them."""
    passages: int = Field(default=2, ge=1, le=20)
    """The most passages in one prompt, where `sessions.background_tokens` has room."""


class NotesFeature(Feature):
    name = "notes"
    section = NotesSettings

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._likeness = Likeness(engine.embedder)
        self._libraries: dict[str, Library] = {}

    def _locate(self, character: Character, name: str) -> Path:
        home = self.engine.home
        places = [(folder / name.replace("\\", "/")).resolve() for folder in (character.path.parent, home)]
        inside = [path for path in places if any(path.is_relative_to(root.resolve()) for root in (home, BUNDLED))]
        if not inside:
            raise GreenroomError(f"{name} is outside the home. Move it into {home}.")
        if not (path := next((path for path in inside if path.is_file()), None)):
            raise GreenroomError(f"{name} is neither beside the character nor in {home}.")
        if path.suffix.lower() not in _SUFFIXES:
            raise GreenroomError(f"{name} is not a .md or .txt file.")
        return path

    def connect(self, character: Character) -> Connection | None:
        try:
            paths = [self._locate(character, name) for name in character.section(NotesSettings).files]
            self._libraries[character.id] = Library([read_text(path, MAX_NOTES_BYTES) for path in paths])
        except GreenroomError as error:
            if self.name in character.named:
                raise GreenroomError(f"notes.files: {error}") from error
            # A predecessor's `.env` names a file of its own repository, and that should not stop the character.
            self._libraries[character.id], warning = Library([]), Connection()
            warning.notices = [f"the notes file that `.env` names is not used: {error}"]
            return warning
        return None

    async def search(self, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        library = self._libraries[actor.id]
        if not library.texts or not any(name in actor.tools and actor.tools[name].text for name in subject.tools[:1]):
            return ()
        query = PostRefs.of(subject).topic or f"{subject.title} {subject.text[:2000]}".strip() or subject.request
        found = await library.search(query, self._likeness, actor.character.section(NotesSettings).passages)
        scrub = self.engine.journal.redactor.scrub
        return [
            Fragment(f"Your notes: {scrub(passage.text)}", FROM_OWNER, self.name, _PRIORITY / rank)
            for rank, passage in enumerate(found, 1)
        ]

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        texts = self._libraries[actor.id].texts
        return {"notes": f"{sum(map(len, texts)):,} characters"} if texts else {}
