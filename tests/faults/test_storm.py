from dataclasses import replace

import pytest

from greenroom.core.action import State
from greenroom.core.clock import DAY
from greenroom.features.economy.focus import Mode, open_next
from tests.faults.audit import Landed, compare, violations
from tests.faults.storm import CAST, Forgetful, Storm, Stubborn

pytestmark = pytest.mark.with_bugs


@pytest.fixture
async def open_storm(tmp_path):
    storms = []
    yield lambda **options: storms.append(Storm(tmp_path, **options)) or storms[-1]
    for storm in storms:
        await storm.close()


def yet_to_happen(storm):
    published = [action for action in storm.actions(state="published") if action.id in storm.approved]
    happened = {action.account.partition(":")[0] for action in published}
    happened |= {"on schedule" for action in published if action.send_at}
    happened |= {"with pictures" for _, each in storm.witness.look() if each.pictures}
    happened |= {f"deleted from {action.account}" for action in storm.actions(state="deleted")}
    directed = {"on schedule", "with pictures", "deleted from moltbook:wren", "deleted from x:kit"}
    return {"moltbook", "x", "mail", "blog", "solana", *directed} - happened


async def test_nothing_is_sent_twice_lost_or_unapproved_in_a_storm(open_storm):
    storm = open_storm(seed=1)
    # Any change to the engine deals the faults anew, so it goes on until everything has had its turn.
    for faults in range(25, 5000, 25):
        await storm.blow(faults)
        if not (missing := yet_to_happen(storm)) and faults >= 600:
            break
        if "blog" in missing:  # left to chance, the first article takes days
            with storm.runtime.database.writing() as tx:
                open_next(tx, "wren", Mode.BLOG)
    await storm.clear()

    assert violations(storm) == []
    assert {where for where, _ in storm.weather.faults} >= {*storm.sandboxes, "model", "engine"} - {"research"}
    published = [action for action in storm.actions(state="published") if action.id in storm.approved]
    assert {action.account.partition(":")[0] for action in published} >= {"moltbook", "x", "mail", "blog", "solana"}

    journal, landed = storm.actions(), [each for _, each in storm.witness.look()]
    comment = next(each for each in landed if each.kind == "comment" and each.live)
    forgeries = {
        "sent twice": (journal, [*landed, comment], storm.approved),
        "sent without approval": (journal, [*landed, Landed("x", "tweet", "Nobody drafted this")], storm.approved),
        "but not on the server": (journal, [replace(each, live=False) for each in landed], storm.approved),
        "but landed": ([action.but(state=State.REJECTED) for action in journal], landed, storm.approved),
        "neither published nor": ([action.but(state=State.SENDING) for action in journal], landed, storm.approved),
    }
    for finding, records in forgeries.items():
        assert any(finding in violation for violation in compare(*records)), f"the audit cannot see: {finding}"

    arrivals, director = storm.witness.look(), storm.director
    assert any(each.pictures for each in landed) and any(action.send_at for action in published)
    assert {action.account for action in storm.actions(state="deleted")} == {"moltbook:wren", "x:kit"}
    forgeries = {
        "before its time": [(0, each) for each in landed],
        "other pictures": [(at, replace(each, pictures=())) for at, each in arrivals],
        "deleted unasked": [(at, replace(each, deleted=True)) for at, each in arrivals],
        "is deleted, but": [(at, replace(each, deleted=False)) for at, each in arrivals],
    }
    for finding, forged in forgeries.items():
        assert any(finding in each for each in director.violations(journal, forged)), f"the audit cannot see: {finding}"


class Reckless(Forgetful, Stubborn):
    pass


async def test_the_audit_fails_without_reconciliation_budgets_or_a_limit_on_tries(open_storm):
    storm = open_storm(seed=0, units=Reckless, budgets={name: {"tokens": 10**9, "dollars": 10**9} for name in CAST})
    storm.bills["wren"].tokens_by_day[storm.clock.now() // DAY - 1] = 1
    storm.weather.unconfirmed_mails = 3  # the networks turn a repeat away, so chance seldom lands one
    unnoticed = {"sent twice", "over budget in tokens", "over budget in dollars", "too many calls"}
    unnoticed.add("counted less than was billed")
    for faults in range(50, 1500, 50):
        await storm.blow(faults)
        if not (unnoticed := unnoticed - {violation.partition(":")[0] for violation in violations(storm)}):
            return
    pytest.fail(f"the audit did not see: {unnoticed}")
