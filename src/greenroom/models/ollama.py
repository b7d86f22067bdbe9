"""Ollama's native API, the only one on which the context size can be set and truncation refused."""

from dataclasses import replace
from typing import Any

from greenroom.models.backend import CUT_OFF, LOCAL_TEMPERATURE, Completion, Fault, Request
from greenroom.models.endpoint import TOO_LONG, Endpoint, count, dig, text_of


def always_thinks(model: str) -> bool:
    return "gpt-oss" in model


def _read(reply: Any) -> Completion:
    prompt, answer = count(reply, "prompt_eval_count"), count(reply, "eval_count")
    if not isinstance(message := dig(reply, "message"), dict):
        return Completion("", prompt, answer, fault=Fault.UNCLEAR)
    problem = CUT_OFF if reply.get("done_reason") == "length" or reply.get("done") is False else None
    text, thought = text_of(message.get("content")), bool(message.get("thinking"))
    return Completion(text, prompt or 0, answer or 0, problem=problem, thought=thought)


class Ollama:
    def __init__(self, endpoint: Endpoint, model: str, context_tokens: int, keep_alive: str) -> None:
        self._endpoint = endpoint
        self._model = model
        self._context_tokens = context_tokens
        self._keep_alive = int(keep_alive) if keep_alive.lstrip("-").isdecimal() else keep_alive

    async def complete(self, request: Request) -> Completion:
        temperature = LOCAL_TEMPERATURE if request.temperature is None else request.temperature
        *earlier, last = request.messages
        images = {"images": [each.base64 for each in request.pictures]} if request.pictures else {}
        body = {
            "model": self._model,
            "messages": [*earlier, {**last, **images}],
            "format": request.schema,
            "options": {"num_ctx": self._context_tokens, "num_predict": request.max_tokens, "temperature": temperature},
            "keep_alive": self._keep_alive,
            "think": "low" if always_thinks(self._model) else False,
            "stream": False,
            "truncate": False,
            "shift": False,
        }
        completion = await self._endpoint.call(body, _read)
        if not (completion.problem or "").startswith(TOO_LONG):
            return completion
        problem = (
            f"the prompt does not fit the context of {self._context_tokens:,} tokens that "
            f"{self._endpoint.name} was given. Raise NUM_CTX_OLLAMA in .env, or shorten the persona."
        )
        return replace(completion, problem=problem)
