"""The `greenroom` command."""

import atexit
import errno
import gc
import io
import os
import pkgutil
import signal
import sys
from collections.abc import Iterator, Sequence
from enum import IntEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from typer.main import get_command_name

from greenroom.cli import commands
from greenroom.cli.common import HOME_VARIABLE
from greenroom.cli.overview import Overview
from greenroom.core.errors import GreenroomError
from greenroom.core.text import printable


class Exit(IntEnum):
    """The exit codes. Beside these, Typer gives 2 for a wrong command line."""

    PROBLEM = 1
    STORAGE = 3
    INTERRUPTED = 130
    TERMINATED = 143


_OBJECTS_OF_START_UP, _OBJECTS_BETWEEN_COLLECTIONS = 250_000, 30_000
_STORAGE_ADVICE = "Nothing is sent unless it can be recorded. `greenroom doctor` checks the disk and the database."


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"greenroom {version('greenroom')}")
        raise typer.Exit


def _options(
    home: Annotated[Path | None, typer.Option(help="The home folder.")] = None,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")] = False,
) -> None:
    """Write an AI character, rehearse it offline, then run it on social networks."""
    if home:
        os.environ[HOME_VARIABLE] = str(home)


def _names(group: typer.Typer) -> Iterator[str | None]:
    yield from (each.name for each in group.registered_groups)
    for command in group.registered_commands:
        yield command.name or get_command_name(getattr(command.callback, "__name__", ""))


def build(arguments: Sequence[str] = ()) -> typer.Typer:
    """Every command or, since Typer is slow to prepare each, only those beside the one that the arguments name."""
    app = typer.Typer(
        cls=Overview,
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        # The pretty ones can print local variables, and so keys.
        pretty_exceptions_enable=False,
    )
    groups = [import_module(f"{commands.__name__}.{each.name}").app for each in pkgutil.iter_modules(commands.__path__)]
    name = next(iter(arguments[2:] if "--home" in arguments[:1] else arguments), "")
    for group in [each for each in groups if name in _names(each)] or groups:
        app.add_typer(group)
    return app


def _fail(message: str, code: Exit) -> NoReturn:
    print(f"greenroom: {printable(message)}", file=sys.stderr)
    sys.exit(code)


def _run() -> None:
    try:
        build(sys.argv[1:])(prog_name="greenroom")
    finally:
        sys.stdout.flush()  # here, where a failure can still be explained


def _terminate(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # `timeout` sends two, and the second would break into the clean-up
    sys.exit(Exit.TERMINATED)


def _spare_modules_from_collection() -> None:
    """Python would spend a third of a short command seeking garbage among its modules, as they load and at exit."""

    def end_start_up(*_: object) -> None:
        gc.callbacks.remove(end_start_up)
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

    gc.set_threshold(_OBJECTS_OF_START_UP)
    gc.callbacks.append(end_start_up)
    atexit.register(gc.freeze)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # By default SIGTERM skips every `finally`, and so leaves temporary files behind.
    signal.signal(signal.SIGTERM, _terminate)
    _spare_modules_from_collection()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread on each core, and each spins
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(Exit.INTERRUPTED)
    except GreenroomError as error:
        from greenroom.store.database import StorageError

        if isinstance(error, StorageError):
            _fail(f"{str(error).rstrip('.')}. {_STORAGE_ADVICE}", Exit.STORAGE)
        _fail(str(error), Exit.PROBLEM)
    except OSError as error:
        # Whatever is still buffered would fail again at exit, with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            sys.exit(Exit.PROBLEM)
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cause = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
        _fail(f"{cause}.", Exit.STORAGE if is_full else Exit.PROBLEM)
