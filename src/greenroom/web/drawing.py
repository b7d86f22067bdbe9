"""Lays out charts in a box of 1000 by 100. The page stretches the box, and sets the labels as ordinary text."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import fmean

from greenroom.app.views.charts import Trends
from greenroom.app.views.mind import MoodOverTime
from greenroom.core.clock import DAY

WIDTH, HEIGHT = 1000, 100
_MOST_POINTS = 300
_WIDEST_BAR = 70
Point = tuple[float, float]


@dataclass(frozen=True)
class Bar:
    series: str
    x: float
    y: float
    width: float
    height: float
    tip: str


@dataclass(frozen=True)
class Line:
    series: str
    path: str
    dots: str


@dataclass(frozen=True)
class Chart:
    title: str
    headline: str
    y_labels: Sequence[str]
    """From the top down."""
    x_labels: Sequence[str]
    legend: Mapping[str, tuple[str, str]]
    """Each series' name and figure, by its style."""
    bars: Sequence[Bar] = ()
    lines: Sequence[Line] = ()


def _moment(at: float, with_time: bool) -> str:
    time = datetime.fromtimestamp(at, UTC)
    return f"{time:%a %H:%M}" if with_time else f"{time.day} {time:%b}"


def _ceiling(most: float) -> float:
    """A round number whose half is round too."""
    if most <= 0:
        return 2.0
    unit = 10.0 ** math.floor(math.log10(most))
    return next(unit * times for times in (1, 2, 4, 6, 8, 10) if unit * times >= most)


def _count(amount: float) -> str:
    for unit, letter in ((1e6, "M"), (1e3, "k")):
        if amount >= unit:
            return f"{amount / unit:,.1f}".removesuffix(".0") + letter
    return f"{amount:g}"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"


def _bars(
    title: str, headline: str, trends: Trends, series: Mapping[str, Sequence[float]], show: Callable[[float], str]
) -> Chart:
    top = _ceiling(max(map(sum, zip(*series.values(), strict=True))))
    labels = [_moment(start, trends.step < DAY) for start in trends.starts]
    slot, bars = WIDTH / len(labels), []
    width = min(slot * 0.72, _WIDEST_BAR)
    for index, label in enumerate(labels):
        x, y = round((index + 0.5) * slot - width / 2, 1), float(HEIGHT)
        for name, values in series.items():
            if height := values[index] / top * HEIGHT:
                y -= height
                tip = f"{label} UTC: {show(values[index])} {name}"
                bars.append(Bar(name.replace(" ", "-"), x, round(y, 2), round(width, 1), round(height, 2), tip))
    totals = {name.replace(" ", "-"): (name, show(sum(values))) for name, values in series.items() if any(values)}
    ends = [*dict.fromkeys((labels[0], labels[len(labels) // 2] if len(labels) % 2 else labels[0], labels[-1]))]
    return Chart(title, headline, [show(top), show(top / 2), "0"], ends, totals if len(series) > 1 else {}, bars)


def _lines(title: str, headline: str, series: Mapping[str, Sequence[Point]], low: float, high: float) -> Chart:
    times = [at for points in series.values() for at, _ in points] or [0.0]
    first, seconds = min(times), max(times) - min(times)
    lines, legend = [], {}
    for index, (name, points) in enumerate(series.items()):
        if not points:
            continue
        shown = points[:: -math.ceil(len(points) / _MOST_POINTS)][::-1]
        across = ((at - first) / seconds if seconds else 0.5 for at, _ in shown)
        down = ((high - value) / (high - low) for _, value in shown)
        places = [f"{x * WIDTH:.1f} {y * HEIGHT:.1f}" for x, y in zip(across, down, strict=True)]
        dots = "".join(f"M{place}h0" for place in (places if len(places) <= 12 else places[-1:]))
        lines.append(Line(f"line-{index % 6}", f"M{'L'.join(places)}", dots))
        legend[f"line-{index % 6}"] = (name, f"{round(points[-1][1], 2):g}")
    x_labels = [*dict.fromkeys(_moment(first + seconds * part, seconds < 4 * DAY) for part in (0, 0.5, 1))]
    return Chart(title, headline, [f"{high:g}", f"{(high + low) / 2:g}", f"{low:g}"], x_labels, legend, lines=lines)


def _smoothed(points: Sequence[Point]) -> list[Point]:
    """A session of one step scores 0 or 100, so single scores hide the trend."""
    values = [value for _, value in points]
    return [(at, round(fmean(values[max(index - 4, 0) : index + 1]))) for index, (at, _) in enumerate(points)]


def trend_charts(trends: Trends) -> list[Chart]:
    scores = {name: _smoothed(points) for name, points in trends.scores.items()}
    values = [score for points in trends.scores.values() for _, score in points]
    mean = f"{fmean(values):.0f} on average" if values else ""
    published, tokens = sum(trends.outcomes["published"]), sum(trends.tokens)
    return [
        _bars("Outcomes", f"{published:,.0f} published", trends, trends.outcomes, _count),
        _lines("Session scores", mean, scores, 0, 100),
        _bars("Tokens", f"{tokens:,.0f} in {sum(trends.calls):,.0f} calls", trends, {"tokens": trends.tokens}, _count),
        _bars("Cost", dollars(sum(trends.dollars)), trends, {"spent": trends.dollars}, dollars),
    ]


def mood_chart(mood: MoodOverTime, now: float) -> Chart:
    moods = [*((shift.at, shift.mood) for shift in mood.shifts), (now, mood.now)] if mood.shifts else []
    series = {name: [(at, getattr(each, name)) for at, each in moods] for name in ("valence", "arousal", "dominance")}
    return _lines("Mood", mood.now.words.replace(" of yourself", "") or "even", series, -1, 1)
