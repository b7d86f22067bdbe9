"""The daily cap on tokens and dollars. A call is reserved against it first, and settled afterwards."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, replace

from sqlalchemy import bindparam, null, select

from greenroom.character.model import Budget, Character
from greenroom.core.clock import DAY, HOUR
from greenroom.core.text import estimate_tokens
from greenroom.models.backend import Completion, ModelDown, Request
from greenroom.models.providers import Model
from greenroom.store.database import Tx, upsert
from greenroom.store.tables.models import spending

OVER_BUDGET = "today's budget"
UNLISTED_PRICES = (5, 25)
"""Dollars for a million tokens read and written, where a paid model's price is unknown: those of a large model."""
_FRAMING_TOKENS = 20
_PICTURE_TOKENS = 3000
"""More than the dearest model is known to count for a picture of the size that is shown."""
_SPENT = select(spending.c.calls, spending.c.tokens, spending.c.dollars).where(
    spending.c.character == bindparam("character"), spending.c.day == bindparam("day")
)
_HOURS = _SPENT.with_only_columns(spending.c.hours)


class OverBudget(ModelDown):
    pass


@dataclass(frozen=True)
class Cost:
    calls: int = 0
    tokens: int = 0
    dollars: float = 0.0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.calls + other.calls, self.tokens + other.tokens, self.dollars + other.dollars)

    def __neg__(self) -> "Cost":
        return Cost(-self.calls, -self.tokens, -self.dollars)


def spent(tx: Tx, character_id: str, now: float) -> Cost:
    return Cost(*tx.execute(_SPENT, {"character": character_id, "day": int(now // DAY)}).first() or ())


def spend(tx: Tx, character: Character, now: float, cost: Cost, *, force: bool = False) -> None:
    total, cap = spent(tx, character.id, now) + cost, character.settings.budget
    exceeded = None
    if cost.tokens > 0 and total.tokens > cap.tokens:
        exceeded = f"{cap.tokens:,} tokens is spent. Raise budget.tokens"
    elif cost.dollars > 0 and total.dollars > cap.dollars:
        exceeded = f"${cap.dollars:.2f} is spent. Raise budget.dollars"
    if exceeded and not force:
        message = f"{OVER_BUDGET} of {exceeded} in {character.path.name}, or wait for midnight UTC."
        raise OverBudget(message, retry_after=DAY - now % DAY)
    key, hour = {"character": character.id, "day": int(now // DAY)}, str(int(now % DAY // HOUR))
    hours = tx.scalar(_HOURS, key) or {}
    hours[hour] = astuple(Cost(*hours.get(hour, ())) + cost)
    upsert(tx, spending, key, {**vars(total), "hours": hours})


def spent_between(
    tx: Tx, character_id: str | None, since: float, until: float, *, hourly: bool
) -> Iterator[tuple[float, Cost]]:
    """The start and cost of each hour or day. What a day's hours do not account for counts in its first."""
    whose = [spending.c.character == character_id] if character_id else []
    first, last = int(since // DAY), int(until // DAY)
    days = select(*spending.c["day", "calls", "tokens", "dollars"], spending.c.hours if hourly else null())
    for day, *total, hours in tx.execute(days.where(spending.c.day.between(first, last), *whose)):
        parts = [(day * DAY + int(hour) * HOUR, Cost(*cost)) for hour, cost in (hours or {}).items()]
        rest = sum((-cost for _, cost in parts), Cost(*total))
        parts.append((day * DAY, replace(rest, dollars=round(rest.dollars, 9))))
        yield from ((at, cost) for at, cost in parts if since <= at <= until)


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int = 0
    answer_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    dollars: float = 0.0


def _prompt(request: Request) -> str:
    """All that is billed as prompt, which on most servers includes the schema."""
    return "".join(message["content"] for message in request.messages) + json.dumps(request.schema)


def foreseen(request: Request) -> Usage:
    return Usage(estimate_tokens(_prompt(request)) + len(request.pictures) * _PICTURE_TOKENS, request.max_tokens)


def billable(request: Request, completion: Completion) -> Usage:
    """What the server counted. Where it may have billed without saying how much, the most that it could."""
    if completion.is_free:
        return Usage()
    prompt, answer, written = completion.prompt_tokens, completion.answer_tokens, completion.cache_write_tokens
    if prompt is None:  # no token is shorter than a byte
        prompt = written = len(_prompt(request).encode()) + _FRAMING_TOKENS + len(request.pictures) * _PICTURE_TOKENS
    if answer is None:
        answer = request.max_tokens
    prompt = prompt or foreseen(request).prompt_tokens
    answer = answer or (estimate_tokens(completion.text) if completion.text else 0)
    cached = min(completion.cached_tokens, prompt)
    return Usage(prompt, answer, cached, min(written, prompt - cached), completion.dollars)


def listed_price(model: Model, usage: Usage) -> float | None:
    """By the price list of the server's address, or else of the provider that it stands in for."""
    import genai_prices

    counted = genai_prices.Usage(
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.answer_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
    if (name := model.name.partition(":")[2]).endswith(":free"):
        return 0.0
    with suppress(LookupError):
        return float(genai_prices.calc_price(counted, name, provider_api_url=model.queue).total_price)
    with suppress(LookupError):
        return float(genai_prices.calc_price(counted, name, provider_id=model.price_list).total_price)
    return None


def price(model: Model, budget: Budget, usage: Usage) -> Cost:
    tokens = usage.prompt_tokens + usage.answer_tokens
    if budget.dollars_per_million_tokens is not None:
        return Cost(1, tokens, tokens * budget.dollars_per_million_tokens / 1e6)
    dollars = listed_price(model, usage) if model.price_list else 0.0
    if dollars is None and model.is_paid and not usage.dollars:
        dollars = (usage.prompt_tokens * UNLISTED_PRICES[0] + usage.answer_tokens * UNLISTED_PRICES[1]) / 1e6
    return Cost(1, tokens, max(dollars or 0.0, usage.dollars))
