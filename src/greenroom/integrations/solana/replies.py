"""Reads the answers of Jupiter and of the node. Errors quote neither: a server's words can hold a key or a lure."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from greenroom.core.errors import AccountProblem, NotSent, RateLimited, Refused, Uncertain
from greenroom.core.http import Http, Reply

T = TypeVar("T")
_SECONDS = 20.0


class Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, allow_inf_nan=False)


async def fetch(http: Http, service: str, method: str, url: str, *, fix: str, **options: Any) -> Reply:
    """Every failure but a 400 may be retried: these requests change nothing, or repeat the same signed bytes."""
    try:
        reply = await http.request(method, url, seconds=_SECONDS, **options)
    except Uncertain as error:
        raise NotSent(str(error)) from None
    if reply.status == 429:
        raise RateLimited(f"{service} asks for a pause", reply.retry_after or 60)
    if reply.status in (401, 403):
        raise AccountProblem(f"{service} refused access (HTTP {reply.status}); check {fix}")
    if reply.status == 400:
        raise Refused(f"{service} cannot serve this request (HTTP 400)")
    if reply.status != 200:
        raise NotSent(f"{service} answered HTTP {reply.status}")
    return reply


def parsed(shape: type[T], value: object, service: str) -> T:
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError:
        raise NotSent(f"{service} sent an answer that cannot be read", retry_after=120) from None
