"""Imports Greenroom once, and forks a `greenroom` for each line of its input. `forking.py` is its client."""

import asyncio
import gc
import json
import os
import pkgutil
import runpy
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import greenroom
from greenroom.models.embeddings import embed_now
from greenroom.store.sqlite import Sqlite
from tests.support.databases import sharing_statements
from tests.support.servers import wait_until
from tests.support.theatre import Theatre

# The command line's consoles look at the terminal as they are imported, and the others are programs or rarely used.
_LEFT_OUT = ("greenroom.cli", "greenroom.__main__", "greenroom.store.migrations", "greenroom.mcp")
_LOADED_LATE = """alembic.command alembic.config anyio._backends._asyncio genai_prices.data httpcore2
huggingface_hub._snapshot_download rich.console rich.table sqlalchemy.dialects.sqlite truststore typer
uvicorn.protocols.http.auto""".split()


def _import_everything():
    own = [module.name for module in pkgutil.walk_packages(greenroom.__path__, "greenroom.")]
    for name in (*own, *_LOADED_LATE):
        if not name.startswith(_LEFT_OUT):
            with suppress(ImportError):  # of an extra
                import_module(name)


async def _warm_up():
    """Compiles the patterns, templates and statements that every session needs."""
    Sqlite.engine = sharing_statements(Sqlite.engine)
    with tempfile.TemporaryDirectory() as home:
        theatre = Theatre(Path(home), {"sessions": {"steps": 4}})
        await theatre.play(0.05)
        await theatre.close()
    with suppress(OSError):  # a machine without the model
        embed_now(["Hello."])


def _serve():
    """Returns only in a child, with what was asked of it."""
    for line in sys.stdin:
        request = json.loads(line)
        if "poll" in request:
            ended, status = os.waitpid(request["poll"], os.WNOHANG)
            answer = os.waitstatus_to_exitcode(status) if ended else None
        elif not (answer := os.fork()):
            return request
        print(json.dumps(answer), flush=True)
    os._exit(0)


def _become(arguments, environment, folder, streams):
    for number, path in enumerate(streams):
        with Path(path).open("ab" if number else "rb") as stream:
            os.dup2(stream.fileno(), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    tempfile.tempdir = None
    sys.argv[1:] = arguments
    gc.enable()
    runpy.run_module("greenroom", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    gc.disable()
    _import_everything()
    asyncio.run(_warm_up())
    wait_until(lambda: len([*Path("/proc/self/task").iterdir()]) == 1)  # a child would wait for ever on another thread
    gc.freeze()  # or each child would copy every page to collect it
    _become(**_serve())
