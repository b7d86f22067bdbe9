"""Changes a character's file for the page and the commands. No version is lost, and no permission is raised."""

import codecs
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import yaml

from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import OpenHome
from greenroom.app.workshop.outline import Outline
from greenroom.app.workshop.permissions import check_permissions, settings_of
from greenroom.app.workshop.versions import Versions
from greenroom.character.files import character_files
from greenroom.character.model import Character
from greenroom.character.validation import suggestion
from greenroom.core.errors import GreenroomError
from greenroom.core.text import printable
from greenroom.core.text_files import read_text
from greenroom.core.whole_files import replace_whole
from greenroom.loop.catalogue import Catalogue
from greenroom.outbox.approval import NotPossibleNow

_PLACE = re.compile(r"(?:, line (?P<line>\d+)(?:, column \d+)?)?: (?P<words>(?:(?P<setting>[^\s:]+): )?.*)", re.DOTALL)
_STORED = ("memory.core", "memory.events", "plan.", "relationships.initial")
"""Settings that reach a prompt by way of the database, which an unsaved text never changes."""
_saving = threading.Lock()


class NoSuchCharacter(GreenroomError):
    pass


class ChangedOnDisk(NotPossibleNow):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path.name} has changed on the disk since it was opened here, so nothing was saved.")


@dataclass(frozen=True)
class Remark:
    """Something about a file that its owner should hear, at its line where it has one."""

    message: str
    line: int | None
    is_error: bool


@dataclass(frozen=True)
class SavedText:
    text: str
    version: str
    """Names these very bytes. Saving takes it, and fails if the file has changed since."""


def version_of(content: bytes) -> str:
    return sha256(content).hexdigest()[:24]


def _with_line_feeds(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


@dataclass(frozen=True)
class CharacterFile:
    open_home: OpenHome
    path: Path

    @classmethod
    def of(cls, open_home: OpenHome, character_id: str) -> "CharacterFile":
        """The file of an id, whether or not it loads."""
        paths = files_by_id(open_home)
        if character_id not in paths:
            raise NoSuchCharacter(f"there is no character {character_id}.{suggestion(character_id, paths)}")
        return cls(open_home, paths[character_id])

    @cached_property
    def _catalogue(self) -> Catalogue:
        """Not the runtime's, which in a rehearsal knows only the services that are rehearsed."""
        return installed_catalogue()

    @property
    def versions(self) -> Versions:
        return Versions(self.open_home.home, self.path)

    def read(self) -> SavedText:
        read_text(self.path)  # for its checks. The text must be that of the bytes which the version names
        content = self.path.read_bytes()
        return SavedText(_with_line_feeds(content.decode(errors="replace")), version_of(content))

    def load(self) -> Character:
        return self._catalogue.load(self.path, self.open_home.home.environment)

    def as_character(self, text: str, file_name: str | None = None) -> Character:
        """A text, loaded as if it were this file."""
        name = file_name or self.path.name
        text = printable(_with_line_feeds(text))
        return replace(self._catalogue.try_out(name, text, self.open_home.home.environment, name), path=self.path)

    def why_not_editable(self, text: str) -> str | None:
        """Why the page cannot show a file's text as it is, and so must not save it."""
        if self.path.parent != self.open_home.home.characters:
            return f"{self.path.name} is a predecessor's file. `greenroom import` it into a new home to edit it here."
        if self.open_home.runtime.redactor.finds(text):
            return f"{self.path.name} holds a secret, which no page shows. Move it to .env to edit the file here."
        return None

    def _in_force(self) -> Character:
        try:
            return self.load()
        except GreenroomError as error:
            for running in self.open_home.cast_files.characters.values():
                if running.path == self.path:
                    return running
            cause = str(error).replace(str(self.path), self.path.name)
            raise NotPossibleNow(f"What this file permits is unknown, so mend it on the disk first. {cause}") from None

    def permitted(self, text: str) -> Character:
        """The character in an unsaved text, which may do nothing that the saved one may not."""
        if reason := self.why_not_editable(text):
            raise GreenroomError(reason)
        wanted = self.as_character(text)
        check_permissions(self._in_force(), wanted, self._catalogue)
        return wanted

    def remarks(self, text: str) -> list[Remark]:
        """What would keep a text from being saved, or else whatever in it has no effect yet."""
        try:
            wanted = self.permitted(text)
            before, after = settings_of(self._in_force()), settings_of(wanted)
        except GreenroomError as error:
            return [self._placed(problem, text, is_error=True) for problem in str(error).split("\n")]
        stored = (path for path in after if path.startswith(_STORED) and after[path] != before[path])
        later = (f"{self.path.name}: {path}: takes will draw on this once it is saved." for path in stored)
        return [self._placed(notice, text, is_error=False) for notice in (*wanted.notices, *later)]

    def _placed(self, message: str, text: str, *, is_error: bool) -> Remark:
        if not (message.startswith(self.path.name) and (place := _PLACE.fullmatch(message, len(self.path.name)))):
            return Remark(message, None, is_error)
        line = int(place["line"]) if place["line"] else None
        if place["setting"] and not line:
            with suppress(yaml.YAMLError):
                line = Outline.of(self.path, _with_line_feeds(text)).line_of(place["setting"])
        return Remark(place["words"], line, is_error)

    def save(self, text: str, version: str) -> SavedText:
        """Replaces the version that was read, and keeps a copy of it."""
        if (now := self.read()).version != version:
            raise ChangedOnDisk(self.path)
        if reason := self.why_not_editable(now.text):
            raise NotPossibleNow(reason)
        self.permitted(text)
        return self._write(printable(_with_line_feeds(text)), version)

    def _write(self, text: str, version: str) -> SavedText:
        try:
            with _saving:
                if version_of(before := self.path.read_bytes()) != version:
                    raise ChangedOnDisk(self.path)
                mark = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
                content = mark + (text.replace("\n", "\r\n") if b"\r\n" in before else text).encode()
                self.versions.keep(before)
                if not replace_whole(self.path, before, content):
                    raise ChangedOnDisk(self.path)
                self.versions.note()
        except OSError as error:
            raise NotPossibleNow(f"{self.path.name} cannot be saved: {error.strerror}.") from error
        return SavedText(text, version_of(content))

    def with_example(self, text: str, example: str) -> str:
        """A text of this file with one more of its `examples`. The same text, if it has that one."""
        example, before = printable(_with_line_feeds(example)).strip(), self.as_character(text)
        if self.open_home.runtime.redactor.finds(example):
            raise GreenroomError("the text holds a secret, so it is not kept as an example.")
        if example in (each.strip() for each in before.settings.examples):
            return text
        expected = before.settings.model_copy(update={"examples": (*before.settings.examples, example)})
        with suppress(yaml.YAMLError):
            changed = Outline.of(self.path, _with_line_feeds(text)).with_item("examples", example)
            after = self.as_character(changed)
            if (after.persona, after.settings, after.sections) == (before.persona, expected, before.sections):
                return changed
        raise NotPossibleNow(f"`examples` in {self.path.name} cannot be added to as it is written. Add this by hand.")

    def add_example(self, example: str) -> bool:
        """Adds a text to `examples` on the disk. False if it is there already."""
        if reason := self.why_not_editable(""):
            raise NotPossibleNow(reason)
        saved = self.read()
        if is_new := (text := self.with_example(saved.text, example)) != saved.text:
            self._write(text, saved.version)
        return is_new


def files_by_id(open_home: OpenHome) -> dict[str, Path]:
    """A JSON file names its own id. Any other, and one that does not load, goes by its name."""
    ids = {each.path: each.id for each in open_home.cast_files.characters.values()}
    return {ids.get(path, path.stem): path for path in character_files(open_home.home)}
