"""The embedded model: conversion, load, seconds a comment and peak memory, with Greenroom's prompts on real posts.

`python -m benchmarks.embedded [MODEL] [--comments N] [--convert]`. The x86 wheel of llama.cpp is built for AVX2 and
uses nothing newer. NumPy, which converts, is held to AVX2 by `--avx2`. `OMP_NUM_THREADS` sets llama.cpp's threads.
"""

import argparse
import asyncio
import os
import resource
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", nargs="?")
parser.add_argument("--comments", type=int, default=5)
parser.add_argument("--convert", action="store_true", help="convert afresh, to time it")
parser.add_argument("--avx2", action="store_true")


async def comment_requests(count):
    """What Wren's sessions ask, recorded from a scripted model."""
    from benchmarks._data import data_file
    from greenroom.character.files import BUNDLED
    from greenroom.character.markdown import read_markdown
    from greenroom.models.embedded.backend import DEFAULT_MODEL
    from greenroom.models.providers import Model
    from greenroom.models.scripted import Scripted
    from tests.support.theatre import Theatre

    requests = []

    class Recording(Scripted):
        async def complete(self, request):
            if "comment_post" in str(request.schema) and "create_post" not in str(request.schema):
                requests.append(request)
            return await super().complete(request)

    wren, model = read_markdown(BUNDLED / "wren.md"), Model(f"local:{DEFAULT_MODEL}", Recording(0), "local")
    with tempfile.TemporaryDirectory() as folder:
        character = {**wren.settings, "persona": wren.persona, "prompting": "guided"}
        theatre = Theatre(Path(folder), character, posts=data_file("posts.jsonl"), resolve_model=lambda *_: model)
        for _ in range(100):
            if len(requests) < count:
                await theatre.play(0.5)
        await theatre.close()
    return requests[:count]


def used(who):
    """CPU seconds and peak gigabytes."""
    usage = resource.getrusage(who)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


async def main(options):
    import xllamacpp

    from greenroom.models.backend import Request
    from greenroom.models.embedded.backend import DEFAULT_MODEL, Embedded
    from greenroom.models.embedded.files import gguf_file, place_of

    name, home = options.model or DEFAULT_MODEL, Path.cwd()
    print(f"{name}\n{xllamacpp.get_system_info()}")
    if options.convert and not Path(name).expanduser().is_file():
        place_of(name, home).unlink(missing_ok=True)
    started, before = time.perf_counter(), time.process_time()
    size = gguf_file(name, home).stat().st_size
    cpu, peak = used(resource.RUSAGE_SELF)
    print(
        f"Any download and conversion: {time.perf_counter() - started:.1f} s ({cpu - before:.1f} s of CPU), "
        f"peak {peak:.2f} GB, file {size / 1e9:.2f} GB"
    )
    requests, model, seconds = await comment_requests(options.comments), Embedded(name, home), []
    started = time.perf_counter()
    await model.complete(Request([{"role": "user", "content": "Hi"}], {"type": "object"}, 1))
    print(f"Load and first token: {time.perf_counter() - started:.1f} s")
    for request in requests:
        started = time.perf_counter()
        answer = await model.complete(request)
        seconds.append(time.perf_counter() - started)
        print(
            f"\n{request.messages[-1]['content'][:500]}\n→ {answer.problem or answer.text}\n{seconds[-1]:.1f} s: "
            f"{answer.prompt_tokens} tokens read ({answer.cached_tokens} cached), {answer.answer_tokens} written",
            flush=True,
        )
    model.close()  # the engine's use is counted only when it has ended
    (cpu, engine_peak), (_, peak) = used(resource.RUSAGE_CHILDREN), used(resource.RUSAGE_SELF)
    print(
        f"\nA comment: median {median(seconds):.1f} s, {min(seconds):.1f} to {max(seconds):.1f} s. "
        f"The engine: {cpu:.0f} s of CPU in all, peak {engine_peak:.2f} GB. Greenroom: peak {peak:.2f} GB."
    )


if __name__ == "__main__":
    arguments = parser.parse_args()
    if arguments.avx2:  # before NumPy is imported, hence the late imports
        os.environ["NPY_ENABLE_CPU_FEATURES"] = "X86_V3"
    asyncio.run(main(arguments))
