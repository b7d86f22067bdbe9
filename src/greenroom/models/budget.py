"""The daily cap on tokens and dollars. A call is reserved against it first, and settled afterwards."""

from dataclasses import dataclass

from sqlalchemy import bindparam, select

from greenroom.character.model import Budget, Character
from greenroom.core.clock import DAY
from greenroom.models.backend import Completion, ModelDown
from greenroom.models.providers import Model
from greenroom.store.database import Tx, upsert
from greenroom.store.tables.models import spending

OVER_BUDGET = "today's budget"
_SPENT = select(spending.c.calls, spending.c.tokens, spending.c.dollars).where(
    spending.c.character == bindparam("character"), spending.c.day == bindparam("day")
)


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
    upsert(tx, spending, {"character": character.id, "day": int(now // DAY)}, vars(total))


def price(model: Model, budget: Budget, usage: Completion) -> Cost:
    tokens = usage.prompt_tokens + usage.answer_tokens
    if budget.dollars_per_million_tokens is not None:
        return Cost(1, tokens, tokens * budget.dollars_per_million_tokens / 1e6)
    if not model.price_list:
        return Cost(1, tokens)

    from genai_prices import Usage, calc_price

    counted = Usage(
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.answer_tokens,
        cache_read_tokens=min(usage.cached_tokens, usage.prompt_tokens),
    )
    try:
        quote = calc_price(counted, model.name.partition(":")[2], provider_id=model.price_list)
    except LookupError:
        return Cost(1, tokens)
    return Cost(1, tokens, float(quote.total_price))
