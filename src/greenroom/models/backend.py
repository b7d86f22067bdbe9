"""What every model back end speaks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Literal, Protocol, TypedDict

from greenroom.core.errors import GreenroomError
from greenroom.core.pictures import PictureFile

LOCAL_TEMPERATURE = 0.7
CUT_OFF = "the answer was cut off"


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    schema: Mapping[str, Any]
    max_tokens: int
    temperature: float | None = None
    is_probe: bool = False
    """Whether the prompt is known to be harmless, so that a failure is the server's."""
    pictures: Sequence[PictureFile] = ()
    """They go with the last message."""


def with_parts(messages: Sequence[Message], parts: Sequence[Mapping[str, Any]]) -> list[Any]:
    """The messages, with further parts before the text of the last."""
    *earlier, last = messages
    return [*earlier, {**last, "content": [*parts, {"type": "text", "text": last["content"]}]} if parts else last]


class Fault(Enum):
    """What a call's problem is to be blamed on."""

    ANSWER = auto()
    """The model wrote something unusable, and may do better."""
    PROMPT = auto()
    """The provider will not take this prompt."""
    FORM = auto()
    """The server refused an option, which the back end will leave out from here on."""
    UNCLEAR = auto()
    """Either the prompt or the server."""


@dataclass(frozen=True)
class Completion:
    """What came of one call. A count of None is unknown, and so the most it could be; one of 0 is estimated."""

    text: str
    prompt_tokens: int | None = 0
    answer_tokens: int | None = 0
    cached_tokens: int = 0
    problem: str | None = None
    """Why there is no usable text."""
    fault: Fault = Fault.ANSWER
    fix: str = ""
    """What the owner should do if the problem proves to be the server's."""
    cache_write_tokens: int = 0
    dollars: float = 0.0
    """The provider's own figure, where it gives one."""
    is_free: bool = False
    """Whether the call was surely not billed."""
    thought: bool = False
    """Whether the model spent tokens on reasoning."""


class Backend(Protocol):
    async def complete(self, request: Request) -> Completion:
        """Makes one call. Raises `ModelDown` only for an outage in which nothing was billed."""


class ModelDown(GreenroomError):
    """No prompt can be answered for now. The message gives the fix."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after or 60.0
