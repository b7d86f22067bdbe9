"""`status`."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from greenroom.cli.common import HERE, HomeOption, IdsArgument, JsonOption, in_home, print_json
from greenroom.core.clock import span

if TYPE_CHECKING:
    from greenroom.app.views.status import CharacterStatus

app = typer.Typer()


def _lines(status: "CharacterStatus") -> Iterator[tuple[str, str]]:
    yield status.state, status.why
    if status.next_at:
        yield "next", f"in {span(status.next_at - time.time())}"
    yield from (("problem", problem) for problem in status.problems if problem not in status.why)
    yield from (("warning", warning) for warning in status.warnings)
    yield from (("holding back", reason) for reason in status.held_back)
    if status.model:
        yield "model", f"{status.model} · {status.approval} approval"
        tokens = f"{status.tokens_today:,} of {status.token_cap:,} tokens"
        yield (
            "today",
            f"{status.calls_today} calls · {tokens} · ${status.dollars_today:.4f} of ${status.dollar_cap:.2f}",
        )
    if status.drafts:
        yield "actions", " · ".join(f"{count} {state}" for state, count in status.drafts.items())
    if "unknown" in status.drafts:
        yield "to check", "a write may or may not have landed; `greenroom journal --state unknown` shows it"
    for account in status.accounts:
        quotas = [
            f"{name} {quota.used_today}/{quota.most_a_day or '∞'}"
            + (f" (next in {span(quota.opens_at - time.time())})" if quota.opens_at else "")
            for name, quota in account.quotas.items()
        ]
        facts = [account.handle, account.strikes and f"strikes {account.strikes}", *quotas]
        yield account.id, " · ".join(str(fact) for fact in facts if fact)
        if account.delivery not in ("", *status.problems) and status.drafts.get("approved"):
            yield "not sent yet", account.delivery
    yield from status.details.items()


@app.command()
def status(ids: IdsArgument = None, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Show what each character is doing, or why it is not and when it next will."""
    from greenroom.app.views.status import statuses

    found = in_home(home, lambda open_home: statuses(open_home, ids or []))
    if as_json:
        print_json([each.model_dump() for each in found])
        return
    from greenroom.cli.display import show_facts

    for each in found:
        show_facts(f"{each.name} ({each.id})", _lines(each))
