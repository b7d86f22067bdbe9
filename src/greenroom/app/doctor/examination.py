"""Runs every check, going on past a failure so that the owner hears of them all at once."""

import asyncio
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain
from pathlib import Path

from greenroom.app.directing.week import zone_of
from greenroom.app.doctor.findings import Finding, explained, fail, note, ok
from greenroom.app.doctor.models import check_models
from greenroom.app.doctor.storage import Named, check_database, check_disk, check_modes
from greenroom.app.installed import installed_catalogue
from greenroom.app.keys import HOME_WIDE, advice, known_keys
from greenroom.app.opening import CastFiles, OpenHome, home_cast_files, live_runtime
from greenroom.app.running.run_settings import RunSettings
from greenroom.character.actor import Actor, Channel
from greenroom.character.compatibility import foreign_keys
from greenroom.character.home import Home
from greenroom.character.secrets import Redactor
from greenroom.character.validation import Problems, from_environment
from greenroom.core.errors import AccountProblem, GreenroomError, RateLimited, Suspended
from greenroom.core.http import Http, host_of
from greenroom.core.integration import Connection, Standing
from greenroom.core.proxies import network_settings_problem
from greenroom.core.text import printable
from greenroom.features.events.news import read_feed
from greenroom.features.events.settings import EventSettings
from greenroom.loop.catalogue import Catalogue
from greenroom.outbox.identities import Identity
from greenroom.store.database import Database

_CORRECT = "Correct that, and run `greenroom doctor` again."


def _keys(home: Home, catalogue: Catalogue, cast_files: CastFiles) -> Iterator[Finding]:
    if (misnamed := home.path / ".env.txt").exists():  # as Notepad saves it, with the ending hidden
        yield note(".env", f"{misnamed} is not read.", "Its keys belong in a file named .env, without .txt.")
    if problem := network_settings_problem():
        yield note(".env", f"{problem}.", "Correct or unset it: only services on this machine can be reached.")
    sections = (section for character in cast_files.characters.values() for section in character.sections.values())
    known = known_keys(catalogue).union(*(section.env_keys for section in sections))
    for each in advice(home.environment, known, cast_files.ids):
        problem, stop, fix = str(each).partition(". ")
        report = fail if each.kind == "misspelt" else note
        yield report(".env", problem + stop.strip(), fix)


def _characters(open_home: OpenHome) -> Iterator[Finding]:
    yield from (explained(name, problem, _CORRECT) for name, problem in open_home.cast_files.problems.items())
    for name, actor in open_home.runtime.cast.items():
        hindrance, approval = open_home.hindrance(name), actor.character.settings.approval
        loaded = ok(name, f"{actor.character.path.name} loads, with {approval} approval.")
        yield explained(name, hindrance, _CORRECT) if hindrance else loaded
        yield from (note(name, notice) for notice in actor.notices)
        if actor.character.settings.quiet_hours and not zone_of(open_home.runtime, name):
            yield note(name, "its quiet hours are in UTC.", "Set `posting.time_zone`, such as Europe/Paris.")


def _is_checked(channel: Channel) -> bool:
    """Whether the connection has a check of its own. Otherwise nothing can be said of it."""
    return channel.external and type(channel.connection).check is not Connection.check


async def _check_account(channel: Channel, standings: dict[str, Standing]) -> list[Finding]:
    """Asks the service who the account is, and adds the answer to `standings`."""
    try:
        standing = standings[channel.account] = await channel.connection.check()
    except Suspended as error:
        return [fail(channel.account, error, "Settle it with the service, then run `greenroom unfreeze`.")]
    except RateLimited as error:
        return [note(channel.account, f"not checked: {error}", "Try again later.")]
    except AccountProblem as error:
        fix = f"Check the account at the service, and its {channel.name} keys in .env."
        return [explained(channel.account, error, fix)]
    except GreenroomError as error:
        return [fail(channel.account, error, f"Check the network and the {channel.name} address, or try again later.")]
    found = ok(channel.account, f"signed in as {standing.handle}." if standing.handle else "ready.")
    return [found, *(note(channel.account, notice) for notice in standing.notices)]


async def _check_look_ups(actor: Actor) -> list[Finding]:
    found = []
    for name, look_up in actor.look_ups.items():
        try:
            await look_up.check()
            found.append(ok(actor.id, f"the look-up {name} is ready."))
        except GreenroomError as error:
            found.append(fail(actor.id, f"the look-up {name}: {str(error).rstrip('.')}.", _CORRECT))
    return found


async def _check_announced_feed(http: Http, character_id: str, address: str) -> list[Finding]:
    """A first look announces nothing, so a run would not show that the feed works."""
    feed = f"the feed at {host_of(address)}"
    try:
        count = len(await read_feed(http, address))
    except GreenroomError as error:
        return [fail(character_id, f"{feed}: {str(error).rstrip('.')}.", "Check its address in `events.feeds`.")]
    has = f"has {count:,} item{'s' * (count != 1)}"
    return [ok(character_id, f"{feed} {has}. Those that come after a run's first look are announced.")]


def _named(cast: Iterable[Actor], standings: Mapping[str, Standing]) -> Named:
    return {
        (actor.id, channel.name): Identity.of(standing, "")
        for actor in cast
        for channel in actor.channels.values()
        if (standing := standings.get(channel.account)) and (standing.remote_id or standing.handle)
    }


async def _examine_cast(home: Home, catalogue: Catalogue, cast_files: CastFiles) -> tuple[list[Finding], Named]:
    """Checks characters, models and accounts on a throwaway database, so the home's own is never written."""
    with (
        tempfile.TemporaryDirectory(prefix="greenroom-") as name,
        closing(Database.in_folder(folder := Path(name), durable=False)) as database,
    ):
        runtime = live_runtime(home, catalogue, folder, database)
        cast_files.problems |= runtime.admit(list(cast_files.characters.values()))
        found = list(_characters(OpenHome(home, runtime, cast_files)))
        standings: dict[str, Standing] = {}
        accounts = [_check_account(channel, standings) for channel in runtime.accounts.values() if _is_checked(channel)]
        look_ups = map(_check_look_ups, runtime.cast.values())
        feeds = [
            _check_announced_feed(runtime.http, actor.id, feed.url)
            for actor in runtime.cast.values()
            for feed in actor.character.section(EventSettings).feeds
            if feed.announce and actor.character.section(EventSettings).enabled
        ]
        try:
            models, checked = await asyncio.gather(check_models(runtime), asyncio.gather(*accounts, *look_ups, *feeds))
            return [*found, *models, *chain(*checked)], _named(runtime.cast.values(), standings)
        finally:
            await runtime.surroundings.http.close()


async def examine(home: Home) -> list[Finding]:
    try:
        redactor = Redactor(home.environment.values)
    except GreenroomError as error:
        return [explained(".env", error, _CORRECT), *check_disk(home)]
    catalogue, cast_files, found = installed_catalogue(), CastFiles(), list[Finding]()
    named: Named = {}
    problems = Problems()
    try:
        cast_files = home_cast_files(home, catalogue)
        if RunSettings.read(home.environment).dry_run:
            key = home.environment.find(*foreign_keys().ALIASES["RunSettings.dry_run"])
            found.append(note(".env", "every run is a dry run.", f"Remove {key} to go live."))
        of_cast, named = await _examine_cast(home, catalogue, cast_files)
        found += of_cast
    except GreenroomError as error:
        problems += str(error).split("\n")
    for model in HOME_WIDE:
        with problems.gathered():
            from_environment(model, home.environment)
    found += [explained("settings", problem, _CORRECT) for problem in dict.fromkeys(problems)]
    with_secrets = [character for character in cast_files.characters.values() if character.secrets]
    for character in with_secrets:
        redactor.learn(character.secrets)
    private = [home.env_file, home.data, *(character.path for character in with_secrets)]
    found = [
        *_keys(home, catalogue, cast_files),
        *found,
        *check_modes(private),
        *check_disk(home),
        *check_database(home, named),
    ]
    return [
        each.model_copy(update={name: printable(redactor.scrub(getattr(each, name))) for name in ("message", "fix")})
        for each in found
    ]
