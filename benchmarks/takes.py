"""Greenroom's own share of a take, with a model that answers at once. Fails above 1.5 s a command or 100 ms a request.

The characters are `wren`, new, and `ergo`, with its notes and 500 memories. The embedding model is the real one.
A server's first take also builds its HTTP client and the gate's patterns, so it is shown but held to no limit.
"""

import compileall
import json
import resource
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx2

import greenroom
from benchmarks._timing import cpu_seconds
from tests.support.models import ModelServer
from tests.support.servers import Command, closed_port, serving, wait_until

LIMITS_MS = {"command": 1500, "page": 100}
POST = "Can two agents settle a payment without trusting each other? I lost a deposit last week, and I want to know."
_TOKEN = "a-token-for-the-benchmark-alone"


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measured(work, cpu, runs):
    """The median milliseconds, and the mean of CPU."""
    times, before = [], cpu()
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return median(times) * 1000, (cpu() - before) * 1000 / runs


def figures(command):
    for name in ("wren", "ergo"):
        command("try", name, POST)  # indexes its notes, as is done once
        for label, words in (("a sample", ()), ("a given post", (POST,))):
            yield "command", name, label, measured(lambda: command("try", name, *words), children_cpu, 3)  # noqa: B023
    port, headers = closed_port(), {"Authorization": f"Bearer {_TOKEN}"}
    client = httpx2.Client(base_url=f"http://127.0.0.1:{port}/api", headers=headers, timeout=120)

    def is_up():
        try:
            return client.get("/pulse")
        except httpx2.ConnectError:
            return None

    with client, command.running("web", "--port", port) as server:
        wait_until(is_up)
        for name in ("wren", "ergo"):
            body = {"text": client.get(f"/workshop/{name}/file").json()["text"] + "Be brief.", "cue": {"text": POST}}
            ask = lambda: client.post(f"/workshop/{name}/take", json=body).raise_for_status()  # noqa: B023, E731
            time.sleep(5)  # as an owner reads the file, which has set the server loading what it will need
            yield "page", name, "the first", measured(ask, lambda: cpu_seconds(server), 1)
            yield "page", name, "later ones", measured(ask, lambda: cpu_seconds(server), 20)


def main():
    compileall.compile_dir(greenroom.__path__[0], quiet=1)
    slow = []
    with tempfile.TemporaryDirectory() as folder, serving(ModelServer().app) as address:
        command, memories = Command(home := Path(folder)), Path(folder, "memories.jsonl")
        for name in ("wren", "ergo"):
            command("init", name)
        (home / ".env").write_text(f"OPENAI_BASE_URL={address}/v1\nOPENAI_MODEL=scripted\nGREENROOM_TOKEN={_TOKEN}\n")
        lines = (json.dumps({"content": f"Agent {n} paid {n * 7} for task {n * 13}."}) for n in range(500))
        memories.write_text("\n".join(lines))
        command("memory", "add", "ergo", "--file", memories)
        for face, name, label, (taken, cpu) in figures(command):
            print(f"{face:8} {name}, {label:14} {taken:6,.0f} ms   CPU {cpu:6,.0f} ms", flush=True)
            slow += [f"{face} ({name}, {label})"] if taken > LIMITS_MS[face] and label != "the first" else []
    sys.exit(f"Too slow: {', '.join(slow)}" if slow else 0)


if __name__ == "__main__":
    main()
