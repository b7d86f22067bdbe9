"""Carries a predecessor's history into a database: on `import`, and before a run in the predecessor's own folder."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import Any

from greenroom.character.actor import Actor
from greenroom.character.environment import Environment
from greenroom.compat.folders import HISTORY, Predecessor, Program, predecessor_of
from greenroom.compat.history.account_past import AccountPast, adopt, expected_account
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
    """By character. A program that runs one agent gives its history to the first id."""
    if predecessor.program is Program.PUPPET:
        return read_puppet_engine(predecessor.folder, ids, inventory)
    read = read_moltergo if predecessor.program is Program.MOLTERGO else read_local_agent
    return {next(iter(ids)): read(predecessor.folder, inventory)}


def store_history(tx: Tx, character_id: str, history: History, now: float, clean: Callable[[Any], Any]) -> Counter[str]:
    """Returns how much was new."""
    save_value(tx, character_id, _CHECKED, True)
    account = expected_account(tx, history.service, character_id)
    learned = CharacterPast(tx, character_id, history, now, clean).store()
    return learned + AccountPast(tx, character_id, account, history, now, clean).store()


def _stamps(predecessor: Predecessor) -> list[str]:
    found = filter(None, map(predecessor.folder.find, HISTORY[predecessor.program]))
    files = (file for path in found for file in (sorted(path.glob("*.json")) if path.is_dir() else with_sidecars(path)))
    return [f"{file.name} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in files if file.is_file()]


def _heirs(predecessor: Predecessor, cast: Mapping[str, Actor]) -> list[str]:
    """If the persona has been rewritten under `characters/`, whoever runs in its place has its account."""
    if predecessor.program is Program.PUPPET:
        return [*cast]
    on_moltbook = [name for name, actor in cast.items() if "moltbook" in actor.channels]
    return [predecessor.character_id] if predecessor.character_id in cast else on_moltbook[:1]


def catch_up(runtime: Runtime, predecessor: Predecessor | None) -> None:
    """Reads the files again only when they have changed, as they do if the old program was run in between."""
    cast, journal, histories = runtime.cast, runtime.journal, dict[str, History]()
    inventory = Inventory()
    stamps, heirs = (_stamps(predecessor), _heirs(predecessor, cast)) if predecessor else ([], [])
    with runtime.database.reading() as tx:
        is_behind = stamps and any(load_value(tx, name, _READ) != stamps for name in heirs)
    if predecessor and is_behind:
        try:
            histories |= read_histories(predecessor, heirs, inventory)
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
            journal.tell(tx, heirs[0], f"passed over {what}")


def _hold_notes(tx: Tx, runtime: Runtime, actor: Actor) -> None:
    """An earlier import's source is out of reach. A mailbox here, or a note that is held, tells that it had one."""
    if not load_value(tx, actor.id, _CHECKED) and ("email_list" in actor.tools or held_notes(tx, actor.id, limit=1)):
        hold_agent_notes(tx, actor.id)
    save_value(tx, actor.id, _CHECKED, True)
    if held := held_notes(tx, actor.id):
        runtime.journal.tell(tx, actor.id, how_to_release(actor.id, len(held)))


def summary(added: Mapping[str, int]) -> str:
    return ", ".join(f"{what} {number:,}" for what, number in added.items())


def before_run(runtime: Runtime, environment: Environment) -> None:
    catch_up(runtime, predecessor_of(environment))
