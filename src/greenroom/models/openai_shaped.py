"""Servers that speak OpenAI's chat completions."""

from dataclasses import replace
from functools import partial
from typing import Any

from greenroom.models.backend import CUT_OFF, Completion, Fault, Request, with_parts
from greenroom.models.dialect import Dialect, Form
from greenroom.models.endpoint import REFUSED, Endpoint, count, dig, text_of
from greenroom.models.schema import with_schema_in_prompt

_REFUSALS = ("content_filter", "refusal", "safety", "prohibited", "blocklist", "recitation", "sensitive")


def _usage(usage: Any) -> Completion:
    prompt, answer = count(usage, "prompt_tokens"), count(usage, "completion_tokens")
    reasoning = count(usage, "completion_tokens_details", "reasoning_tokens") or 0
    if total := count(usage, "total_tokens"):  # some servers count reasoning only here
        prompt = prompt or max(total - (answer or 0), 0)
        answer = max(answer or 0, total - prompt) or answer
    elif answer is not None and reasoning > answer:
        answer += reasoning
    cost = dig(usage, "cost")
    return Completion(
        "",
        prompt,
        answer,
        count(usage, "prompt_tokens_details", "cached_tokens") or 0,
        cache_write_tokens=count(usage, "prompt_tokens_details", "cache_write_tokens") or 0,
        dollars=float(cost) if isinstance(cost, int | float) and 0 < cost < 1000 else 0.0,
        thought=reasoning > 0,
    )


class OpenAIShaped:
    def __init__(self, endpoint: Endpoint, model: str, limit_field: str, temperature: float | None) -> None:
        self._endpoint = endpoint
        self._model = model
        self._temperature = temperature
        self._dialect = Dialect(Form(("none", "low"), ("json_schema", "json_object"), limit_field))

    def _body(self, request: Request, form: Form) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._model,
            form.limit_field: request.max_tokens,
            "messages": with_schema_in_prompt(request),
        }
        temperature = self._temperature if request.temperature is None else request.temperature
        if form.has_temperature and temperature is not None:
            body["temperature"] = temperature
        if form.efforts:
            body["reasoning_effort"] = form.efforts[0]
        if "json_schema" in form.formats:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body |= {"messages": request.messages, "response_format": {"type": "json_schema", "json_schema": schema}}
        elif form.formats:
            body["response_format"] = {"type": form.formats[0]}
        # In low detail a picture has a small price that is known beforehand.
        urls = ({"url": f"data:{each.media_type};base64,{each.base64}", "detail": "low"} for each in request.pictures)
        return body | {
            "messages": with_parts(body["messages"], [{"type": "image_url", "image_url": url} for url in urls])
        }

    def _read(self, reply: Any) -> Completion:
        choice, usage = dig(reply, "choices", 0), _usage(dig(reply, "usage"))
        message, finish = dig(choice, "message"), str(dig(choice, "finish_reason")).lower()
        content, refusal = dig(message, "content"), dig(message, "refusal") or dig(message, "content", 0, "refusal")
        if refusal or finish.startswith(_REFUSALS):
            return replace(usage, text=text_of(refusal or content), problem=REFUSED, fault=Fault.PROMPT)
        if finish == "error" or not (isinstance(message, dict) or finish == "length"):
            return replace(usage, fault=Fault.UNCLEAR)
        self._dialect.is_proven = True
        text = text_of(content)
        if not dig(reply, "usage") and "Authorization" not in self._endpoint.headers:
            usage = Completion("")  # a server that takes no key sends no bill, so an estimate will do
        thinking = dig(message, "reasoning") or dig(message, "reasoning_content") or dig(content, 0, "thinking")
        thought = usage.thought or bool(thinking) or "<think>" in text
        return replace(usage, text=text, problem=CUT_OFF if finish == "length" else None, thought=thought)

    async def complete(self, request: Request) -> Completion:
        form = self._dialect.form
        adapt = partial(self._dialect.adapt, form, request)
        return await self._endpoint.call(self._body(request, form), self._read, adapt)
