"""The folder of moltbook-local-agent, Moltergo or Puppet Engine."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from greenroom.app.key_advice import advice, base_key
from greenroom.app.keys import character_keys, known_keys
from greenroom.character.environment import is_placeholder, suffix
from greenroom.character.markdown import read_markdown
from greenroom.character.unvalidated import RawCharacter
from greenroom.compat.folders import CONTEXT, FOLDER_KEYS, HISTORY, Predecessor, Program, as_id
from greenroom.compat.history.reading import read_json
from greenroom.compat.history.transfer import read_histories
from greenroom.compat.importing.haul import Haul, Newcomer
from greenroom.compat.keys import reports_are_an_example
from greenroom.compat.paths import is_within
from greenroom.compat.puppet.translation import overlaid, read_puppet, translated
from greenroom.core.errors import GreenroomError
from greenroom.core.text_files import read_text
from greenroom.features.notes.feature import MAX_NOTES_BYTES
from greenroom.loop.catalogue import Catalogue

# A file from elsewhere may set the voice. It may not grant approval, or name a host that would be sent a key.
VOICE = ("name", "description", "interests", "angles", "style", "mood", "memory", "relationships", "plan", "posting")
_NOT_VOICE = "an imported file sets only the voice. Add it to the character by hand if it is wanted"
_HOME_ONLY = "a home keeps its own database"
_IDENTITY = {"name": ("AGENT_NAME", "MOLTBOOK_AGENT_NAME"), "description": ("AGENT_DESCRIPTION",)}
_SECRET_FIELDS = {"twitter_credentials": ".env", "solana_integration": "the character's settings, and .env"}


def _voice(raw: RawCharacter, path: Path, haul: Haul) -> Mapping[str, Any]:
    haul.inventory.dropped |= {f"{path.name}: {name}": _NOT_VOICE for name in raw.settings if name not in VOICE}
    return {name: value for name, value in raw.settings.items() if name in VOICE}


def read_persona(path: Path, haul: Haul) -> Newcomer:
    try:
        raw = read_markdown(path)
    except GreenroomError:
        raw = RawCharacter(path.stem, read_text(path).strip(), {})  # a rule on its first line is not front matter
    haul.inventory.mapped[path.name] = "the persona, whole"
    return Newcomer(as_id(path.stem), raw.persona, _voice(raw, path, haul))


def read_puppet_file(path: Path, haul: Haul) -> Newcomer:
    given = read_puppet(path, VOICE)
    raw = translated(given, path)
    for name in read_json(path):
        if name == "id" or (name in given.settings and name not in ("x", "events")):
            haul.inventory.mapped[f"{path.name}: {name}"] = _SECRET_FIELDS.get(name, "the character file")
        else:
            haul.inventory.dropped[f"{path.name}: {name}"] = _NOT_VOICE
    haul.notices += [f"{path.name}: {notice}" for notice in raw.notices[len(given.notices) :]]
    haul.secrets |= {f"{name}_{suffix(raw.id)}": value for name, value in raw.secrets.items()}
    keys = {name: value for name, value in raw.secrets.items() if not is_placeholder(value)}
    settings = dict(raw.settings)
    if "solana" in settings:  # a node's address often holds a key, and is among the keys already
        settings["solana"] = {name: value for name, value in settings["solana"].items() if name != "rpc_url"}
    return Newcomer(raw.id, raw.persona, settings, keys=keys)


def _only_agent(predecessor: Predecessor, haul: Haul) -> Newcomer:
    folder, character_id = predecessor.folder, predecessor.character_id
    identity = {name: folder.environment.get(*keys, character_id=character_id) for name, keys in _IDENTITY.items()}
    if predecessor.persona:
        newcomer = read_persona(predecessor.persona, haul)
    else:
        introduction = f"You are {identity['name'] or character_id}. {identity['description'] or ''}"
        newcomer = Newcomer(character_id, introduction.strip(), {})
        haul.notices.append("No persona was found within the folder, so the character has only a name. Write the rest.")
    defaults = {
        name: value for name, value in {**identity, **predecessor.defaults}.items() if value and name != "notes"
    }
    notes = ""
    if predecessor.program is Program.MOLTERGO and (context := folder.find(CONTEXT)):
        notes, haul.inventory.mapped[context.name] = read_text(context, MAX_NOTES_BYTES), "context notes"
    return replace(newcomer, id=character_id, settings=overlaid(defaults, newcomer.settings), notes=notes)


def _sort_keys(predecessor: Predecessor, catalogue: Catalogue, haul: Haul) -> None:
    """A single agent's accounts become its own, so that no other character in the home acts on them."""
    environment, known, of_characters = predecessor.folder.environment, known_keys(catalogue), character_keys(catalogue)
    credentials = [key for each in catalogue.integrations for key in each.credentials]
    accounts = () if predecessor.program is Program.PUPPET else (*credentials, "BLOG_API_KEY")
    objections = {each.key: each.message for each in advice(environment, known)}
    objections |= {key: _HOME_ONLY for key in environment.values if "DATABASE_" in key}
    if reports_are_an_example(environment) and environment.get("ENABLE_EMAIL_REPORTS"):
        objections["ENABLE_EMAIL_REPORTS"] = "EMAIL_TO holds an example's address"
    haul.inventory.dropped |= {f".env: {key}": why for key, why in objections.items()}
    values = {key: value for key, value in environment.values.items() if key not in objections}
    for key in values:
        base = base_key(key, known)
        is_written = any(base in keys for keys in _IDENTITY.values())
        fate = (
            "it named a part of the source" if base in FOLDER_KEYS else "the character file" if is_written else ".env"
        )
        haul.inventory.mapped[f".env: {key}"] = fate
    haul.keys = {key: value for key, value in values.items() if haul.inventory.mapped[f".env: {key}"] == ".env"}
    for number, newcomer in enumerate(haul.newcomers):
        own = {key: haul.keys.pop(key) for key in accounts if key in haul.keys}
        ending = suffix(newcomer.id)
        own |= {
            key: haul.keys.pop(f"{key}_{ending}") for key in sorted(of_characters) if f"{key}_{ending}" in haul.keys
        }
        haul.newcomers[number] = replace(newcomer, keys=own | dict(newcomer.keys))


def _with_learned_figures(newcomer: Newcomer) -> Newcomer:
    """The file's figures are applied at the first start, and would undo what experience has made of them."""
    initial = newcomer.settings.get("relationships", {}).get("initial", {})
    bonds = {bond.person: bond for bond in newcomer.history.relationships} if newcomer.history else {}
    learned = {
        person: {"sentiment": bond.sentiment, "familiarity": bond.familiarity, "trust": bond.trust}
        for person in initial
        if (bond := bonds.get(person.casefold()))
    }
    changes = {"relationships": {"initial": learned}} if learned else {}
    return replace(newcomer, settings=overlaid(newcomer.settings, changes))


def _misplaced(predecessor: Predecessor) -> Collection[str]:
    folder = predecessor.folder
    anywhere = replace(folder, confined=False)
    return [folder.written(p) for p in HISTORY[predecessor.program] if anywhere.find(p) and not folder.find(p)]


def read_predecessor(predecessor: Predecessor, catalogue: Catalogue, haul: Haul) -> None:
    folder, haul.kind = predecessor.folder, predecessor.program
    for outside in _misplaced(predecessor):
        raise GreenroomError(
            f"{outside} leads outside {folder.path}, so it is not read, and without it things could be repeated. "
            "Copy it into the folder, and correct its key in that folder's .env."
        )
    haul.secrets |= folder.environment.values
    haul.notices += predecessor.notices
    if predecessor.program is not Program.PUPPET:
        haul.newcomers.append(_only_agent(predecessor, haul))
    else:
        for path in predecessor.personas:
            if is_within(folder.path, path):
                haul.newcomers.append(read_puppet_file(path, haul))
            else:
                haul.inventory.dropped[path.name] = "it leads outside the source"
    _sort_keys(predecessor, catalogue, haul)
    histories = read_histories(predecessor, [each.id for each in haul.newcomers], haul.inventory)
    haul.newcomers = [_with_learned_figures(replace(each, history=histories[each.id])) for each in haul.newcomers]
    if any(history.votes_unrecorded_until for history in histories.values()):
        haul.notices.append(
            "The files do not list every vote, and a second vote takes the first back. "
            "So nothing older than these files is voted on."
        )
    if folder.environment.get("MONGODB_URI"):
        haul.notices.append(
            "MongoDB is not read. Export each agent-memories document to data/memories/<id>.json first."
        )
