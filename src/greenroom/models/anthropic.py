"""Anthropic's Messages API."""

from dataclasses import replace
from functools import partial
from typing import Any

from greenroom.models.backend import CUT_OFF, Completion, Fault, Request, with_parts
from greenroom.models.dialect import Dialect, Form
from greenroom.models.endpoint import REFUSED, TOO_LONG, Endpoint, count, dig, text_of
from greenroom.models.schema import with_schema_in_prompt

VERSION = "2023-06-01"
_STOPS = {
    "refusal": (REFUSED, Fault.PROMPT),
    "model_context_window_exceeded": (f"{TOO_LONG} the model", Fault.PROMPT),
    "max_tokens": (CUT_OFF, Fault.ANSWER),
}


def _without_item_limits(schema: Any) -> Any:
    """The API refuses `maxItems`, so the limit is put in words."""
    if isinstance(schema, list):
        return [_without_item_limits(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: _without_item_limits(part) for key, part in schema.items()}
    if kept.get("type") == "array" and "maxItems" in kept:
        kept["description"] = f"{kept.get('description', '')} At most {kept.pop('maxItems')}.".strip()
    return kept


class Anthropic:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint = endpoint
        self._model = model
        self._dialect = Dialect(Form(("low",), ("json_schema",)))

    def _body(self, request: Request, form: Form) -> dict[str, Any]:
        messages = request.messages if form.formats else with_schema_in_prompt(request)
        turns = [message for message in messages if message["role"] != "system"]
        sources = ({"type": "base64", "media_type": each.media_type, "data": each.base64} for each in request.pictures)
        turns = with_parts(turns, [{"type": "image", "source": source} for source in sources])
        body: dict[str, Any] = {"model": self._model, "max_tokens": request.max_tokens, "messages": turns}
        if stable := "\n\n".join(message["content"] for message in messages if message["role"] == "system"):
            body["system"] = [{"type": "text", "text": stable, "cache_control": {"type": "ephemeral"}}]
        if form.has_temperature and request.temperature is not None:
            body["temperature"] = min(request.temperature, 1.0)
        output: dict[str, Any] = {"effort": form.efforts[0]} if form.efforts else {}
        if form.formats:
            output["format"] = {"type": "json_schema", "schema": _without_item_limits(dict(request.schema))}
        return body | ({"output_config": output} if output else {})

    def _read(self, reply: Any) -> Completion:
        usage, content = dig(reply, "usage"), dig(reply, "content")
        read, written = (count(usage, f"cache_{kind}_input_tokens") or 0 for kind in ("read", "creation"))
        fresh = count(usage, "input_tokens")
        prompt = None if fresh is None else fresh + read + written
        billed = Completion(text_of(content), prompt, count(usage, "output_tokens"), read, cache_write_tokens=written)
        problem, fault = _STOPS.get(str(dig(reply, "stop_reason")), (None, Fault.ANSWER))
        if not problem and not isinstance(content, list):
            return replace(billed, fault=Fault.UNCLEAR)
        self._dialect.is_proven = True
        return replace(billed, problem=problem, fault=fault, thought=dig(content, 0, "type") == "thinking")

    async def complete(self, request: Request) -> Completion:
        form = self._dialect.form
        adapt = partial(self._dialect.adapt, form, request)
        return await self._endpoint.call(self._body(request, form), self._read, adapt)
