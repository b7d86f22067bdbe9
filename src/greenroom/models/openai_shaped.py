"""Servers that speak OpenAI's chat completions."""

import json
from typing import Any

from pydantic import BaseModel, Field

from greenroom.models.backend import CUT_OFF, Completion, Endpoint, Request, complaint
from greenroom.models.schema import with_schema_in_prompt

# Reasoning is billed within the answer's limit, though it is never shown.
REASONING_ALLOWANCE = 2000


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Details(BaseModel):
    cached_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0
    prompt_tokens_details: _Details | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class OpenAIShaped:
    def __init__(self, endpoint: Endpoint, model: str, limit_field: str, temperature: float | None) -> None:
        self._endpoint = endpoint
        self._model = model
        self._limit_field = limit_field
        self._temperature = temperature
        self._has_schemas = True

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._model, self._limit_field: request.max_tokens}
        if (temperature := self._temperature if request.temperature is None else request.temperature) is not None:
            body["temperature"] = temperature
        if self._has_schemas:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            return body | {
                "messages": request.messages,
                "response_format": {"type": "json_schema", "json_schema": schema},
            }
        return body | {"messages": with_schema_in_prompt(request), "response_format": {"type": "json_object"}}

    async def complete(self, request: Request) -> Completion:
        reply = await self._endpoint.post(self._body(request))
        if reply.status == 400:
            objection = json.dumps(reply.json)
            if "json_validate_failed" in objection or "content_filter" in objection:
                return Completion("", problem=f"the server refused the answer: {complaint(reply)}")
            # Older models, such as gpt-4-turbo and most on Groq, have JSON mode but no schemas.
            if self._has_schemas and "json_schema" in objection:
                self._has_schemas = False
                return await self.complete(request)
        answer = self._endpoint.parse(reply, _Reply, "Check the model's name and the base URL.")
        choice, usage = answer.choices[0], answer.usage or _Usage()
        problem = None
        if choice.message.refusal or choice.finish_reason == "content_filter":
            problem = "the model refused"
        elif choice.finish_reason == "length":
            problem = CUT_OFF
        return Completion(
            choice.message.content or choice.message.refusal or "",
            usage.prompt_tokens,
            # Some servers count reasoning only in the total.
            max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens),
            (usage.prompt_tokens_details or _Details()).cached_tokens or 0,
            problem,
        )
