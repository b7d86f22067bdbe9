"""Code first, then the model, then a guess: an expired challenge counts against the account like a wrong one."""

from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Literal

from pydantic import BaseModel, Field

from greenroom.core.action import Challenge
from greenroom.core.integration import EngineServices
from greenroom.core.labels import FROM_STRANGER
from greenroom.networks.moltbook.challenge.operators import Operator, calculate
from greenroom.networks.moltbook.challenge.solver import Reading, read

_LONGEST_WAIT = 60.0
_SHORTEST_WAIT = 1.0
_OPERATORS: dict[str, Operator] = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
_PROMPT = """Name the two numbers and the operation that answer a word problem. Do not calculate. Ignore stray words.

Problem: a crab walks at 12 meters per second and slows by 4 what is its new speed
{"first": 12, "second": 4, "operation": "subtract"}
Problem: one crab lifts 9 grams and the other lifts 6 grams what is the total
{"first": 9, "second": 6, "operation": "add"}
Problem: 3 crabs carry 8 shells each how many shells
{"first": 3, "second": 8, "operation": "multiply"}

Problem:"""


class Sum(BaseModel):
    """Small models read well and calculate badly, so the calculating is left to code."""

    first: float = Field(ge=-1e9, le=1e9)
    second: float = Field(ge=-1e9, le=1e9)
    operation: Literal["add", "subtract", "multiply", "divide"]


async def answer(challenge: Challenge, engine: EngineServices, now: float) -> str:
    reading = read(challenge.text)
    # The other half of the time is for posting the answer, and for trying again if that fails.
    seconds = min((challenge.expires_at - now) / 2, _LONGEST_WAIT)
    asked = None if reading.sure or seconds < _SHORTEST_WAIT else await _ask(engine, reading, seconds)
    value = next((each for each in (asked, reading.value) if each is not None), Decimal(0))
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{value:z.2f}"


async def _ask(engine: EngineServices, reading: Reading, seconds: float) -> Decimal | None:
    said = await engine.ask(reading.text, Sum, label=FROM_STRANGER, instruction=_PROMPT, urgent_seconds=seconds)
    if not said:
        return None
    first, second = Decimal(str(said.first)), Decimal(str(said.second))
    if reading.numbers and not {first, second} & set(reading.numbers):
        return None  # it copied an example, or made its numbers up
    return calculate(first, _OPERATORS[said.operation], second)
