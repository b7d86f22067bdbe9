"""Reads the answers of Jupiter and of the node. Errors quote neither: a server's words can hold a key or a lure."""

from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from greenroom.core.clock import DAY, MINUTE
from greenroom.core.errors import AccountProblem, NotSent, RateLimited, Uncertain
from greenroom.core.http import Http, Reply

T = TypeVar("T")
Verdict = Callable[[Reply], None]
_SECONDS = 20.0


class Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, allow_inf_nan=False)


async def fetch(
    http: Http, service: str, method: str, url: str, *, fix: str, verdict: Verdict | None = None, **options: Any
) -> Any:
    """Returns the reply's JSON. What `verdict` lets by may be retried: it changes nothing, or repeats signed bytes."""
    try:
        reply = await http.request(method, url, seconds=_SECONDS, **options)
    except Uncertain as error:
        raise NotSent(str(error)) from None
    if reply.status == 429:
        raise RateLimited(f"{service} asks for a pause", min(reply.retry_after or MINUTE, DAY))
    if verdict:
        verdict(reply)
    if reply.status in (401, 403) and reply.json is not None:
        raise AccountProblem(f"{service} refused access (HTTP {reply.status}); check {fix}")
    if reply.status != 200 or reply.json is None:
        raise NotSent(f"{service} answered HTTP {reply.status}{', and not in JSON' if reply.json is None else ''}")
    return reply.json


def parsed(shape: type[T], value: object, service: str) -> T:
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError:
        raise NotSent(f"{service} sent an answer that cannot be read", retry_after=120) from None
