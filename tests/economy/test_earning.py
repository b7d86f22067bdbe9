import pytest

from greenroom.features.economy.badges import BADGES, Achievements
from greenroom.features.economy.ledger import TITLES, Level, Tallies, Tally, cost_of_leaving
from greenroom.features.economy.progress import xp_by_action
from greenroom.integrations.research.tools import WIKI_SEARCH
from tests.economy.props import CHEER, JOT, Props, catalogue, grant, in_free_steps, lines, progress, screen
from tests.support.models import Puppet, prompt_of


def cheering(chores):
    return catalogue(Props(chores=chores, routine=(CHEER,)))


def decide(theatre, verb, drafts):
    with theatre.runtime.database.writing() as tx:
        for draft in drafts:
            getattr(theatre.runtime.approvals, verb)(tx, draft.id)


def bonuses(theatre):
    return [line.name for line in lines(theatre, "bonus")]


@pytest.mark.parametrize(("level", "cost"), [(1, 100), (2, 150), (3, 225), (4, 337), (10, 3844), (50, 42_508_100_014)])
def test_the_level_formula(level, cost):
    assert cost_of_leaving(level) == cost


def test_each_title_begins_exactly_at_its_level_and_the_last_brings_a_badge():
    assert len(TITLES) == 13
    for number, title in [*TITLES.items()][1:]:
        threshold = sum(map(cost_of_leaving, range(1, number)))
        assert Level.at(threshold).title == title != Level.at(threshold - 1).title
    earned = [badge.id for badge in BADGES if badge.count(Achievements(Tallies({}), 100, 0)) >= badge.needed]
    assert earned == ["centurion"]


@pytest.mark.parametrize(("paid", "earned"), [(4, []), (5, ["researcher"])])
def test_only_paid_searches_count_towards_their_badge(paid, earned):
    feats = Achievements(Tallies({"reward": {"wiki_search": Tally(times=9, paid=paid)}}), 1, 0, [WIKI_SEARCH])

    assert [badge.id for badge in BADGES if badge.count(feats) >= badge.needed] == earned


async def test_a_draft_earns_only_once_it_is_live_and_counts_for_its_own_session(stage):
    theatre = stage(catalogue=cheering(3), approve=False)
    await theatre.play(0.1)
    assert lines(theatre) == [] and progress(theatre).sessions[0].score is None
    drafts = theatre.actions(state="waiting")
    decide(theatre, "approve", drafts)
    await theatre.play(0.1)

    [session] = progress(theatre).sessions
    assert (session.score, session.earned, bonuses(theatre)) == (100, 130, ["perfect_session"])
    with theatre.runtime.database.reading() as tx:
        assert xp_by_action(tx, [draft.id for draft in drafts]) == {draft.id: 10 for draft in drafts}


async def test_a_rejection_spoils_the_session(stage):
    theatre = stage(catalogue=cheering(4), approve=False)
    await theatre.play(0.1)
    *good, bad = theatre.actions(state="waiting")
    decide(theatre, "approve", good)
    await theatre.play(0.1)
    decide(theatre, "reject", [bad])

    [session] = progress(theatre).sessions
    assert (session.success_rate, session.efficiency, bonuses(theatre)) == (75, 7.5, [])


async def test_each_bonus_is_paid_once_a_day(stage):
    theatre = stage({"sessions": {"minutes": 360}}, catalogue=cheering(5))
    await theatre.play(25)

    assert len(progress(theatre).sessions) == 5
    assert sorted(bonuses(theatre)) == ["engagement_master"] * 2 + ["perfect_session"] * 2


async def test_sessions_without_paid_work_win_no_bonus_and_no_badge(stage):
    theatre = stage(catalogue=catalogue(Props(chores=3)))
    await theatre.play(5)

    assert len(progress(theatre).sessions) > 7 and progress(theatre).lifetime == 0
    assert theatre.told("notice") == []


async def test_an_error_restarts_the_count_towards_a_perfect_week_and_shows_in_the_trend(stage):
    answers = iter([None] * 6 + [{"tool": "nonsense"}] * 2)
    props = Props(routine=(CHEER,))
    theatre = stage(catalogue=catalogue(props), model=Puppet(lambda request: next(answers, None)))
    await theatre.play(3.1)
    assert progress(theatre).score_trend < 0
    await theatre.play(3)
    week = next(badge for badge in progress(theatre).badges if badge.id == "perfect_week")
    assert week.won_at is None and week.progress < 7
    await theatre.play(1)

    assert theatre.told("notice").count("won the badge ⭐ Perfect Week") == 1


async def test_a_new_level_is_told_to_the_owner_and_to_the_character(stage):
    theatre = stage({"economy": True, "focus": False}, catalogue=cheering(1))
    grant(theatre, 95)
    await theatre.play(1.1)

    assert "reached level 2" in theatre.told("notice")
    before, just_after, later = map(prompt_of, theatre.model.requests)
    assert "Level 1, 95 XP." in before and "You just reached level 2." in just_after and "Level 2, 115 XP." in later


async def test_junk_and_a_repeated_note_earn_nothing_even_days_later(stage):
    notes = ["Tides follow the moon.", "junk", "the MOON follow tides", "Maps lie."]
    model = in_free_steps(*({"tool": "jot", "content": note} for note in notes))
    settings = {"focus": {"every": 0}, "sessions": {"minutes": 24 * 60}}
    theatre = stage(settings, catalogue=catalogue(Props({"memory": screen(JOT)})), model=model)
    await theatre.play(24 * 3 + 1)

    paid = [(line.balance_change, line.note) for line in lines(theatre) if line.name == "jot"]
    assert paid == [(7, ""), (0, "it achieved nothing new"), (0, "it has been paid for before"), (7, "")]
