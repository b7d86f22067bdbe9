"""Every command, route and MCP tool, in real processes, on a small home, a year-old one and one of 300 characters.

The network is a sandbox and the model is scripted, both on loopback. `move-database` is timed where
TEST_POSTGRES_BIN names PostgreSQL's programs. Fails if a command, a JSON route or a tool is neither timed nor endless.
"""

import argparse
import asyncio
import compileall
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import httpx2
import typer
from mcp import Client, StdioServerParameters

import greenroom
from benchmarks._homes import SHAPES, build, embed_memories
from benchmarks._props import Props, add_pip, forget_accounts
from benchmarks.pages import milliseconds
from greenroom.cli import main as cli
from tests.support.databases import POSTGRES_BIN, Cluster
from tests.support.fleet import LiveCast
from tests.support.servers import closed_port, serving, wait_until
from tests.web.history import PAGES

ENDLESS = ("proxy", "sandbox", "web", "worker")
MOVE = "move-database {empty_schema}"
# Those that upset the home come last. A name in braces is one of `Props`.
COMMANDS = (
    "--help",
    "--version",
    "status",
    "status wren --json",
    "review",
    "review list",
    "journal",
    "journal --state blocked",
    "journal --search nowhere",
    "journal --show 1",
    "journal --json",
    "journal --jsonl",
    "journal --csv",
    "memory show wren",
    "memory search wren backups",
    "memory export wren",
    "learning show",
    "events list",
    "backstage",
    "storylines",
    "notes index pip",
    "notes search pip 'How do I pause a character?'",
    "notes gaps pip",
    "notes dismiss pip {gap}",
    "doctor",
    "reference {path}",
    "snapshot {path}",
    "review approve {draft}",
    "review reject {draft}",
    "review edit {draft} --content '{text}'",
    "review resend {unknown}",
    "review dismiss {unknown}",
    "post pip '{text}'",
    "review approve {draft} --at 'in 2h'",
    "review week",
    "review withdraw {draft}",
    "review redo {draft} --note shorter",
    "review takes {draft}",
    "review attach {x_draft} {photo} --alt noise",
    "review detach {illustrated}",
    "review keep {approved_edit}",
    "review advice",
    "review delete {published}",
    "sign-ins add {name}",
    "sign-ins list",
    "sign-ins revoke {colleague}",
    "try wren",
    "compare wren openai:scripted -n 1",
    "chat wren",
    "memory add wren '{text}'",
    "memory forget wren {memory}",
    "memory forget wren --person {person}",
    "memory held wren",
    "memory release wren --all",
    "learning close {suggestion}",
    "learning drop wren {keyword}",
    "events add mood --valence 0.1",
    "events cancel {event}",
    "pause",
    "resume",
    "unfreeze --yes",
    "rehearse wren --model scripted --json",
    "run wren --once {empty_queue}",
    "run --once {empty_queue}",
    "init {name} --model openai:scripted",
    "import {card}",
    "register {unregistered}",
    "rename {departed} {unregistered}",
    "retire {departed}",
    "reset-seen",
    "backup --keep 1",
    "restore {backup}",
    "restore --in-place",
    MOVE,
)
_WREN = "/api/agents/wren"
ROUTES = {
    **{f"GET {path}": None for path in (*PAGES, "/activity.csv", "/api/journal/1", "/api/health", "/api/events")},
    **{f"GET {_WREN}{part}": None for part in ("", "/context", "/progress", "/reception", "/relationships", "/memory")},
    f"GET {_WREN}/memory?q=backup": None,
    "GET /api/agents": None,
    "GET /api/openapi.json": None,
    "POST /api/approvals/{draft}/approve": {"revision": 1},
    "POST /api/approvals/{draft}/edit": {"revision": 1, "content": "{text}"},
    "POST /api/approvals/{draft}/reject": None,
    "POST /api/approvals/{draft}/hold": None,
    "POST /api/approvals/{draft}/editor": {"open": False},
    "POST /api/approvals/{decided}/undo": None,
    "POST /api/approvals/{unknown}/resend": None,
    "POST /api/approvals/{unknown}/dismiss": None,
    **{f"GET {path}": None for path in ("/week", "/api/schedule", "/api/advice")},
    "POST /api/agents/pip/drafts": {"content": "{text}"},
    "POST /api/approvals/{draft}/schedule": {"revision": 1, "at": "in 2h"},
    "POST /api/approvals/{draft}/withdraw": None,
    "POST /api/approvals/{draft}/redo": {"revision": 1},
    "POST /api/approvals/{draft}/take": {"revision": 1, "number": 1},
    "POST /api/approvals/{x_draft}/attach": {"revision": 1, "data": "{photo_data}", "alt": "noise"},
    "POST /api/approvals/{illustrated}/detach": {"revision": 1, "number": 1},
    "POST /api/journal/{approved_edit}/keep": None,
    "POST /api/journal/{published}/delete": None,
    "DELETE /api/advice/{advice}": None,
    "GET /api/agents/pip/notes?q=pause": None,
    "GET /api/agents/pip/notes/gaps": None,
    "DELETE /api/agents/pip/notes/gaps/{gap}": None,
    "GET /api/sign-ins": None,
    "POST /api/sign-ins": {"name": "{name}"},
    "DELETE /api/sign-ins?name={colleague}": None,
    f"POST {_WREN}/post": {"title": "{text}", "content": "{empty_queue}{text}", "force": True},
    f"POST {_WREN}/reply": {"post_id": "{post}", "content": "{empty_queue}{text}"},
    f"POST {_WREN}/mood": {"valence": 0.1},
    f"POST {_WREN}/memories": {"content": "{text}"},
    f"DELETE {_WREN}/memories/{{memory}}": None,
    f"DELETE {_WREN}/relationships?person={{person}}": None,
    "POST /api/events": {"type": "mood", "data": {"valence": 0.1}},
    "DELETE /api/events/{event}": None,
    "POST /api/pause": None,
    "POST /api/resume": None,
    "POST /api/unfreeze": None,
    "GET /api/workshop/wren/file": None,
    "POST /api/workshop/wren/check": {"text": "{persona}"},
    "POST /api/workshop/wren/take": {"text": "{persona}"},
    "POST /api/workshop/wren/compare": {"b": {"text": "{persona}"}},
    "POST /api/workshop/wren/chat": {"lines": [{"speaker": "owner", "content": "{text}"}]},
    "POST /api/workshop/wren/memories": {"speaker": "owner", "content": "{text}"},
    "POST /api/workshop/wren/examples": {"content": "{text}"},
    "POST /api/workshop/wren/file": {"text": "{persona}", "version": "{version}"},
    "GET /api/workshop/wren/previous": None,
    "POST /api/workshop": {"id": "{name}", "example": "moss"},
    "POST /api/agents": {"id": "{name}", "description": "{text}"},
}
TOOLS = {
    "mcp get_status": {},
    "mcp list_waiting": {},
    "mcp search_journal": {"words": "nowhere"},
    "mcp explain_action": {"id": "{draft}"},
    "mcp try_take": {"character": "wren"},
    "mcp propose_post": {"character": "pip", "content": "{text}"},
    "mcp approve_draft": {"id": "{draft}"},
    "mcp pause": {"character": "pip"},
}
_TOKEN = "a-token-for-the-benchmark-alone"


def _names(group, before=""):
    for name, command in group.commands.items():
        yield from _names(command, f"{before}{name} ") if hasattr(command, "commands") else [before + name]


def untimed_commands():
    known = [f"{words} " for words in (*COMMANDS, *TOOLS, *ENDLESS)]
    names = _names(typer.main.get_command(cli.build()))
    return [name for name in names if not any(words.startswith(f"{name} ") for words in known)]


def untimed_routes(openapi):
    routes = [f"{method.upper()} {path}" for path, methods in openapi["paths"].items() for method in methods]
    timed = [request.partition("?")[0] for request in ROUTES]
    return [route for route in routes if not any(re.fullmatch(re.sub("{.*?}", "[^/]+", route), t) for t in timed)]


def _refuse(untimed):
    if untimed:
        sys.exit(f"Not timed: {', '.join(untimed)}")


def time_command(live, props, words):
    arguments, started = shlex.split(words.format_map(props)), time.perf_counter()
    live.command(*arguments)
    taken = (time.perf_counter() - started) * 1000
    props.tidy()
    return taken


async def time_routes(live, props, requests, runs):
    port, times = closed_port(), {}
    options = {"base_url": f"http://127.0.0.1:{port}", "headers": {"Authorization": f"Bearer {_TOKEN}"}}

    def answers():
        try:
            return httpx2.get(f"{options['base_url']}/api/openapi.json", headers=options["headers"]).json()
        except httpx2.ConnectError:
            return None

    with live.command.running("web", "--port", port):
        _refuse(untimed_routes(wait_until(answers)))
        async with httpx2.AsyncClient(**options, timeout=600) as client:
            for request in requests:
                samples = []
                for _ in range(runs):
                    method, path = request.format_map(props).split()
                    body = json.loads(re.sub(r"{(\w+)}", lambda name: props[name[1]], json.dumps(ROUTES[request])))
                    samples.append(await milliseconds(client, method, path, body))
                    props.tidy()
                times[request] = median(samples)
    return times


async def time_tools(live, props, lines, runs):
    words = ["-m", "greenroom", "--home", str(live.path), "mcp", "--allow-approving"]
    async with Client(StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))) as client:
        _refuse([tool.name for tool in (await client.list_tools()).tools if f"mcp {tool.name}" not in TOOLS])

        async def milliseconds_for(line):
            arguments = {name: value.format_map(props) for name, value in TOOLS[line].items()}
            if line == "mcp approve_draft":
                shown = await client.call_tool("explain_action", arguments)
                arguments["revision"] = shown.structured_content["entry"]["revision"]
            started = time.perf_counter()
            result = await client.call_tool(line.removeprefix("mcp "), arguments)
            assert not result.is_error, result.content
            return (time.perf_counter() - started) * 1000

        times = {line: median([await milliseconds_for(line) for _ in range(runs)]) for line in lines}
    live.command("resume")
    return times


def measure(name, options, postgres):
    """Milliseconds, by command and request."""
    shape, is_wanted = SHAPES[name], re.compile(options.only).search
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home = scratch / "home"
        if name == "year" and options.home:
            shutil.copytree(options.home / "data", home / "data", ignore=shutil.ignore_patterns("backups"))
        else:
            asyncio.run(build(home, shape))
        asyncio.run(embed_memories(home / "data"))
        live = LiveCast(home, lambda app: stack.enter_context(serving(app)), size=shape.characters, **shape.settings)
        live.set_env(GREENROOM_TOKEN=_TOKEN, GREENROOM_LEASE_SECONDS="", MOLTBOOK_API_TIMEOUT="")
        live.sandbox.world.rules["read"] = ((), ())  # no owner runs sessions back to back
        live.models.model.random.seed("anew")  # or it would repeat the texts that the home was built with
        forget_accounts(home)
        add_pip(live, lambda app: stack.enter_context(serving(app)))
        props = Props(live, scratch, postgres)
        print(f"{name}: {(home / 'data' / 'greenroom.db').stat().st_size / 1e6:,.0f} MB", flush=True)
        routes = asyncio.run(time_routes(live, props, [*filter(is_wanted, ROUTES)], options.runs))
        routes |= asyncio.run(time_tools(live, props, [*filter(is_wanted, TOOLS)], options.runs))
        commands = [words for words in filter(is_wanted, COMMANDS) if postgres or words != MOVE]
        runs = range(options.runs)
        return {words: median(time_command(live, props, words) for _ in runs) for words in commands} | routes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", nargs="?", type=Path, help="a home of `wren`, whose data stand in for the year's")
    parser.add_argument("--homes", nargs="+", choices=SHAPES, default=[*SHAPES])
    parser.add_argument("--only", default="", metavar="PATTERN", help="time only the lines that match")
    parser.add_argument("--runs", type=int, default=3, help="of which the median is given")
    options = parser.parse_args()
    _refuse(untimed_commands())
    # As an installer does. Under PYTHONDONTWRITEBYTECODE, each command would otherwise compile all that it imports.
    compileall.compile_dir(greenroom.__path__[0], quiet=1)
    with ExitStack() as stack:
        postgres = stack.enter_context(Cluster()).server if POSTGRES_BIN else None
        columns = {name: measure(name, options, postgres) for name in options.homes}
    print(f"\n{f'Milliseconds, median of {options.runs}':52}", *(f"{name:>8}" for name in columns))
    for line in next(iter(columns.values())):
        label = re.sub(r" {empty_\w+}", "", line)
        print(f"{label:52}", *(f"{times[line]:8,.0f}" for times in columns.values()))
    print(f"Not timed, since they run until stopped: {', '.join(ENDLESS)}, and `run` without --once.")
    if not postgres:
        print("Not timed, since TEST_POSTGRES_BIN is not set: move-database.")


if __name__ == "__main__":
    main()
