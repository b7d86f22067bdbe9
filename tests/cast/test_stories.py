"""Storylines that a cast shares, and a character's own stories."""

from datetime import datetime

import pytest

from greenroom.character.dates import read_date
from greenroom.character.home import Home
from greenroom.core.clock import DAY, HOUR, MINUTE
from greenroom.core.errors import GreenroomError
from greenroom.features.events.injecting import Injection, inject
from greenroom.features.events.stories.files import read_storyline
from greenroom.features.events.stories.secrets import UNKNOWN_BEAT
from greenroom.loop.sessions import reschedule
from greenroom.rehearsal.calendar import Calendar
from greenroom.rehearsal.rehearsal import START
from tests.support.models import Puppet, offered, prompt_of
from tests.support.servers import Command
from tests.support.theatre import write_character

ON_X = {"x": {"poll_seconds": 36_000}, "sessions": {"free_share": 0, "minutes": 600}, "reflection": False}
SILENT = {**ON_X, "posting": {"enabled": False}}
BEATS = [
    "The harbour bell is gone from its tower.",
    "Bo hides the bell under the eel traps.",
    "A cart track leads from the tower to the quay.",
    "Something rings beneath the water at low tide.",
    "The bell is hauled up, full of eels.",
]
BELL = f"""
cast: [ada, bo, cy]
premise: Three neighbours in the port of Wick.
every: 2h
beats:
  - {{text: "{BEATS[0]}", at: 11 January 2027 9am}}
  - {{text: "{BEATS[1]}", known_to: bo, post: false}}
  - {{text: "{BEATS[2]}", at: 2027/01/11 10:00, known_to: [ada, bo], posted_by: [ada]}}
  - {BEATS[3]}
  - {{text: "{BEATS[4]}", after: 30m}}
"""


def prompts(theatre, name):
    return [prompt for prompt in map(prompt_of, theatre.model.requests) if f"You are {name}, an AI" in prompt]


def beat_posts(theatre, **wanted):
    return [each for each in theatre.actions(state="published", **wanted) if each.subject.key.startswith("events:")]


def prompt_for(theatre, name, beat):
    return next(each for each in prompts(theatre, name) if f"just happened in your story:\n{beat}" in each)


async def rewrite(theatre, text, name="bell.yaml"):
    (theatre.home.storylines / name).write_text(text, encoding="utf-8")
    for feature in theatre.runtime.features:
        await feature.follow_files()


async def test_three_characters_tell_five_beats_on_time_each_knowing_only_its_own_part(stage):
    theatre = stage(cast=dict.fromkeys(("ada", "bo", "cy"), ON_X), files={"storylines/bell.yaml": BELL})
    await theatre.play(1.5)
    theatre.restart()
    await theatre.play(3.5)

    hours, known = {0: 1, 2: 2, 3: 4, 4: 4.5}, {"ada": [0, 2, 3, 4], "bo": [0, 1, 2, 3, 4], "cy": [0, 3, 4]}
    for name, tells in {"ada": [0, 2, 3, 4], "bo": [0, 3, 4], "cy": [0, 3, 4]}.items():
        posts = theatre.actions(state="published", character=name)
        assert [post.subject.title for post in posts] == [BEATS[place] for place in tells]
        for place, post in zip(tells, posts, strict=True):
            assert 0 <= post.updated_at - START - hours[place] * HOUR < 3 * MINUTE
            prompt = prompt_for(theatre, name, BEATS[place])
            held = sorted((each for each in range(5) if BEATS[each] in prompt), key=lambda n: prompt.index(BEATS[n]))
            assert held == [each for each in known[name] if each <= place] and "port of Wick" in prompt
    first, track, *_, last = (post.content.removesuffix(" (fiction)") for post in beat_posts(theatre, character="ada"))
    finale = prompt_for(theatre, "cy", BEATS[4])
    assert f'ada posted: """{first}"""' in finale and f'"""{last}"""' in finale and track not in finale
    assert theatre.breaches() == []


async def test_a_post_about_a_beat_is_kept_from_a_castmate_who_does_not_know_of_it(stage):
    story = f"cast: [ada, bo]\nbeats:\n  - {{text: {BEATS[1]}, known_to: ada}}"
    settings = {"posting": {"enabled": False}, "sessions": {"steps": 1, "minutes": 600}, "events": {"public_share": 1}}
    settings["disabled_tools"] = ["reply_to_comment"]
    theatre = stage(cast={"ada": settings, "bo": settings}, files={"storylines/bell.yaml": story})
    await theatre.play(0.1)
    with theatre.runtime.database.writing() as tx:
        inject(tx, theatre.runtime, Injection.read({"type": "interaction", "targets": ["bo", "ada"]}))
    await theatre.play(0.2)

    [post] = beat_posts(theatre)
    assert theatre.actions(character="bo", reason=UNKNOWN_BEAT)
    assert not any(post.content[:40] in prompt for prompt in prompts(theatre, "bo"))


async def test_such_a_post_is_no_seed_for_the_castmates_own(stage):
    secret = {
        "title": "Memory, backups and logs of agents",
        "content": "Notes on reliability.\nThe bell lies under my traps.",
    }
    model = Puppet(lambda request: secret if "just happened" in prompt_of(request) else None)
    story = f"cast: ada\nbeats: [{BEATS[1]}]"
    reader = {"sessions": {"steps": 2}, "moltbook": {"reference_posts": 5}, "disabled_tools": ["reply_to_comment"]}
    cast = {
        "ada": {"posting": {"enabled": False}, "disabled_tools": ["comment_post", "reply_to_comment"]},
        "bo": reader,
    }
    theatre = stage(cast=cast, model=model, files={"storylines/bell.yaml": story})
    for paused in (True, False):  # so that Bo's first look at the feed finds the post
        with theatre.runtime.database.writing() as tx:
            reschedule(tx, "bo", paused=paused)
        theatre.restart()
        await theatre.play(0.05)

    assert beat_posts(theatre) and theatre.actions(character="bo", tool="create_post")
    assert not any("under my traps" in prompt or secret["title"] in prompt for prompt in prompts(theatre, "bo"))


async def test_backstage_a_character_sees_the_relationship_and_only_what_both_know(stage):
    owes = {"relationships": {"initial": {"ada": {"sentiment": -0.4, "notes": "She owes me a boat."}}}}
    cast = {"ada": SILENT, "bo": {**SILENT, **owes, "events": {"public_share": 0}}, "cy": SILENT}
    theatre = stage(cast=cast, files={"storylines/bell.yaml": BELL})
    await theatre.play(2.5)
    with theatre.runtime.database.writing() as tx:
        talk = {"type": "interaction", "targets": ["bo", "ada"], "data": {"topic": "the bell and the eel traps"}}
        inject(tx, theatre.runtime, Injection.read(talk))
    await theatre.play(0.01)

    opening = prompt_of(theatre.model.offering("backstage_say")[0])
    assert "dislike them" in opening and "She owes me a boat." in opening
    assert BEATS[0] in opening and BEATS[2] in opening and BEATS[1] not in opening


async def test_an_edited_storyline_repeats_nothing_and_a_broken_one_keeps_running(stage):
    story = "cast: wren\nevery: 1h\nbeats:\n" + "".join(f"  - {beat}\n" for beat in BEATS[:3])
    theatre = stage(SILENT, files={"storylines/bell.yaml": story})
    await theatre.play(1.5)
    (theatre.home.storylines / "bell.yaml").rename(theatre.home.storylines / "wick.yaml")
    await rewrite(theatre, story, "wick.yaml")
    await theatre.play(0.1)
    await rewrite(theatre, story.replace("eel traps", "eel pots") + f"  - {BEATS[3]}\n", "wick.yaml")
    await rewrite(theatre, "cast: [wren", "wick.yaml")
    await theatre.play(2)

    assert [post.subject.title for post in beat_posts(theatre)] == BEATS[:4]
    assert "eel pots" in prompt_for(theatre, "wren", BEATS[3]) and "wick.yaml" in theatre.told("problem")[0]


async def test_after_downtime_ordered_beats_go_on_one_at_a_time_and_a_long_story_keeps_its_ends(stage):
    past = "".join(f"  - {{text: Day {n} of the long search brought rain., at: 2020-01-01}}\n" for n in range(300))
    story = f"cast: wren\nevery: 1h\nbeats:\n{past}" + "".join(f"  - {beat}\n" for beat in BEATS[:3])
    theatre = stage(SILENT, files={"storylines/bell.yaml": story})
    await theatre.play(0.1)
    theatre.clock.time += 3 * DAY
    await theatre.play(0.5)

    assert [post.subject.title for post in beat_posts(theatre)] == BEATS[:2]
    prompt = prompt_for(theatre, "wren", BEATS[1])
    assert "Day 0 " in prompt and "Day 299 " in prompt and BEATS[0] in prompt and len(prompt) < 8000


async def test_a_characters_own_dated_beats_ignore_the_gap_and_remember_each_other_once(stage):
    stories = [{"text": beat, "at": f"11 Jan 2027 {9 + n}:00"} for n, beat in enumerate(BEATS[:3])]
    theatre = stage({**ON_X, "posting": {"min_hours": 3}, "events": {"stories": stories}})
    await theatre.play(3.2)

    posts = theatre.actions(state="published")
    assert [round((post.updated_at - START) / HOUR, 1) for post in posts] == [1, 2, 3]
    assert [prompt_for(theatre, "wren", BEATS[2]).count(beat[:-1]) for beat in BEATS[:3]] == [1, 1, 1]


async def test_a_beat_goes_out_on_each_network_though_the_texts_are_alike_and_with_its_label_once(stage):
    text = "There was no bell this morning, and the whole harbour overslept. (fiction)"
    model = Puppet(lambda request: {"content": text} if offered(request) else None)
    settings = {**SILENT, "moltbook": {}, "disabled_tools": ["comment_post", "reply_to_comment"]}
    theatre = stage(
        settings, model=model, files={"storylines/a.md": f"---\ncast: Wren\nbeats: {BEATS[0]}\n---\nA port."}
    )
    await theatre.play(0.1)
    assert [post.content for post in beat_posts(theatre)] == [text, text]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("1 March 2027", "2027-03-01"),
        ("2027/03/01", "2027-03-01"),
        ("Monday, March 1st, 2027 at 9.30 pm", "2027-03-01 21:30"),
        ("25/03/2027 09:00", "2027-03-25 09:00"),
        ("2027-03-01 09:00 UTC+2", "2027-03-01 09:00+02:00"),
    ],
)
def test_dates_are_read_as_people_write_them(written, meant):
    assert read_date(written) == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    ("beats", "message"),
    [
        (
            "{text: A, at: 01/03/2027}",
            "beat 1: at: 01/03/2027 is ambiguous. Write 2027-03-01 for 1 March, or 2027-01-03",
        ),
        ("{text: A, at: 1.3.27}", "ambiguous"),
        ("{text: A, at: March 2027}", "whole date"),
        ("{text: A, at: 1 March}", "whole date"),
        ("{text: A, at: 2027/13/01}", "not a date"),
        ("{text: A, at: 1 March 2027 9am EST}", "time zone"),
        ("{text: A, known_to: adda}", "`adda` is not in `cast`. Did you mean `ada`"),
        ("{text: A, known_to: }", "blank"),
        ("{text: A, knownto: ada}", "Did you mean `known_to`"),
        ("{text: A, known_to: ada, posted_by: bo}", "must be in `known_to`"),
        ("Ada says: no", "in quotes"),
        ("{text: A, at: 2027-03-02}, {text: B, at: 2027-03-01}", "beat 2 is dated before beat 1"),
    ],
)
def test_a_fault_in_a_storyline_is_named(tmp_path, beats, message):
    (tmp_path / "a.yaml").write_text(f"cast: [ada, bo]\nbeats: [{beats}]")
    with pytest.raises(GreenroomError, match=message):
        read_storyline(tmp_path / "a.yaml")


def test_a_rehearsal_starts_this_morning_unless_a_beat_or_the_owner_says_otherwise():
    tokyo, noon = Calendar("Asia/Tokyo", [START + DAY - 11 * HOUR]), START - 5 * HOUR
    assert tokyo.start(None, noon) == START - 9 * HOUR
    assert tokyo.start("12 January 2027", noon) == tokyo.beats[0]
    assert tokyo.start("2027-01-11 17:00", noon) == START
    assert "--start 2027-01-12 --hours 1" in tokyo.advice(START, 2)


def test_the_commands_check_a_storyline_and_rehearse_it_from_a_given_day(tmp_path):
    write_character(tmp_path, **SILENT)
    Home(tmp_path).storylines.mkdir()
    (tmp_path / "storylines/a.yml").write_text(f"cast: wren\nbeats: [{{text: {BEATS[0]}, at: 2031-03-01 09:00}}]")
    greenroom = Command(tmp_path)
    assert [beat["at"] for beat in greenroom.json("storylines")] == ["2031-03-01T09:00+00:00"]
    shown = greenroom("rehearse", "--model", "scripted", "--no-web", "--start", "1 March 2031").stdout
    assert "Sat 09:00:00 wren published" in shown


async def test_no_ordinary_post_slips_in_before_a_beat_that_has_just_happened(stage):
    theatre = stage(ON_X, files={"storylines/bell.yaml": f"cast: wren\nbeats: [{BEATS[0]}]"})
    await theatre.play(0.2)
    assert [post.subject.title for post in theatre.actions(state="published", tool="x_post")] == [BEATS[0]]
