"""A rehearsal's report as one HTML file, which loads nothing and runs nothing."""

import base64
from hashlib import sha256

from markupsafe import Markup

from greenroom.app.journal import JournalFilter, read_entries
from greenroom.app.views.charts import read_trends
from greenroom.core.clock import HOUR
from greenroom.rehearsal.facts import facts_of, requests_of, simulated_hours, voices_of
from greenroom.rehearsal.rehearsal import Rehearsal
from greenroom.rehearsal.report import Report
from greenroom.web.drawing import trend_charts
from greenroom.web.rendering import STATIC, Templates

_ENTRIES = 500


def report_body(rehearsal: Rehearsal, report: Report) -> str:
    """What the saved file and the control room both show."""
    runtime = rehearsal.runtime
    with runtime.database.reading() as tx:
        trends = read_trends(tx, [*runtime.cast], runtime.clock.now(), report.hours * HOUR)
        journal = read_entries(tx, JournalFilter(), _ENTRIES)
    return Templates(runtime.journal.clean).render(
        "report_body",
        report=report,
        facts={character.id: [*facts_of(character)] for character in report.characters},
        hours=simulated_hours(report.hours),
        requests=requests_of(report),
        voices=voices_of(report),
        charts=trend_charts(trends),
        counted_from=trends.counted_from,
        journal=journal,
    )


def as_file(body: str) -> str:
    style = "".join((STATIC / name).read_text(encoding="utf-8") for name in ("base.css", "parts.css"))
    return Templates(str).render(
        "report",
        body=Markup(body),  # noqa: S704 - from our own template
        style=Markup(style),  # noqa: S704 - our own files
        style_hash=base64.b64encode(sha256(style.encode()).digest()).decode(),
    )
