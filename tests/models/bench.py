"""A character whose model is behind a real server on loopback."""

import inspect
import json

from pydantic import BaseModel
from sqlalchemy import select
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from greenroom.character.environment import Environment
from greenroom.core.labels import FROM_OWNER
from greenroom.models.asking import Question
from greenroom.models.budget import spent
from greenroom.models.providers import Providers
from greenroom.models.schema import strict_schema
from greenroom.store.tables.models import traces

KEY = "sk-test-0123456789abcdefghij"
HELLO = '{"greeting": "hello"}'


class Greeting(BaseModel):
    greeting: str


def chat(content=HELLO, finish="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}


class Bench:
    """A character whose model is behind a server that gives prepared replies, or those of a function of the request."""

    def __init__(self, stage, serve, http, settings, replies, environment):
        self.replies, self.received = list(replies), []
        url = serve(Starlette(routes=[Route("/{path:path}", self._answer, methods=["POST"])]))
        values = {key: value.format(url=url) for key, value in environment.items()}
        self.theatre = stage(settings, resolve_model=Providers(Environment(values), http, None).resolve)
        self.theatre.runtime.redactor.learn(values)

    async def _answer(self, request):
        self.received.append(
            {"path": request.url.path, "key": request.headers.get("authorization"), **await request.json()}
        )
        self.headers = request.headers
        reply = self.replies[0](self.received[-1]) if callable(self.replies[0]) else self.replies.pop(0)
        status, body = await reply if inspect.isawaitable(reply) else reply
        return Response(body, status) if isinstance(body, str) else JSONResponse(body, status)

    async def ask(self, text="Say hello.", **options):
        messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": text}]
        question = Question("test", messages, strict_schema(Greeting), Greeting.model_validate, FROM_OWNER, **options)
        return await self.theatre.runtime.models.ask(self.theatre.cast[0], question)

    def read(self, work):
        with self.theatre.runtime.database.reading() as tx:
            return work(tx)

    @property
    def traces(self):
        return self.read(lambda tx: tx.execute(select(traces)).all())

    @property
    def spent(self):
        return self.read(lambda tx: spent(tx, "wren", self.theatre.clock.now()))


def said(sent):
    return json.dumps(sent["messages"])


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}
