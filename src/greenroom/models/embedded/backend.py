"""The back end, which starts the engine at its first call and again after it has ended."""

import asyncio
import json
import subprocess
import sys
import tempfile
import threading
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from greenroom.core.proxies import network_settings_problem
from greenroom.core.text import one_line
from greenroom.core.threads import in_own_thread
from greenroom.models.backend import CUT_OFF, Completion, Fault, ModelDown, Request
from greenroom.models.embedded import engine

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
_TEMPERATURE = 0.4
"""Any warmer, and a model of this size garbles what it has read."""
SPELLINGS = "`local:` takes a Hugging Face id, a folder or a GGUF file."
# Free whitespace lets a small model pad its answer until it is cut off.
_GUIDANCE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def _with_whole_strings(schema: Any) -> Any:
    """A small model opens a quotation with a bare `"`, which ends the string. This leaves it no such choice."""
    if isinstance(schema, list):
        return [_with_whole_strings(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") == "string" and "enum" not in schema:
        return {**schema, "pattern": r"^((.|\n)*[^ ,:(\n])?$"}
    return {key: _with_whole_strings(part) for key, part in schema.items()}


def _body(request: Request) -> dict[str, Any]:
    schema = {**_with_whole_strings(request.schema), "x-guidance": _GUIDANCE}
    return {
        "messages": request.messages,
        "max_tokens": request.max_tokens,
        "temperature": _TEMPERATURE if request.temperature is None else request.temperature,
        "top_p": 0.9,
        "grammar": f"%llguidance {{}}\nstart: %json {json.dumps(schema)}",
        "chat_template_kwargs": {"enable_thinking": False},
    }


def _completion(answer: dict[str, Any]) -> Completion:
    if error := answer.get("error"):
        if error.get("type") == "exceed_context_size_error":
            problem = f"the prompt has {error['n_prompt_tokens']:,} tokens, and the model reads {error['n_ctx']:,}"
            return Completion("", problem=problem, fault=Fault.PROMPT, is_free=True)
        problem = f"the model failed: {one_line(error['message'], 200)}"
        return Completion("", problem=problem, fault=Fault.UNCLEAR, fix="Name another model.", is_free=True)
    choice, usage = answer["choices"][0], answer["usage"]
    counts = usage["prompt_tokens"], usage["completion_tokens"], usage["prompt_tokens_details"]["cached_tokens"]
    is_cut = choice["finish_reason"] == "length"
    return Completion(choice["message"]["content"] or "", *counts, problem=CUT_OFF if is_cut else None)


class _Engine:
    """A running `engine.py`. Its methods raise `ChildProcessError` once it has ended."""

    def __init__(self, model: Path) -> None:
        held = ExitStack()
        self.close = weakref.finalize(self, held.close)
        folder = held.enter_context(tempfile.TemporaryDirectory(prefix="greenroom-"))
        self._log = Path(folder) / "log"
        with self._log.open("ab") as log:
            # In a group of its own, so that a Ctrl-C reaches only Greenroom.
            command, pipe = [sys.executable, "-P", engine.__file__, str(model.absolute())], subprocess.PIPE
            self.process = subprocess.Popen(  # noqa: S603
                command, stdin=pipe, stdout=pipe, stderr=log, cwd=folder, process_group=0
            )
        held.enter_context(suppress(BrokenPipeError))  # from closing its input
        held.enter_context(self.process)
        held.callback(self.process.kill)
        self._read()

    def _read(self) -> Any:
        assert self.process.stdout
        if (line := self.process.stdout.readline()).endswith(b"\n"):
            self._log.write_bytes(b"")  # only after an answer, or the reason for an early end would be lost
            return json.loads(line)
        status = self.process.wait()
        said = self._log.read_text(errors="replace").strip()
        self.close()
        raise ChildProcessError(f"llama.cpp ended with status {status}. {said}".strip())

    def ask(self, body: dict[str, Any]) -> Any:
        assert self.process.stdin
        with suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps(body).encode() + b"\n")
            self.process.stdin.flush()
        return self._read()


class Embedded:
    def __init__(self, model: str, home: Path) -> None:
        self._model = model
        self._home = home
        self._engine: _Engine | None = None
        self._starting = threading.Lock()
        self._turn = asyncio.Lock()

    def _start(self) -> None:
        from greenroom.models.embedded.files import gguf_file

        with self._starting:
            if self._engine and self._engine.process.poll() is None:
                return
            try:
                self._engine = _Engine(gguf_file(self._model, self._home))
            except Exception as error:
                cause = network_settings_problem() or one_line(str(error), 300)
                raise ModelDown(
                    f"the model {self._model} could not be loaded: {cause.rstrip('.')}. {SPELLINGS}"
                ) from error

    def close(self) -> None:
        """Ends the engine, as the end of this process does too."""
        if running := self._engine:
            self._engine = None
            running.close()

    async def complete(self, request: Request) -> Completion:
        async with self._turn:
            await in_own_thread(self._start)
            running = self._engine
            assert running
            try:
                return _completion(await in_own_thread(lambda: running.ask(_body(request))))
            except ChildProcessError as error:
                return _completion({"error": {"message": str(error)}})
            except asyncio.CancelledError:
                self.close()  # nothing else interrupts the reading of a prompt
                raise
