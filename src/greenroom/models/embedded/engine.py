"""The program that holds llama.cpp: `engine.py GGUF` answers each line of JSON on its input with another.

It has a process of its own because llama.cpp takes over signals, writes to the terminal and aborts on a bad file.
"""

import json
import os
import queue
import secrets
import sys
import threading
from typing import Any

CONTEXT_TOKENS = 8192
_ERRORS_ONLY = 1


def _threads() -> int | None:
    """None leaves it to llama.cpp, which counts cores that this process may not be allowed to use."""
    if (chosen := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(chosen)
    if sys.platform == "linux" and (allowed := len(os.sched_getaffinity(0))) != os.cpu_count():
        return allowed
    return None


def _load(model: str) -> Any:
    import xllamacpp  # type: ignore[import-untyped]

    params = xllamacpp.CommonParams()
    params.model.path = model
    params.n_ctx = CONTEXT_TOKENS
    params.cache_ram_mib = 512  # for the openings of prompts other than the last
    params.verbosity = _ERRORS_ONLY
    params.warmup = params.ui = False
    if threads := _threads():
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    # The library always listens, so it gets a socket in the private working folder, and a key that nobody is told.
    params.hostnames = ["127.0.0.1" if sys.platform == "win32" else "llama.sock"]
    params.api_keys = [secrets.token_hex()]
    return xllamacpp.Server(params)


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()

    def read() -> None:
        for line in sys.stdin:
            requests.put(line)
        os._exit(0)  # Greenroom has gone, however it ended

    threading.Thread(target=read, daemon=True).start()
    server = _load(sys.argv[1])
    print("{}", file=answers, flush=True)
    while True:
        request = json.loads(requests.get())
        try:
            answer = server.handle_chat_completions(request)
        except (RuntimeError, ValueError) as error:
            answer = {"error": {"message": str(error)}}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
