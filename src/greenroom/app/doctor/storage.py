"""The disk, the files' modes and the database."""

import os
import shlex
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import inspect, select
from sqlalchemy.exc import DBAPIError

from greenroom.app.doctor.findings import Finding, explained, fail, note, ok
from greenroom.app.installed import all_tables
from greenroom.app.opening import departures_in
from greenroom.app.storage.backup import backups_folder, backups_in
from greenroom.app.storage.database_files import check_integrity, read_only
from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError
from greenroom.outbox.identities import ANOTHER_ACCOUNT, Identity, bindings
from greenroom.store.choosing import MOVED_FILE_NAME, refuse_if_lost, server_of
from greenroom.store.database import FILE_NAME, StorageError, Tx
from greenroom.store.migrate import revisions, stored_revision
from greenroom.store.postgres import Postgres
from greenroom.store.tables.loop import characters
from greenroom.store.tables.outbox import accounts
from greenroom.store.tally import Tally
from greenroom.store.values import load_value

LEAST_FREE_BYTES = 50_000_000
Named = Mapping[tuple[str, str], Identity]
"""Whom each character's key names now, by character and service."""
_DATABASE = "database"


def check_disk(home: Home) -> Iterator[Finding]:
    if not (folder := home.data if home.data.exists() else home.path).is_dir():
        yield fail("files", f"{folder} is not a folder.", "Name the home with --home, or run `greenroom init`.")
        return
    if unwritable := [path for path in (folder, *home.data.glob("greenroom.*")) if not os.access(path, os.W_OK)]:
        yield fail("files", f"{unwritable[0]} cannot be written.", "Run Greenroom as its owner, or change the owner.")
    free = shutil.disk_usage(folder).free
    message = f"{free / 1e6:,.0f} MB are free for {home.data}."
    yield ok("disk", message) if free >= LEAST_FREE_BYTES else fail("disk", f"only {message}", "Free some space.")


def check_modes(private: Iterable[Path]) -> Iterator[Finding]:
    if sys.platform == "win32":  # its access lists come from the folder, and are not modes
        return
    existing = [path for path in private if path.exists()]
    exposed = [path for path in existing if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)]
    for path in exposed:
        fix = f"chmod {700 if path.is_dir() else 600} {shlex.quote(str(path))}"
        yield note("files", f"{path} is open to other users of this machine.", fix)
    if existing and not exposed:
        yield ok("files", f"only you can read {' and '.join(path.name for path in existing)}.")


def _continuity(tx: Tx, home: Home) -> Iterator[Finding]:
    """Whether the database is that of these files, and of all that was sent."""
    if load_value(tx, "home", "name") and (missed := Tally.of(tx, home.data).missed(tx)):
        problem = f"it is a copy, or has lost its latest changes: writes were made that it knows nothing of ({missed})."
        yield fail(_DATABASE, problem, "Make sure that no other copy runs, then `greenroom restore --in-place`.")
    departures = departures_in(tx, home)
    yield from (explained(name, problem, "") for name, problem in departures.suspects().items())
    for name, count in departures.with_drafts().items():
        fix = f"Put its file back, carry them over with `greenroom rename {name} NEW`, or `greenroom retire {name}`."
        yield fail(name, f"it has no file, so nobody can send its queued drafts ({count}).", fix)


def _swapped_keys(tx: Tx, named: Named) -> Iterator[Finding]:
    approved = {service: bindings(tx, service) for _, service in named}
    for (name, service), identity in named.items():
        binding = approved[service].get(name)
        if binding and binding.approved and not binding.claimant and not binding.approved.is_same(identity):
            problem = f"{ANOTHER_ACCOUNT}: it was approved for {binding.approved} on {service}, not {identity}."
            yield fail(name, problem, "Put the old key back. Or run it, and `greenroom unfreeze` accepts the new one.")


def _contents(tx: Tx, place: object, home: Home, named: Named) -> Iterator[Finding]:
    stored, known, tables = stored_revision(tx), revisions(), set(inspect(tx).get_table_names())
    if not tables:
        yield ok(_DATABASE, f"{place} is empty. The first run fills it.")
    elif not stored or characters.name not in tables:
        yield fail(_DATABASE, f"{place} holds another program's tables.", "Give Greenroom a database of its own.")
    elif stored not in known:
        yield fail(_DATABASE, f"{place} has format {stored}, from a newer Greenroom.", "Upgrade Greenroom.")
    elif stored != known[-1]:
        yield note(_DATABASE, f"{place} has format {stored}, and the next command upgrades it.", "Back it up first.")
    elif missing := sorted(all_tables().tables.keys() - tables):
        raise StorageError(f"the database {place} has lost its table {missing[0]}")
    else:
        found = list(_continuity(tx, home))
        if all(each.about != _DATABASE for each in found):
            yield ok(_DATABASE, f"{place} is sound, in format {stored}.")
        yield from found
        yield from _swapped_keys(tx, named)
        for account in tx.execute(select(accounts).where(accounts.c.frozen.is_not(None))):
            yield fail(account.id, f"frozen: {account.frozen}", "When that is settled, run `greenroom unfreeze`.")
        for character_id in tx.scalars(select(characters.c.id).where(characters.c.paused)):
            yield note(character_id, "paused.", f"`greenroom resume {character_id}` continues.")


@contextmanager
def _reading(server: Postgres) -> Iterator[Tx]:
    engine = server.engine()
    try:
        with engine.connect() as tx:
            server.begin_reading(tx)
            yield tx
    except DBAPIError as error:
        raise StorageError(f"the database {server} cannot be used: {str(error.orig).splitlines()[0]}") from error
    finally:
        engine.dispose()


def _check_server(home: Home, server: Postgres, file: Path, named: Named) -> Iterator[Finding]:
    try:
        with _reading(server) as tx:
            yield from _contents(tx, server, home, named)
    except StorageError as error:
        yield fail(_DATABASE, error, "Check that the server is running, and DATABASE_URL in .env.")
    if file.exists():
        yield note(_DATABASE, f"{file} is not used while DATABASE_URL is set.", "`greenroom move-database` moves it.")


def _check_file(home: Home, file: Path, named: Named) -> Iterator[Finding]:
    if (home.data / MOVED_FILE_NAME).exists():
        yield fail(_DATABASE, "this home has moved to PostgreSQL.", f"Set DATABASE_URL in {home.env_file}.")
        return
    try:
        refuse_if_lost(home)
    except StorageError as error:
        yield explained(_DATABASE, error, "Restore a backup.")
        return
    if not file.exists():
        yield ok(_DATABASE, "there is none yet. The first run makes it.")
        return
    try:
        check_integrity(file)
        with read_only(file) as tx:
            yield from _contents(tx, file, home, named)
    except StorageError as error:
        latest = [shlex.quote(str(path)) for path in backups_in(backups_folder(home))[-1:]]
        fix = f"Stop Greenroom, and go back to a backup: greenroom restore {latest[0] if latest else 'FILE'}"
        yield fail(_DATABASE, error, fix)


def check_database(home: Home, named: Named) -> Iterator[Finding]:
    file = home.data / FILE_NAME
    try:
        server = server_of(home)
        yield from _check_server(home, server, file, named) if server else _check_file(home, file, named)
    except GreenroomError as error:
        yield explained(_DATABASE, error, f"Correct DATABASE_URL in {home.env_file}.")
