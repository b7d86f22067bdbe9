"""Scripted models for tests."""

import asyncio
import json

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from greenroom.models.backend import Completion, Request
from greenroom.models.scripted import Scripted


def offered(request):
    """The tools that a step offers, by name, with their schemas. Empty for a call that is not a step."""
    options = request.schema["properties"].get("action", {}).get("anyOf", [])
    return {option["properties"]["tool"]["enum"][0]: option for option in options}


def is_review(request):
    return "fault" in request.schema["properties"]


def prompt_of(request):
    return "\n".join(message["content"] for message in request.messages)


class Puppet(Scripted):
    """Keeps every request. `decide(request)` may return a partial action, a `Completion`, or None for the default."""

    def __init__(self, decide=None, seed=0):
        super().__init__(seed)
        self.decide = decide or (lambda request: None)
        self.requests = []

    async def complete(self, request):
        self.requests.append(request)
        decision = self.decide(request)
        if decision is None:
            return await super().complete(request)
        if isinstance(decision, Completion):
            return decision
        if tools := offered(request):
            schema = tools.get(decision.get("tool")) or next(iter(tools.values()))
            decision = {"action": self.fill(schema) | decision}
        return Completion(json.dumps(decision))

    def offering(self, tool):
        return [request for request in self.requests if tool in offered(request)]


class ModelServer:
    """Serves a scripted model in OpenAI's shape."""

    def __init__(self, model=None):
        self.model = model or Puppet()
        self.delay = lambda request: 0
        self.most_at_once = self._answering = 0
        self.app = Starlette(routes=[Route("/v1/chat/completions", self._chat, methods=["POST"])])

    async def _chat(self, http_request):
        body = await http_request.json()
        request = Request(body["messages"], body["response_format"]["json_schema"]["schema"], body["max_tokens"])
        completion = await self.model.complete(request)
        self._answering += 1
        self.most_at_once = max(self.most_at_once, self._answering)
        await asyncio.sleep(self.delay(request))
        self._answering -= 1
        usage = {"prompt_tokens": completion.prompt_tokens, "completion_tokens": completion.answer_tokens}
        choice = {"message": {"role": "assistant", "content": completion.text}, "finish_reason": "stop"}
        return JSONResponse({"choices": [choice], "usage": usage})
