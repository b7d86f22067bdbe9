"""`greenroom rehearse`: progress, each draft as it comes, and the report."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from greenroom.character.files import BUNDLED, DEFAULT_CHARACTER, character_files, files_in
from greenroom.character.home import Home
from greenroom.character.model import Character
from greenroom.cli.common import print_json
from greenroom.cli.display import console, errors, plain, show_entry, show_facts
from greenroom.core.action import Action, State
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http
from greenroom.loop.catalogue import Catalogue
from greenroom.models import scripted
from greenroom.models.budget import OVER_BUDGET
from greenroom.models.providers import Model, Providers
from greenroom.operations.opening import call_roll
from greenroom.operations.reloading import notices_of
from greenroom.rehearsal.rehearsal import Rehearsal, Script
from greenroom.rehearsal.report import CharacterReport, Report, report_on
from greenroom.rehearsal.voice import Adherence, Drift
from greenroom.store.activity import PROBLEM, Entry


@dataclass(frozen=True)
class Options:
    ids: Sequence[str]
    hours: float
    seed: int
    posts: Path | None
    comments: Path | None
    model: str | None
    as_json: bool


def _cast(home: Home, catalogue: Catalogue, options: Options) -> list[Character]:
    """The home's characters. Bundled ones can be named too, and one stands in for an empty home."""
    own = character_files(home)
    ids = options.ids or ([] if own else [DEFAULT_CHARACTER])
    roll = call_roll(own, home, catalogue)
    missing = set(ids) - roll.characters.keys() - roll.problems.keys()
    if bundled := [path for path in files_in(BUNDLED) if path.stem in missing]:
        roll = call_roll([*own, *bundled], home, catalogue)
    cast = roll.only(ids).sound()
    if not options.model:
        return cast
    override = {"model": options.model, "fallback_model": None}
    return [replace(each, settings=each.settings.model_copy(update=override)) for each in cast]


async def rehearse(home: Home, options: Options) -> None:
    catalogue, http = Catalogue.installed(), Http()
    providers = Providers(home.environment, http, home.path)
    stand_in = Model(f"{scripted.NAME} (not a real model)", scripted.Scripted(options.seed), scripted.NAME)
    script = Script(
        _cast(home, catalogue, options),
        (lambda spec, character_id: stand_in) if options.model == scripted.NAME else providers.resolve,
        options.seed,
        options.posts,
        options.comments,
    )
    with tempfile.TemporaryDirectory(prefix="greenroom-") as folder:
        rehearsal = Rehearsal(home, catalogue, script, Path(folder))
        try:
            await _play(rehearsal, options)
            report = await report_on(rehearsal)
        finally:
            await rehearsal.close()
            await http.close()
    if options.as_json:
        print_json(report.model_dump())
    else:
        _show_report(report)


async def _play(rehearsal: Rehearsal, options: Options) -> None:
    for character in rehearsal.cast:
        model = rehearsal.runtime.models.of(character)[0].name
        errors.print(plain(f"Rehearsing {character.id} for {options.hours:g} simulated hours with {model}."))
        for notice in notices_of(rehearsal.runtime.cast[character.id]):
            errors.print(plain(f"{character.id}: {notice}", "yellow"))
    columns = SpinnerColumn(), BarColumn(), TextColumn("{task.completed:.1f} of {task.total:g} h"), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=options.as_json or not console.is_terminal) as bar:
        task = bar.add_task("", total=options.hours)

        def watch(entry: Entry, action: Action | None) -> None:
            # Simulated time would race through an outage of a real model, so there is no use in waiting.
            outage = entry.kind == PROBLEM and rehearsal.outage(entry.character)
            if outage and not outage.startswith(OVER_BUDGET):
                raise GreenroomError(outage)
            bar.update(task, completed=rehearsal.hours)
            if not options.as_json and entry.kind != State.APPROVED:
                show_entry(entry, action, utc=True)

        await rehearsal.play(options.hours, watch)


def _kept(rule: str, adherence: Adherence) -> str:
    written, published = (
        "–" if share is None else f"{share:.0%}" for share in (adherence.as_written, adherence.as_published)
    )
    return f"{rule}: {written} as written, {published} as published"


def _drift(drift: Drift) -> str:
    first, last, verdict = drift.first, drift.last, "drifted" if drift.drifted else "steady"
    return (
        f"{verdict}: the first and last thirds are {drift.distance:.2f} apart ({drift.by_chance:.2f} by chance)\n"
        f"words a text {first.words_a_text:.0f} → {last.words_a_text:.0f} · "
        f"a sentence {first.words_a_sentence:.0f} → {last.words_a_sentence:.0f} · "
        f"asks {first.asking:.0%} → {last.asking:.0%} · exclaims {first.exclaiming:.0%} → {last.exclaiming:.0%}"
    )


def _facts(report: CharacterReport) -> Iterator[tuple[str, str]]:
    yield "model", report.model
    yield "published", " · ".join(f"{count} {tool}" for tool, count in report.published.items()) or "nothing"
    for state, reasons in report.not_published.items():
        yield state, "\n".join(f"{count} × {reason}" for reason, count in reasons.items())
    if repetition := report.repetition:
        opening = f"{repetition.opening_share:.0%} open with “{repetition.commonest_opening}”"
        yield "repetition", f"{repetition.similarity:.2f} alike (unrelated prose: about 0.45); {opening}"
    if report.style:
        yield "style", "\n".join(_kept(rule, adherence) for rule, adherence in report.style.items())
    if report.drift:
        yield "voice", _drift(report.drift)
    if report.backstage_lines:
        yield "backstage", f"{report.backstage_lines} lines"
    yield "used", f"{report.calls} calls · {report.tokens:,} tokens · ${report.dollars:.4f}"
    yield "a month", f"{report.tokens_a_month:,} tokens · ${report.dollars_a_month:.2f}, at this pace"
    yield from report.details.items()


def _show_report(report: Report) -> None:
    console.rule(f"{report.hours:g} simulated hours, seed {report.seed}", align="left")
    for character in report.characters:
        show_facts(character.id, _facts(character))
    if voices := report.voices:
        console.print(
            f"Voices: {voices.recognised:.0%} of texts point to their author ({voices.by_chance:.0%} by chance)"
        )
    console.print(plain(f"Rule breaches: {len(report.breaches) or 'none'}", "red" if report.breaches else "green"))
    for breach in report.breaches:
        console.print(plain(breach))
