"""`greenroom rehearse`: progress, each draft as it comes, and the report."""

import asyncio
import tempfile
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from greenroom.app.access import ControlRoomSettings
from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import CastFiles, OpenHome, load_cast_files
from greenroom.app.setup.scaffolding import checked_networks, networks
from greenroom.character.files import BUNDLED, DEFAULT_CHARACTER, character_files, files_in
from greenroom.character.home import PRIVATE_FILE, PRIVATE_FOLDER, Home
from greenroom.character.model import Character
from greenroom.cli.common import NO_LOOK_UPS, print_json
from greenroom.cli.control_room import page_if_possible
from greenroom.cli.display import console, errors, plain, show_entry, show_facts
from greenroom.cli.indexing import index_notes
from greenroom.cli.signals import Stopper
from greenroom.core.action import Action, State
from greenroom.core.clock import MINUTE, RealClock
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.reviewing.reviewer import reviewer_warnings
from greenroom.models import scripted
from greenroom.models.budget import OVER_BUDGET
from greenroom.models.embedding_choice import chosen_embedder
from greenroom.models.providers import Providers
from greenroom.rehearsal.calendar import Calendar
from greenroom.rehearsal.facts import facts_of, requests_of, simulated_hours, voices_of
from greenroom.rehearsal.rehearsal import Rehearsal, Script
from greenroom.rehearsal.report import Report, report_on
from greenroom.store.activity import PROBLEM, Entry
from greenroom.web.report import as_file, report_body

_USUAL_HOURS = 2
PATIENCE = 4 * MINUTE
"""How long a slow model may go on after its first answer, unless the owner has asked for certain hours."""


@dataclass(frozen=True)
class Options:
    ids: Sequence[str]
    asked_hours: float | None
    seed: int
    posts: Path | None
    comments: Path | None
    model: str | None
    as_json: bool
    report: Path | None = None
    port: int | None = None
    """Of the control room. None serves none."""
    stay: bool = False
    start: str | None = None
    networks: Sequence[str] = ()
    """In place of the characters' own."""
    looks_up: bool = False

    @property
    def hours(self) -> float:
        return _USUAL_HOURS if self.asked_hours is None else self.asked_hours


class _LongEnough(Exception):
    """Ends a rehearsal between two steps."""


def _moved_to(chosen: Sequence[str], character: Character) -> Character:
    changed = {name: character.sections[name].model_copy(update={"enabled": name in chosen}) for name in networks()}
    return replace(character, sections={**character.sections, **changed}, named=character.named | set(chosen))


def _cast(home: Home, catalogue: Catalogue, options: Options) -> list[Character]:
    """The home's characters. Bundled ones can be named too, and one stands in for an empty home."""
    own = character_files(home)
    ids = options.ids or ([] if own else [DEFAULT_CHARACTER])
    cast_files = load_cast_files(own, home, catalogue)
    missing = set(ids) - cast_files.characters.keys() - cast_files.problems.keys()
    if bundled := [path for path in files_in(BUNDLED) if path.stem in missing]:
        cast_files = load_cast_files([*own, *bundled], home, catalogue)
    wanted = cast_files.only(ids)
    cast = wanted.sound() if ids or not wanted.characters else [*wanted.characters.values()]
    for problem in wanted.problems.values():
        errors.print(plain(f"Left out of the rehearsal: {problem}"))
    if chosen := checked_networks(options.networks):
        cast = [_moved_to(chosen, each) for each in cast]
    if not options.model:
        return cast
    override = {"model": options.model, "fallback_model": None}
    return [replace(each, settings=each.settings.model_copy(update=override)) for each in cast]


async def rehearse(home: Home, options: Options) -> None:
    catalogue, http = installed_catalogue(), Http(environment=home.environment.values)
    providers = Providers(home.environment, http, home.path)
    cast = _cast(home, catalogue, options)
    calendar = Calendar.of(home, cast)
    script = Script(
        cast,
        scripted.resolver(options.seed) if options.model == scripted.NAME else providers.resolve,
        options.seed,
        options.posts,
        options.comments,
        chosen_embedder(home.environment),
        start=calendar.start(options.start, RealClock().now()),
        looks_up=options.looks_up,
    )
    for character in filter(catalogue.has_look_ups, () if options.looks_up else cast):
        errors.print(plain(f"{character.id}: {NO_LOOK_UPS}", "yellow"))
    if advice := calendar.advice(script.start, options.hours):
        errors.print(plain(advice, "yellow"))
    async with AsyncExitStack() as stack:
        stack.push_async_callback(http.close)
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="greenroom-"))
        rehearsal = Rehearsal(home, catalogue, script, Path(folder))
        stack.push_async_callback(rehearsal.close)
        open_home = OpenHome(home, rehearsal.runtime, CastFiles({each.id: each for each in rehearsal.cast}))
        if options.port is not None and (options.stay or ControlRoomSettings.read(home.environment).enabled):
            # On this machine only, and with a token of its own that is thrown away with the folder.
            settings = ControlRoomSettings(port=options.port)
            await stack.enter_async_context(page_if_possible(open_home, "rehearsal", settings))
        await index_notes(rehearsal.runtime, rehearsal.runtime.cast)
        await _play(rehearsal, options)
        report = await report_on(rehearsal)
        if options.as_json:
            print_json(report.model_dump())
        else:
            _show_report(report)
        open_home.final_report = report_body(rehearsal, report)
        _save(home, options, as_file(open_home.final_report))
        if options.stay:
            leaving = asyncio.Event()
            Stopper(leaving.set).listen()
            console.print("The control room stays open until Ctrl-C.")
            await leaving.wait()


async def _play(rehearsal: Rehearsal, options: Options) -> None:
    errors.print("Nothing is posted: the networks are stand-ins, and their links are made up.")
    for character in rehearsal.cast:
        model = rehearsal.runtime.models.of(character)[0].name
        errors.print(plain(f"Rehearsing {character.id} for {simulated_hours(options.hours)} with {model}."))
        warnings = await reviewer_warnings(rehearsal.runtime.models, character)
        for notice in (*rehearsal.runtime.cast[character.id].notices, *warnings):
            errors.print(plain(f"{character.id}: {notice}", "yellow"))
    columns = SpinnerColumn(), BarColumn(), TextColumn("{task.completed:.1f} of {task.total:g} h"), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=options.as_json or not console.is_terminal) as bar:
        task = bar.add_task("", total=options.hours)
        first_answer: float | None = None

        def watch(entry: Entry, action: Action | None) -> None:
            nonlocal first_answer
            # Simulated time would race through an outage of a real model, so there is no use in waiting.
            outage = entry.kind == PROBLEM and rehearsal.outage(entry.character)
            if outage and not outage.startswith(OVER_BUDGET):
                raise GreenroomError(outage)
            bar.update(task, completed=rehearsal.hours)
            if not options.as_json and entry.kind != State.APPROVED:
                show_entry(entry, action, simulated=True)
            if action and action.trace_id and options.asked_hours is None:
                first_answer = first_answer or time.monotonic()
                if time.monotonic() - first_answer > PATIENCE:
                    raise _LongEnough

        try:
            await rehearsal.play(options.hours, watch)
        except _LongEnough:
            errors.print(f"The model is slow, so this ends early. --hours {_USUAL_HOURS} plays it all.")


def _save(home: Home, options: Options, page: str) -> None:
    """Saves the report. It has been printed already, so a folder that cannot be written costs only the file."""
    path = options.report or home.data / "rehearsals" / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}-seed-{options.seed}.html"
    try:
        for folder in () if options.report else (home.data, path.parent):
            folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        path.touch(mode=PRIVATE_FILE)
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        errors.print(plain(f"The report cannot be saved as {path}: {error.strerror}. Use --report.", "yellow"))
    else:
        (errors if options.as_json else console).print(plain(f"The report is saved as {path}"), soft_wrap=True)


def _show_report(report: Report) -> None:
    console.rule(f"{simulated_hours(report.hours)}, seed {report.seed}", align="left")
    for character in report.characters:
        show_facts(character.id, facts_of(character))
    if voices := voices_of(report):
        console.print(voices)
    console.print(plain(requests_of(report)))
    console.print(plain(f"Rule breaches: {len(report.breaches) or 'none'}", "red" if report.breaches else "green"))
    for breach in report.breaches:
        console.print(plain(breach))
