"""Reads a network's JSON so that an odd field or item costs only itself."""

import re
from dataclasses import replace
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
)
from pydantic_core import PydanticUseDefault

from greenroom.core.forgiving import Foreign
from greenroom.core.http import Reply

MAX_REPLY_BYTES = 50_000_000
"""Leaves room for a page in which one item is absurdly large."""
UNREADABLE = "its text is empty or could not be read"
_LONGEST_TEXT = 40_000
_DEEPEST = 120
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]|[-+.\deE]{100,}', re.DOTALL)


def pruned(reply: Reply) -> Reply:
    """The reply, with null in place of any nesting or number that is too much for the JSON parser."""
    if reply.json is not None or not reply.body.lstrip().startswith((b"{", b"[")):
        return reply
    body = reply.body.decode(errors="replace").encode()
    kept, start, depth = [], 0, 0
    for token in _TOKEN.finditer(body):
        first = body[token.start()]
        if first in b"[{":
            depth += 1
            if depth == _DEEPEST:
                kept += [body[start : token.start()], b"null"]
        elif first in b"]}":
            start = token.end() if depth == _DEEPEST else start
            depth -= 1
        elif first != ord('"') and depth < _DEEPEST:
            kept += [body[start : token.start()], b"null"]
            start = token.end()
    return replace(reply, body=b"".join([*kept, body[start:]]))


Text = Annotated[str, AfterValidator(lambda text: text[:_LONGEST_TEXT])]
Count = Annotated[int, Field(gt=-(2**31), lt=2**31)]


class Shape(Foreign):
    """A reply, or a part of one."""

    model_config = ConfigDict(frozen=True)


class Lenient(Shape):
    """A shape whose optional fields take their defaults when they are odd."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _default_if_odd(cls, value: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        try:
            return handler(value)
        except ValidationError:
            if cls.model_fields[info.field_name or ""].is_required():
                raise
            raise PydanticUseDefault from None
