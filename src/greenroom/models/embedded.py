"""A model that runs in this process, from the Hugging Face hub, a folder or a GGUF file."""

import json
import os
import threading
from pathlib import Path
from typing import Any

from greenroom.core.proxies import network_settings_problem
from greenroom.core.text import one_line
from greenroom.core.threads import in_own_thread
from greenroom.models.backend import CUT_OFF, LOCAL_TEMPERATURE, Completion, ModelDown, Request

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def _with_whole_strings(schema: Any) -> Any:
    """A small model opens a quotation with a bare `"`, which ends the string. This leaves it no such choice."""
    if isinstance(schema, list):
        return [_with_whole_strings(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") == "string" and "enum" not in schema:
        return {**schema, "pattern": r"^((.|\n)*[^ ,:(\n])?$"}
    return {key: _with_whole_strings(part) for key, part in schema.items()}


class Embedded:
    def __init__(self, model: str, home: Path) -> None:
        self._model = model
        self._path = home / Path(model).expanduser()
        self._runner: Any = None
        self._loading = threading.Lock()

    def _folder(self) -> str:
        if self._path.is_dir():
            return str(self._path)
        from huggingface_hub import snapshot_download

        files = ["*.json", "*.jinja", "model*.safetensors"]
        return str(snapshot_download(self._model, allow_patterns=files, ignore_patterns=["*/*"]))

    def _load(self) -> Any:
        os.environ.setdefault("RUST_LOG", "error")
        import mistralrs

        if self._path.suffix.lower() != ".gguf":
            return mistralrs.Runner(mistralrs.Which.Plain(model_id=self._folder()), in_situ_quant="Q8_0")  # type: ignore[arg-type]
        if not self._path.is_file():
            raise FileNotFoundError(f"{self._path} does not exist")
        which = mistralrs.Which.GGUF(quantized_model_id=str(self._path.parent), quantized_filename=self._path.name)
        return mistralrs.Runner(which)  # type: ignore[arg-type]

    def _generate(self, request: Request) -> Completion:
        with self._loading:
            try:
                self._runner = self._runner or self._load()
            except Exception as error:
                cause = network_settings_problem() or one_line(str(error), 200)
                raise ModelDown(
                    f"the model {self._model} could not be loaded: {cause.rstrip('.')}. "
                    "`local:` takes a Hugging Face id, a folder or a GGUF file."
                ) from error
        from mistralrs import ChatCompletionRequest

        # Free whitespace lets a small model pad its answer until it is cut off.
        guidance = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        try:
            response = self._runner.send_chat_completion_request(
                ChatCompletionRequest(
                    model="default",
                    messages=[{"role": m["role"], "content": m["content"]} for m in request.messages],
                    max_tokens=request.max_tokens,
                    temperature=LOCAL_TEMPERATURE if request.temperature is None else request.temperature,
                    top_p=0.9,
                    grammar_type="json_schema",
                    grammar=json.dumps({**_with_whole_strings(request.schema), "x-guidance": guidance}),
                    enable_thinking=False,
                )
            )
        except ValueError as error:
            return Completion("", problem=f"the model failed: {one_line(str(error), 200)}")
        choice, usage = response.choices[0], response.usage
        problem = CUT_OFF if choice.finish_reason == "length" else None
        return Completion(choice.message.content or "", usage.prompt_tokens, usage.completion_tokens, problem=problem)

    async def complete(self, request: Request) -> Completion:
        return await in_own_thread(lambda: self._generate(request))
