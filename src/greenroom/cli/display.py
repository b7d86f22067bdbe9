"""Shows actions in a terminal. Strangers' text is only ever put in as text, never as markup or escapes."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.rule import Rule
from rich.text import Text

from greenroom.core.action import UNREAD, Action, State
from greenroom.core.clock import DAY
from greenroom.core.look_ups import looked_up_in
from greenroom.core.text import clip, one_line, printable
from greenroom.core.times import show_time
from greenroom.features.notes.quotes import quoted_in
from greenroom.store.activity import PROBLEM, Entry

console = Console(highlight=False, soft_wrap=False)
errors = Console(highlight=False, stderr=True, soft_wrap=True)

_COLOURS: dict[str, str] = {
    State.WAITING: "cyan",
    State.APPROVED: "blue",
    State.PUBLISHED: "green",
    State.DONE: "green",
    State.BLOCKED: "yellow",
    State.DROPPED: "yellow",
    State.REJECTED: "magenta",
    State.DELETED: "magenta",
    State.FAILED: "red",
    State.UNVERIFIED: "red",
    State.UNKNOWN: "red",
    PROBLEM: "bold red",
}


def plain(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style)


def state_label(state: str) -> Text:
    return Text(state, _COLOURS.get(state, "dim"))


def moment(at: float, *, simulated: bool = False) -> str:
    """A time as text: local (UTC if simulated), and with the date where a weekday would be ambiguous."""
    then = datetime.fromtimestamp(at, UTC)
    if simulated:
        return f"{then:%a %H:%M:%S}"
    return f"{then.astimezone():{'%a %H:%M:%S' if abs(at - time.time()) < 3 * DAY else '%Y-%m-%d %H:%M'}}"


def _source(action: Action) -> str:
    subject = action.subject
    about = one_line(subject.title or subject.text, 70)
    return " ".join(filter(None, (subject.author and f"{subject.author}:", about))) or subject.place


def wording(action: Action) -> Text:
    """All that approving the action would send."""
    others = [f"{name}: {value}" for name, value in action.arguments.items() if name not in ("title", "content")]
    lines = [plain(action.title, "bold"), *map(plain, (action.content, *others))]
    lines.append(plain(f"→ {action.summary}" if action.content and action.summary else action.summary, "italic"))
    lines += [plain(f"image: data/media/{action.image}")] if action.image else []
    lines += [plain(f"picture {n}: data/media/{each.name} ({each.alt})") for n, each in enumerate(action.pictures, 1)]
    return Text("\n").join(line for line in lines if line)


def card(action: Action) -> Panel:
    """A draft beside what it answers."""
    subject = action.subject
    parts: list[RenderableType] = [
        plain(f"{turn.author}: {one_line(turn.text, 200)}", "dim") for turn in subject.context
    ]
    origin = " · ".join(filter(None, (subject.author, subject.place, subject.url)))
    source = filter(None, (origin, subject.title, clip(subject.text, 1200)))
    parts += [plain(line, "dim") for line in source]
    if subject.card.parts:
        merits = ", ".join(f"{name} {value:+.2f}" for name, value in subject.card.parts.items() if value)
        parts.append(plain(f"picked for: {merits}", "dim"))
    for origin, passage in (*quoted_in(action.background), *looked_up_in(action.background)):
        parts += [plain(f"from {origin}", "cyan"), Padding(plain(passage, "dim"), (0, 0, 0, 2))]
    if own_words := wording(action):
        # Colour alone would not tell them from the stranger's in a pipe or a plain terminal.
        parts += [Rule(plain(action.character), align="left", style="dim"), own_words] if parts else [own_words]
    parts += [plain(f"for {show_time(action.send_at, None)}", "bold")] if action.send_at else []
    parts += [plain(action.reason, "italic")] if action.reason else []
    parts += (
        [plain(f"decided by {action.decided_by}", "dim")]
        if action.decided_by and action.decided_by not in action.reason
        else []
    )
    title = Text.assemble(f"{action.id} · ", plain(f"{action.character} · {action.tool} · "), state_label(action.state))
    return Panel(Group(*parts), title=title, title_align="left")


def show_entry(entry: Entry, action: Action | None, *, simulated: bool = False) -> None:
    if entry.kind in (State.SENDING, State.VERIFYING) or entry.message == UNREAD:
        return
    line = Text.assemble((moment(entry.at, simulated=simulated), "dim"), " ", plain(entry.character, "bold"), " ")
    line.append(state_label(entry.kind))
    if action:
        line.append(plain(f" {action.id} {action.tool}"))
        if about := action.url if entry.kind == State.PUBLISHED and action.url else _source(action):
            line.append(plain(f" · {about}", "dim"))
    line.append(plain(f" · {entry.message}" if entry.message else ""))
    console.print(line, soft_wrap=True)
    if action and entry.kind in (State.WAITING, State.BLOCKED, State.SKIPPED) and (text := wording(action)):
        console.print(Padding(text, (0, 0, 0, 4), style="dim" if entry.kind == State.BLOCKED else "none", expand=False))


def show_facts(title: str, facts: Iterable[tuple[str, str]]) -> None:
    """In two columns. A table would take five times as long to lay out, which tells with a large cast."""
    rows = [(plain(f"  {label}", "dim"), plain(value)) for label, value in facts]
    indent = min(max((label.cell_len for label, _ in rows), default=0) + 2, console.width // 2)
    room, text = console.width - indent, Text.assemble(plain(title, "bold"), "\n")
    for label, value in rows:
        is_one_line = value.cell_len <= room and "\n" not in value.plain
        for line in [value] if is_one_line else value.wrap(console, room):
            label.pad_right(max(indent - label.cell_len, 1))
            text.append(label).append(line).append("\n")
            label = Text()
    console.print(text, soft_wrap=True)
