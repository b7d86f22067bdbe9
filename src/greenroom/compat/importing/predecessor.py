"""The folder of moltbook-local-agent, Moltergo or Puppet Engine."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from greenroom.app.keys import advice, base_key, character_keys, known_keys
from greenroom.character.environment import suffix
from greenroom.compat.folders import CONTEXT, FOLDER_KEYS, HISTORY, Predecessor, Program
from greenroom.compat.history.records import History, Inventory
from greenroom.compat.history.transfer import read_histories
from greenroom.compat.importing.contents import ImportedCharacter, SourceContents
from greenroom.compat.importing.files import read_fields, read_persona
from greenroom.compat.keys import ALIASES, reports_are_an_example
from greenroom.compat.paths import is_within
from greenroom.compat.puppet.importing import read_puppet_persona
from greenroom.compat.puppet.translation import overlaid
from greenroom.core.errors import GreenroomError
from greenroom.core.text_files import read_text
from greenroom.features.notes.files import MAX_NOTES_BYTES
from greenroom.loop.catalogue import Catalogue

_HOME_ONLY = "a home keeps its own database"
_IDENTITY = {name: ALIASES[name] for name in ("name", "description")}
_KEY_FATES = dict.fromkeys(FOLDER_KEYS, "it named a part of the source")
_KEY_FATES |= {key: "the character file" for keys in _IDENTITY.values() for key in keys}


def _only_agent(predecessor: Predecessor, contents: SourceContents) -> ImportedCharacter:
    folder, character_id = predecessor.folder, predecessor.character_id
    identity = {name: folder.environment.get(*keys, character_id=character_id) for name, keys in _IDENTITY.items()}
    if predecessor.persona:
        character = read_persona(predecessor.persona, contents)
    else:
        introduction = f"You are {identity['name'] or character_id}. {identity['description'] or ''}"
        character = ImportedCharacter(character_id, introduction.strip(), {})
        contents.notices.append(
            "No persona was found within the folder, so the character has only a name. Write the rest."
        )
    defaults = {
        name: value for name, value in {**identity, **predecessor.defaults}.items() if value and name != "notes"
    }
    notes = ""
    if predecessor.program is Program.MOLTERGO and (context := folder.find(CONTEXT)):
        notes, contents.mapped[context.name] = read_text(context, MAX_NOTES_BYTES), "context notes"
    return replace(character, id=character_id, settings=overlaid(defaults, character.settings), notes=notes)


def _sort_keys(predecessor: Predecessor, catalogue: Catalogue, contents: SourceContents) -> None:
    """Decides each key's fate. A lone agent's accounts become its own, so no other character acts on them."""
    environment, known, of_characters = predecessor.folder.environment, known_keys(catalogue), character_keys(catalogue)
    credentials = [key for each in catalogue.integrations for key in each.credentials]
    accounts = () if predecessor.program is Program.PUPPET else credentials
    objections = {each.key: each.message for each in advice(environment, known)}
    objections |= {key: _HOME_ONLY for key in environment.values if "DATABASE_" in key}
    if reports_are_an_example(environment) and environment.get("ENABLE_EMAIL_REPORTS"):
        objections["ENABLE_EMAIL_REPORTS"] = "EMAIL_TO holds an example's address"
    contents.dropped |= {f".env: {key}": why for key, why in objections.items()}
    values = {key: value for key, value in environment.values.items() if key not in objections}
    for key in values:
        contents.mapped[f".env: {key}"] = _KEY_FATES.get(base_key(key, known) or "", ".env")
    contents.keys = {key: value for key, value in values.items() if contents.mapped[f".env: {key}"] == ".env"}
    for number, character in enumerate(contents.characters):
        own = {key: contents.keys.pop(key) for key in accounts if key in contents.keys}
        ending = suffix(character.id)
        own |= {key: value for key in sorted(of_characters) if (value := contents.keys.pop(f"{key}_{ending}", ""))}
        contents.characters[number] = replace(character, keys=own | dict(character.keys))


def _with_learned_figures(character: ImportedCharacter) -> ImportedCharacter:
    """Puts a relationship's learned figures in the file, whose own would undo them at the first start."""
    initial = character.settings.get("relationships", {}).get("initial", {})
    bonds = {bond.person: bond for bond in character.history.relationships} if character.history else {}
    learned = {
        person: {"sentiment": bond.sentiment, "familiarity": bond.familiarity, "trust": bond.trust}
        for person in initial
        if (bond := bonds.get(person.casefold()))
    }
    changes = {"relationships": {"initial": learned}} if learned else {}
    return replace(character, settings=overlaid(character.settings, changes))


def _misplaced(predecessor: Predecessor) -> Collection[str]:
    folder = predecessor.folder
    anywhere = replace(folder, confined=False)
    return [folder.written(p) for p in HISTORY[predecessor.program] if anywhere.find(p) and not folder.find(p)]


def _read_cast(predecessor: Predecessor, contents: SourceContents) -> None:
    for path in predecessor.personas:
        if not is_within(predecessor.folder.path, path):
            contents.dropped[path.name] = "it leads outside the source"
            continue
        try:
            contents.characters.append(read_puppet_persona(read_fields(path, contents), path, contents))
        except GreenroomError as error:
            contents.pass_over(path, error)


def _histories(predecessor: Predecessor, contents: SourceContents) -> Mapping[str, History]:
    """One of a cast whose own history cannot be read stays behind, since it might repeat itself."""
    try:
        return read_histories(predecessor, [each.id for each in contents.characters], contents)
    except GreenroomError:
        for character in [*contents.characters]:
            try:
                read_histories(predecessor, [character.id], Inventory())
            except GreenroomError as error:
                contents.characters.remove(character)
                contents.failures[character.file] = str(error)
        if not contents.characters:
            raise
    return read_histories(predecessor, [each.id for each in contents.characters], contents)


def read_predecessor(predecessor: Predecessor, catalogue: Catalogue, contents: SourceContents) -> None:
    folder, contents.kind = predecessor.folder, predecessor.program
    for outside in _misplaced(predecessor):
        raise GreenroomError(
            f"{outside} leads outside {folder.path}, so it is not read, and without it things could be repeated. "
            "Copy it into the folder, and correct its key in that folder's .env."
        )
    contents.secrets |= folder.environment.values
    contents.notices += predecessor.notices
    if predecessor.program is not Program.PUPPET:
        contents.characters.append(_only_agent(predecessor, contents))
    else:
        _read_cast(predecessor, contents)
    histories = _histories(predecessor, contents)
    _sort_keys(predecessor, catalogue, contents)
    contents.characters = [
        _with_learned_figures(replace(each, history=histories[each.id])) for each in contents.characters
    ]
    if any(history.votes_unrecorded_until for history in histories.values()):
        contents.notices.append(
            "The files do not list every vote, and a second vote takes the first back. "
            "So nothing older than these files is voted on."
        )
    if folder.environment.get("MONGODB_URI"):
        contents.notices.append(
            "MongoDB is not read. Export each agent-memories document to data/memories/<id>.json first."
        )
