"""What this process has learnt of a model from its answers."""

from dataclasses import dataclass

from greenroom.models.backend import CUT_OFF, Completion, Fault, Request
from greenroom.models.schema import read_json

ROOM_TO_THINK = 2000
_MOST_ROOM = 8000
_REFUSALS_IN_A_ROW = 3


def _has_asked_shape(request: Request, text: str) -> bool:
    try:
        return set(request.schema.get("required", ())) <= set(read_json(text))
    except ValueError:
        return False


@dataclass
class Habits:
    room: int = 0
    """Tokens for reasoning, which is billed within the answer's limit though it is never shown."""
    ignores_schemas: bool = False
    doubts: int = 0
    """Failures since it last surely worked. While there are any, a probe goes before each prompt."""
    refusals: int = 0
    """Prompts refused in a row."""

    def learn(self, request: Request, completion: Completion) -> None:
        self.refusals = self.refusals + 1 if completion.fault is Fault.PROMPT else 0
        if completion.fault is not Fault.ANSWER:
            return
        if completion.problem == CUT_OFF and (completion.thought or not completion.text.strip()):
            self.room = min(max(2 * self.room, ROOM_TO_THINK), _MOST_ROOM)
        elif completion.thought:
            self.room = max(self.room, ROOM_TO_THINK)
        if completion.problem not in (None, CUT_OFF) and completion.text.strip():
            self.ignores_schemas |= not _has_asked_shape(request, completion.text)

    def is_suspect(self, completion: Completion) -> bool:
        """Whether a failure may be the server's. An account that is barred can look like a run of refused prompts."""
        return completion.fault is Fault.UNCLEAR or self.refusals >= _REFUSALS_IN_A_ROW
