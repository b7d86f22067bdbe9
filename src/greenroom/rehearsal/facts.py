"""A rehearsal's report in words, for the terminal and for the saved page."""

from collections.abc import Iterator

from greenroom.rehearsal.report import CharacterReport, Report
from greenroom.rehearsal.voice import Adherence, Drift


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


def facts_of(report: CharacterReport) -> Iterator[tuple[str, str]]:
    yield "model", report.model
    yield "published", " · ".join(f"{count} {tool}" for tool, count in report.published.items()) or "nothing"
    for state, reasons in report.not_published.items():
        yield state, "\n".join(f"{count} × {reason}" for reason, count in reasons.items())
    if report.held:
        yield "held", "\n".join(f"action {action_id}: {reason}" for action_id, reason in report.held.items())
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


def simulated_hours(hours: float) -> str:
    figure = f"{round(hours, 2):g}"
    return f"{figure} simulated hour{'s' * (figure != '1')}"


def requests_of(report: Report) -> str:
    counts = " · ".join(f"{count:,} to {service}" for service, count in report.requests.items()) or "none"
    each = sum(report.requests.values()) / max(report.texts, 1)
    return f"Requests, with polls: {counts}" + (f" ({each:.1f} for each published text)" if report.texts else "")


def voices_of(report: Report) -> str:
    if not (voices := report.voices):
        return ""
    return f"Voices: {voices.recognised:.0%} of texts point to their author ({voices.by_chance:.0%} by chance)"
