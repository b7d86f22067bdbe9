"""Keeps a character whose file was renamed from starting afresh, and carries its past to the new id."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Column, Text, delete, func, select, update

from greenroom.app.installed import all_tables
from greenroom.character.files import ENDINGS, character_files
from greenroom.character.home import Home
from greenroom.character.model import Character
from greenroom.core.action import IN_FLIGHT, QUEUED, State
from greenroom.core.errors import GreenroomError
from greenroom.core.observation import Record
from greenroom.core.saved import Saved
from greenroom.core.text import words
from greenroom.loop.catalogue import Catalogue
from greenroom.outbox.accounts import fingerprint_of
from greenroom.outbox.identities import bindings
from greenroom.outbox.moves import move_action
from greenroom.store import activity
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx, change_row
from greenroom.store.leases import deliver_unit, think_unit
from greenroom.store.tables.loop import characters, saved_values, sessions, units
from greenroom.store.tables.outbox import accounts, actions
from greenroom.store.tally import pool_counts
from greenroom.store.values import load, save, save_value

_ALIKE = 0.6
_NAMING = ("character", "speaker", "listener", "owner", "account")


class _File(Record):
    """What a character's file was last seen to be."""

    name: str = ""
    words: list[str] = []
    retired: bool = False


_FILE = Saved("file", _File, _File())


def _vocabulary(character: Character) -> list[str]:
    return sorted(set(words(character.persona)))


def note_files(tx: Tx, cast: Collection[Character]) -> None:
    query = select(saved_values.c.owner, saved_values.c.value).where(saved_values.c.key == _FILE.key)
    stored = dict(tx.execute(query).all())
    for character in cast:
        file = _File(name=character.path.name, words=_vocabulary(character))
        if _FILE.decode(stored.get(character.id)) != file:
            save(tx, character.id, _FILE, file)


def _queued(tx: Tx, character_id: str) -> int:
    mine = (actions.c.character == character_id, actions.c.state.in_(QUEUED))
    return tx.execute(select(func.count()).where(*mine)).scalar_one()


@dataclass(frozen=True)
class Departures:
    """The characters that the database knows, and that have no file."""

    tx: Tx
    home: Home
    catalogue: Catalogue
    loaded: Sequence[Character]

    def ids(self) -> list[str]:
        files = {path.name for path in character_files(self.home)} - {each.path.name for each in self.loaded}
        loaded, departed = {each.id for each in self.loaded}, []
        for name in sorted(set(self.tx.scalars(select(characters.c.id))) - loaded):
            file = load(self.tx, name, _FILE)
            names = [file.name, *(name + ending for ending in ENDINGS)]
            if not file.retired and files.isdisjoint(names):
                departed.append(name)
        return departed

    def with_drafts(self) -> dict[str, int]:
        return {name: count for name in self.ids() if (count := _queued(self.tx, name))}

    def suspects(self) -> dict[str, str]:
        """The newcomers that may be one of them, each with what to do about it."""
        departed, found = self.ids(), {}
        for new in (each for each in self.loaded if departed and not _has_run(self.tx, each.id, ever_loaded=True)):
            if olds := [name for name in departed if self._may_be(new, name)]:
                found[new.id] = (
                    f"{new.path.name} may be {' or '.join(olds)} renamed, so it does not start. "
                    f"`greenroom rename {olds[0]} {new.id}` carries over the pause, drafts and memory. "
                    f"If it is a new character, run `greenroom retire {' '.join(olds)}`."
                )
        return found

    def _may_be(self, new: Character, old: str) -> bool:
        """Whether it may be the other renamed: with its key and something to lose, or its persona and no key."""
        shares = has_own = False
        for integration in (each for each in self.catalogue.integrations if new.sections[each.name].enabled):
            secrets = partial(new.secret, self.home.environment)
            if identity := integration.identity(new.profile, new.sections[integration.name], secrets):
                mine = (accounts.c.service == integration.name, accounts.c.fingerprint == fingerprint_of(identity))
                account = self.tx.scalar(select(accounts.c.id).where(*mine))
                binding = bindings(self.tx, integration.name).get(old)
                shares |= account == (binding.account if binding else f"{integration.name}:{old}")
                has_own |= integration.network and not account
        theirs, mine_now = set(load(self.tx, old, _FILE).words), set(_vocabulary(new))
        is_alike = len(theirs & mine_now) >= _ALIKE * len(theirs | mine_now)
        is_held = self.tx.scalar(select(characters.c.paused).where(characters.c.id == old)) or _queued(self.tx, old)
        return bool(is_alike or is_held or not theirs) if shares else is_alike and not has_own


def _has_run(tx: Tx, character_id: str, *, ever_loaded: bool = False) -> bool:
    rows = (select(table.c.id).where(table.c.character == character_id).limit(1) for table in (sessions, actions))
    return any(tx.scalar(query) for query in rows) or (ever_loaded and load(tx, character_id, _FILE) != _File())


def _require_departed(departures: Departures, name: str, now: float) -> None:
    tx = departures.tx
    if not tx.scalar(select(characters.c.id).where(characters.c.id == name)):
        raise GreenroomError(f"this home has never had a character {name}.")
    if name not in departures.ids() and not load(tx, name, _FILE).retired:
        raise GreenroomError(f"{name} still has a file in {departures.home.characters}. Rename or remove that first.")
    thinking = select(units.c.name).where(units.c.name == think_unit(name), units.c.leased_until > now)
    if tx.scalar(thinking) or find_actions(
        tx, actions.c.character == name, actions.c.state.in_(IN_FLIGHT), actions.c.deadline > now
    ):
        raise GreenroomError(f"{name} is still at work in a running Greenroom. Try again in a minute.")


def retire(departures: Departures, name: str, now: float) -> int:
    """Rejects a character's drafts and returns how many. Its memory is kept, for the day that its file returns."""
    _require_departed(departures, name, now)
    tx, reason = departures.tx, "its character was retired"
    queued = find_actions(tx, actions.c.character == name, actions.c.state.in_(QUEUED))
    for action in queued:
        move_action(tx, action, State.REJECTED, reason, now, once_key=None)
    save(tx, name, _FILE, _File(retired=True))
    return len(queued)


def _naming_columns() -> list[Column[str]]:
    every = (column for table in all_tables().tables.values() for column in table.columns)
    named = [column for column in every if column.name in _NAMING and isinstance(column.type, Text)]
    return [*named, characters.c.id, accounts.c.id, units.c.name]


def _new_names(tx: Tx, catalogue: Catalogue, old: str, new: str) -> dict[str, str]:
    """The accounts' names under the new id. One that another character uses keeps its name."""
    names = {old: new, think_unit(old): think_unit(new)}
    for service in catalogue.sections:
        others = {
            binding.account for name, binding in bindings(tx, service).items() if name != old and binding.fingerprint
        }
        was, becomes = f"{service}:{old}", f"{service}:{new}"
        if others.isdisjoint((was, becomes)):
            names |= {was: becomes, deliver_unit(was): deliver_unit(becomes)}
    return names


def _identified_by_id(departures: Departures, character: Character, old: str) -> set[str]:
    """The services whose account is told by the character's id, as a paper wallet is."""
    secrets = partial(character.secret, departures.home.environment)
    profiles = character.profile, replace(character.profile, id=old)
    return {
        each.name
        for each in departures.catalogue.integrations
        if len({each.identity(profile, character.sections[each.name], secrets) for profile in profiles}) > 1
    }


def rename(departures: Departures, old: str, new: str, now: float) -> None:
    """Moves a character's history to a new id. Whatever was stored for that id, yet to do anything, makes way."""
    tx, catalogue = departures.tx, departures.catalogue
    _require_departed(departures, old, now)
    if not (character := next((each for each in departures.loaded if each.id == new), None)):
        raise GreenroomError(f"there is no character {new} that loads. Rename the file first.")
    if _has_run(tx, new):
        raise GreenroomError(f"{new} has a past of its own. Give the file an id that is unused, and rename to that.")
    is_paused = tx.scalar(select(characters.c.paused).where(characters.c.id == new))
    tx.execute(delete(saved_values).where(saved_values.c.owner == new))
    names = _new_names(tx, catalogue, old, new)
    pool_counts(tx)
    for column in _naming_columns():
        tx.execute(delete(column.table).where(column.in_(names.values())))
        for was in set(tx.scalars(select(column).where(column.in_(names)).distinct())):
            tx.execute(update(column.table).where(column == was).values({column: names[was]}))
    for owner, key, value in tx.execute(select(saved_values)).all():
        renamed = key.removesuffix(old) + new if key.endswith(f":{old}") else key
        changed = names.get(value, value) if isinstance(value, str) else value
        if (renamed, changed) != (key, value):
            save_value(tx, owner, key, None)
            save_value(tx, owner, renamed, changed)
    by_id = _identified_by_id(departures, character, old)
    for service in catalogue.sections:
        if binding := bindings(tx, service).get(new):
            approved = None if service in by_id else binding.approved
            binding.but(account=names.get(binding.account, binding.account), approved=approved).save(tx, new, service)
    if is_paused:
        change_row(tx, characters, {"id": new}, {"paused": True})
    note_files(tx, [character])
    activity.log(tx, now, new, activity.NOTICE, f"was {old}, and keeps its pause, drafts and memory")
