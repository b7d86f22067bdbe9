"""A model server's address, and the sorting of its failures."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from greenroom.core.errors import NotSent, ServiceError
from greenroom.core.http import Http, Reply
from greenroom.core.patterns import lazy_pattern
from greenroom.core.text import one_line, printable
from greenroom.models.backend import CUT_OFF, Completion, Fault, ModelDown

REFUSED = "the model refused"
TOO_LONG = "the prompt is too long for"
_MOST_TOKENS = 100_000_000
_DECLINED = (503, 529)
# These only spare a probe: a refusal in other words is found out by one.
_OVERFLOW = lazy_pattern(r"context[ _](?:length|window|size)|(?:prompt|input) is too long|input token count", re.I)
_FLAGGED = lazy_pattern(
    r"invalid_prompt|content[ _](?:filter|policy)|moderation|flagged_input|prohibited_content", re.I
)
_UNFINISHED = lazy_pattern(r"json_validate_failed|could not finish the message", re.I)


def dig(value: Any, *path: str | int) -> Any:
    """What lies at a path in a JSON value, or None."""
    for step in path:
        try:
            value = value[step] if isinstance(value, dict | list) else None  # type: ignore[index]
        except (LookupError, TypeError):
            return None
    return value


def count(value: Any, *path: str) -> int | None:
    """A number of tokens in a reply, or None for anything else."""
    found = dig(value, *path)
    return int(found) if isinstance(found, int | float) and 0 <= found < _MOST_TOKENS else None


def text_of(content: Any) -> str:
    """The text of a message, which may come in parts, without its thinking."""
    parts = content if isinstance(content, list) else [content]
    texts = (dig(part, "text") if dig(part, "type") in ("text", "output_text") else part for part in parts)
    return "".join(text for text in texts if isinstance(text, str))


def _complaint(reply: Reply) -> str:
    detail = dig(reply.json, 0) or reply.json
    for key in ("error", "message"):
        detail = dig(detail, key) or detail
    return printable(one_line(str(detail or reply.body.decode(errors="replace")), 300)).rstrip(".") + "."


@dataclass(frozen=True)
class Endpoint:
    http: Http
    url: str
    headers: Mapping[str, str]
    seconds: float
    name: str
    fix_address: str
    fix_key: str
    fix_model: str

    async def describe(self, model: str) -> Reply | None:
        """What the server says of a model. None if it does not answer."""
        with suppress(ServiceError):
            return await self.http.request("POST", self.url, json={"model": model}, headers=self.headers, seconds=5)
        return None

    async def call(
        self,
        body: Mapping[str, Any],
        read: Callable[[Any], Completion],
        adapt: Callable[[str], bool] = lambda objection: False,
    ) -> Completion:
        """Posts a request. `read` takes any reply's JSON, and `adapt` says whether a refusal was of an option."""
        try:
            reply = await self.http.request("POST", self.url, json=body, headers=self.headers, seconds=self.seconds)
        except NotSent as error:
            raise ModelDown(f"{self.name} is not answering: {error}. {self.fix_address}") from error
        except ServiceError as error:
            problem = f"{self.name} gave no answer: {error}."
            return Completion("", None, None, problem=problem, fault=Fault.UNCLEAR, fix=self.fix_address)
        completion = read(reply.json)
        if reply.status != 200:
            return self._failure(reply, reply.status, completion, adapt)
        if completion.fault is not Fault.UNCLEAR:
            return completion
        # OpenRouter puts an error that comes after the headers into a 200.
        if 400 <= (status := count(reply.json, "error", "code") or 0) < 600:
            return self._failure(reply, status, completion, adapt)
        problem = f"{self.name} sent an unexpected reply: {_complaint(reply)}"
        return replace(completion, problem=problem, fix=self.fix_address)

    def _failure(self, reply: Reply, status: int, usage: Completion, adapt: Callable[[str], bool]) -> Completion:
        words, said = reply.body[:4000].decode(errors="replace"), _complaint(reply)
        fixes = {401: self.fix_key, 402: "Check the account's credit.", 404: self.fix_model, 429: ""}
        failed = replace(usage, text="", problem=f"{self.name} answered {status}: {said}", fault=Fault.UNCLEAR)
        is_billed = bool(usage.prompt_tokens or usage.answer_tokens)
        if status in fixes and not is_billed:
            raise ModelDown(f"{failed.problem} {fixes[status]}".strip(), reply.retry_after)
        if not 400 <= status < 500:
            is_free = not is_billed and (status in _DECLINED or 300 <= status < 400)
            return replace(failed, is_free=is_free, fix=self.fix_address if status < 400 else "")
        if _UNFINISHED.search(words):
            return replace(failed, problem=CUT_OFF, fault=Fault.ANSWER, thought=True)
        if not is_billed:  # nothing was written, but some providers charge for reading what they refuse
            failed = replace(failed, prompt_tokens=0, answer_tokens=0)
        if status == 413 or _OVERFLOW.search(words):
            return replace(failed, problem=f"{TOO_LONG} {self.name}: {said}", fault=Fault.PROMPT)
        if _FLAGGED.search(words):
            return replace(failed, problem=f"{self.name} refused the prompt: {said}", fault=Fault.PROMPT)
        if status in (400, 422) and adapt(words):
            return replace(failed, fault=Fault.FORM, is_free=not is_billed)
        return replace(failed, fix=self.fix_key if status == 403 else "")
