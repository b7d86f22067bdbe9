"""The list of commands in `greenroom --help`, in the order in which an owner needs them."""

from typing import Any

from typer.core import TyperGroup

_HEADINGS = {
    "Setting up": ("init", "import", "rehearse", "register", "doctor"),
    "Tuning a voice": ("try", "compare", "chat"),
    "Running": ("run", "review", "post", "status", "journal", "pause", "resume", "unfreeze", "web", "sign-ins"),
    "Shaping characters": ("notes", "memory", "events", "backstage", "learning", "reset-seen", "rename", "retire"),
    "Keeping data": ("backup", "restore", "move-database"),
}
_THE_REST = "More"


class Overview(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        # Typer's own list cuts each description off at the end of the line.
        summaries = {name: (command.help or "").partition(". ")[0] for name, command in self.commands.items()}
        placed = {name for names in _HEADINGS.values() for name in names}
        width = max(map(len, summaries))
        for heading, names in {**_HEADINGS, _THE_REST: sorted(summaries.keys() - placed)}.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), f"{summaries[name].rstrip('.')}.") for name in names])
