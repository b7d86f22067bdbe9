"""The reference page for commands. It reads their declarations, since `--help` varies with the terminal."""

from collections.abc import Iterator
from pathlib import Path

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from greenroom.app.installed import installed_catalogue
from greenroom.app.reference import code, page, settings_page, table, tools_page
from greenroom.cli.main import build

_COMMANDS = """A command finds its home by `--home FOLDER`, which defaults to `GREENROOM_HOME` and then to the
current folder. [Operating](operating.md#exit-codes) lists the exit codes."""


def _name(parameter: TyperArgument | TyperOption) -> str:
    placeholder = parameter.metavar or (parameter.name or "").upper()
    if isinstance(parameter, TyperArgument):
        return placeholder
    return ", ".join([*parameter.opts, *parameter.secondary_opts]) + ("" if parameter.is_flag else f" {placeholder}")


def _default(parameter: TyperArgument | TyperOption) -> str:
    value = parameter.default
    return "required" if parameter.required else "" if value is None or value is False else code([str(value)])


def _sections(command: object, words: str) -> Iterator[str]:
    if not isinstance(command, TyperCommand | TyperGroup) or command.hidden:
        return
    parameters = [each for each in command.params if isinstance(each, TyperArgument | TyperOption)]
    rows = [(code([_name(each)]), _default(each), each.help or "") for each in parameters if each.name != "home"]
    if " " in words:
        yield f"## {words}"
        yield command.help or ""
        yield table(("Argument or option", "Default", "Meaning"), rows) if rows else ""
    for name, inner in sorted(command.commands.items()) if isinstance(command, TyperGroup) else ():
        yield from _sections(inner, f"{words} {name}")


def write_reference(folder: Path) -> Iterator[Path]:
    catalogue = installed_catalogue()
    pages = {
        "settings.md": settings_page(catalogue),
        "tools.md": tools_page(catalogue),
        "commands.md": page("Commands", _COMMANDS, *_sections(typer.main.get_command(build()), "greenroom")),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in pages.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
        yield folder / name
