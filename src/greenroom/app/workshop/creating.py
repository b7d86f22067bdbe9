"""A new character from a bundled example, for the page. It starts with no permission that the page could not give."""

from dataclasses import dataclass

from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import OpenHome
from greenroom.app.setup.scaffolding import NewCharacter, checked_example, checked_id
from greenroom.app.workshop.editing import files_by_id
from greenroom.app.workshop.outline import Outline
from greenroom.character.environment import suffix
from greenroom.core.whole_files import create_whole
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


def create_character(open_home: OpenHome, character_id: str, example: str) -> Created:
    new, home = NewCharacter(checked_id(character_id), checked_example(example)), open_home.home
    check_room_for(open_home, new.id)
    files, path = new.files, home.characters / f"{new.id}.md"
    text = files.pop(path.name)
    # It would otherwise inherit the home's mailbox, blog and wallet along with their keys.
    withheld = {each.name: "false" for each in installed_catalogue().integrations if not each.network}
    written = Outline.of(path, text)
    left_out = [name for name in (*withheld, "links") if written.line_of(name)]
    for name, value in {**withheld, "links": None, "approval": "manual"}.items():
        text = Outline.of(path, text).with_setting(name, value)
    try:
        for name, notes in files.items():
            create_whole(home.characters / name, notes.encode())
        if not create_whole(path, text.encode()):
            raise NotPossibleNow(f"there is already a character with an id like {new.id}.")
    except OSError as error:
        raise NotPossibleNow(f"{path.name} cannot be written: {error.strerror}.") from error
    return Created(new.id, left_out)
