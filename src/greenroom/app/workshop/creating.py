"""A new character from a bundled example, for the page. It starts with no permission that the page could not give."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import OpenHome
from greenroom.app.setup.scaffolding import NewCharacter, checked_example, checked_id
from greenroom.app.workshop.editing import files_by_id
from greenroom.app.workshop.outline import Outline
from greenroom.app.workshop.permissions import raised_permissions
from greenroom.character.environment import suffix
from greenroom.character.home import Home
from greenroom.core.whole_files import create_whole
from greenroom.features.notes.settings import NotesSettings
from greenroom.outbox.approval import NotPossibleNow

MOST_CHARACTERS = 1000


@dataclass(frozen=True)
class Created:
    id: str
    left_out: list[str]
    """What the example has that only the file's owner can give."""


def check_room_for(open_home: OpenHome, character_id: str) -> None:
    files = files_by_id(open_home)
    if any(path.parent != open_home.home.characters for path in files.values()):
        # The first file in `characters/` would take the place of them all.
        raise NotPossibleNow(
            "this home still runs a predecessor's personas. First `greenroom import` it into a new one."
        )
    if suffix(character_id) in {*map(suffix, files), *(suffix(path.stem) for path in files.values())}:
        raise NotPossibleNow(f"there is already a character with an id like {character_id}.")
    if len(files) >= MOST_CHARACTERS:
        raise NotPossibleNow(f"the home has {len(files)} characters. Add more as files.")


def _without_permissions(home: Home, path: Path, text: str, own_notes: Collection[str]) -> tuple[str, list[str]]:
    """An example's text, held to what the page could add to a bare persona, and the settings that had to go."""
    catalogue, example, bare = installed_catalogue(), Outline.of(path, text), "A bare persona."
    # It would otherwise inherit the home's mailbox, blog and wallet along with their keys.
    services = [each.name for each in catalogue.integrations if not each.network]
    for name in services:
        text, bare = (Outline.of(path, each).with_setting([name], False) for each in (text, bare))
    plain, wanted = (catalogue.try_out(path.name, each, home.environment, path.name) for each in (bare, text))
    raised = [*raised_permissions(plain, wanted, catalogue)]
    if set(wanted.section(NotesSettings).files) <= set(own_notes):
        raised = [setting for setting in raised if setting != "notes.files"]
    for setting in raised:
        text = Outline.of(path, text).with_setting(setting.split("."), None)
    if left_out := [*filter(example.line_of, services), *raised]:
        text = text.replace("---\n", f"---\n# Left out, since the page cannot permit them: {', '.join(left_out)}\n", 1)
    return text, left_out


def create_character(open_home: OpenHome, character_id: str, example: str) -> Created:
    new, home = NewCharacter(checked_id(character_id), checked_example(example)), open_home.home
    check_room_for(open_home, new.id)
    files, path = new.files, home.characters / f"{new.id}.md"
    text = files.pop(path.name)
    text, left_out = _without_permissions(home, path, text, own_notes=files)
    try:
        for name, notes in files.items():
            create_whole(home.characters / name, notes.encode())
        if not create_whole(path, text.encode()):
            raise NotPossibleNow(f"there is already a character with an id like {new.id}.")
    except OSError as error:
        raise NotPossibleNow(f"{path.name} cannot be written: {error.strerror}.") from error
    return Created(new.id, left_out)
