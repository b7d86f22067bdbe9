"""Carries a predecessor's history into a database: on `import`, and before a run in the predecessor's own folder."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import Any

from greenroom.character.actor import Actor
from greenroom.character.environment import Environment
from greenroom.compat.folders import HISTORY, Predecessor, Program, predecessor_of
from greenroom.compat.history.account_past import AccountPast, adopt
from greenroom.compat.history.character_past import CharacterPast
from greenroom.compat.history.held_notes import held_notes, hold_agent_notes, how_to_release
from greenroom.compat.history.reading import FAULTY, with_sidecars
from greenroom.compat.history.records import History, Inventory
from greenroom.compat.local_agent.history import read_local_agent
from greenroom.compat.moltergo.history import read_moltergo
from greenroom.compat.puppet.history import read_puppet_engine
from greenroom.core.errors import GreenroomError
from greenroom.loop.runtime import Runtime
from greenroom.store.database import Tx
from greenroom.store.values import load_value, save_value

_READ = "history files and mailbox read"
_CHECKED = "imported notes checked for mail"


def read_histories(predecessor: Predecessor, ids: Collection[str], inventory: Inventory) -> Mapping[str, History]:
    """Reads each character's history. A program that runs one agent gives its history to the first id."""
    if predecessor.program is Program.PUPPET:
        return read_puppet_engine(predecessor.folder, ids, inventory)
    read = read_moltergo if predecessor.program is Program.MOLTERGO else read_local_agent
    return {next(iter(ids)): read(predecessor.folder, inventory)}


def store_history(tx: Tx, character_id: str, history: History, now: float, clean: Callable[[Any], Any]) -> Counter[str]:
    """Stores what is new in a history, and returns how much that was."""
    save_value(tx, character_id, _CHECKED, True)
    learned, done = (part(tx, character_id, history, now, clean) for part in (CharacterPast, AccountPast))
    return learned.store() + done.store()


def _stamps(predecessor: Predecessor) -> list[str]:
    found = filter(None, map(predecessor.folder.find, HISTORY[predecessor.program]))
    files = (file for path in found for file in (sorted(path.glob("*.json")) if path.is_dir() else with_sidecars(path)))
    return [f"{file.name} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in files if file.is_file()]


def _successors(predecessor: Predecessor, cast: Mapping[str, Actor]) -> list[str]:
    """Who inherits the history: if the persona was rewritten under `characters/`, whoever runs in its place."""
    if predecessor.program is Program.PUPPET:
        return [*cast]
    on_moltbook = [name for name, actor in cast.items() if "moltbook" in actor.channels]
    return [predecessor.character_id] if predecessor.character_id in cast else on_moltbook[:1]


def catch_up(runtime: Runtime, environment: Environment) -> None:
    """Imports the home's own predecessor's history if its files have changed, as when that program ran again."""
    cast, journal, histories = runtime.cast, runtime.journal, dict[str, History]()
    predecessor, inventory = predecessor_of(environment), Inventory()
    stamps, successors = (_stamps(predecessor), _successors(predecessor, cast)) if predecessor else ([], [])
    with runtime.database.reading() as tx:
        is_behind = stamps and any(load_value(tx, name, _READ) != stamps for name in successors)
    if predecessor and is_behind:
        try:
            histories |= read_histories(predecessor, successors, inventory)
        except GreenroomError as error:
            why = f"Nothing runs until {predecessor.program}'s history can be read, since it might be repeated."
            raise GreenroomError(f"{error}\n{why} Mend the file, or move it away to start without it.") from error
    with runtime.database.writing() as tx:
        for actor in cast.values():
            adopt(tx, actor)
        for name, history in histories.items():
            added = store_history(tx, name, history, runtime.clock.now(), journal.clean)
            save_value(tx, name, _READ, stamps)
            if added:
                journal.tell(tx, name, f"took over from {history.origin}: {summary(added)}")
        for actor in cast.values():
            if actor.id in histories or not load_value(tx, actor.id, _CHECKED):
                _hold_notes(tx, runtime, actor)
        for what in (what for what, why in inventory.dropped.items() if why == FAULTY):
            journal.tell(tx, successors[0], f"passed over {what}")


def _hold_notes(tx: Tx, runtime: Runtime, actor: Actor) -> None:
    """Holds an earlier import's notes if a mailbox here, or a held note, tells that its source had mail."""
    if not load_value(tx, actor.id, _CHECKED) and ("email_list" in actor.tools or held_notes(tx, actor.id, limit=1)):
        hold_agent_notes(tx, actor.id)
    save_value(tx, actor.id, _CHECKED, True)
    if held := held_notes(tx, actor.id):
        runtime.journal.tell(tx, actor.id, how_to_release(actor.id, len(held)))


def summary(added: Mapping[str, int]) -> str:
    return ", ".join(f"{what} ({number:,})" for what, number in added.items())
