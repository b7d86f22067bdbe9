"""What every model back end speaks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypedDict, TypeVar

from pydantic import BaseModel, ValidationError

from greenroom.core.errors import GreenroomError, ServiceError
from greenroom.core.http import Http, Reply
from greenroom.core.text import one_line

ReplyT = TypeVar("ReplyT", bound=BaseModel)
LOCAL_TEMPERATURE = 0.7


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    schema: Mapping[str, Any]
    max_tokens: int
    temperature: float | None = None


@dataclass(frozen=True)
class Completion:
    text: str
    prompt_tokens: int = 0
    answer_tokens: int = 0
    cached_tokens: int = 0
    problem: str | None = None
    """Why the text is unusable: it was cut off or refused."""


class Backend(Protocol):
    async def complete(self, request: Request) -> Completion: ...


class ModelDown(GreenroomError):
    """No answer is to be had now. The message gives the fix."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after or 60.0


CUT_OFF = "the answer was cut off"


@dataclass(frozen=True)
class Endpoint:
    """A model server's address, with what to tell the owner when it fails."""

    http: Http
    url: str
    headers: Mapping[str, str]
    seconds: float
    name: str
    fix_address: str
    fix_key: str

    async def post(self, body: Mapping[str, Any]) -> Reply:
        try:
            return await self.http.request("POST", self.url, json=body, headers=self.headers, seconds=self.seconds)
        except ServiceError as error:
            raise ModelDown(f"{self.name} is not answering: {error}. {self.fix_address}") from error

    def parse(self, reply: Reply, shape: type[ReplyT], fix_model: str) -> ReplyT:
        if reply.status != 200:
            fix = {401: self.fix_key, 402: "Check the account's credit.", 403: self.fix_key, 404: fix_model}
            message = f"{self.name} answered {reply.status}: {complaint(reply)} {fix.get(reply.status, '')}"
            raise ModelDown(message.strip(), reply.retry_after)
        try:
            return shape.model_validate(reply.json)
        except ValidationError:
            raise ModelDown(f"{self.name} sent an unexpected reply: {complaint(reply)} {self.fix_address}") from None


def complaint(reply: Reply) -> str:
    detail = reply.json
    for key in ("error", "message"):
        if isinstance(detail, dict):
            detail = detail.get(key, detail)
    return one_line(str(detail or reply.body.decode(errors="replace")), 300).rstrip(".") + "."
