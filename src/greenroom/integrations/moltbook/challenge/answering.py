"""Code first, then the model, then a guess: an expired challenge counts against the account like a wrong one."""

from pydantic import BaseModel

from greenroom.core.action import Challenge
from greenroom.core.integration import Desk
from greenroom.core.labels import FROM_STRANGER
from greenroom.integrations.moltbook.challenge.solver import solve


class _Reading(BaseModel):
    answer: float


async def answer(challenge: Challenge, desk: Desk, now: float) -> str:
    if (solved := solve(challenge.text)) is not None:
        return f"{solved:.2f}"
    seconds = min(max((challenge.expires_at - now) / 2, 0.0), 60.0)
    prompt = f"Solve this word problem: {challenge.text}"
    reading = await desk.ask(prompt, _Reading, label=FROM_STRANGER, urgent_seconds=seconds)
    return f"{reading.answer if reading else 0:.2f}"
