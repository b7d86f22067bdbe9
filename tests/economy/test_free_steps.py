from greenroom.core.errors import Uncertain
from greenroom.core.labels import FROM_STRANGER, Label, Trust
from tests.economy.props import (
    FILE,
    JOT,
    SEEK,
    SHOUT,
    SKIM,
    Props,
    catalogue,
    choices,
    free_requests,
    in_free_steps,
    screen,
)
from tests.support.models import Puppet, offered, prompt_of

EAGER = {"focus": {"every": 0}}
ADAS = Label(Trust.STRANGER, "mail:ada@example.org")


def two_modes(**options):
    return Props({"research": screen(SEEK, text="The library"), "memory": screen(JOT, text="The notebook")}, **options)


def go(mode):
    return {"tool": "navigate_to_mode", "mode": mode}


async def test_code_opens_each_mode_in_turn_without_any_navigation(stage):
    theatre = stage(EAGER, catalogue=catalogue(two_modes()))
    await theatre.play(2)

    assert [action.tool for action in theatre.actions() if action.subject.kind == "free"] == ["seek", "jot"]


async def test_navigation_comes_last_and_leads_only_where_something_can_be_done(stage):
    props = two_modes()
    props.screens |= {"email": screen(FILE), "social": screen(SHOUT), "blog": screen(text="Only words")}
    theatre = stage(
        {**EAGER, "disabled_tools": ["file"]}, catalogue=catalogue(props), model=in_free_steps(go("memory"))
    )
    await theatre.play(0.1)

    first, second = free_requests(theatre)
    assert [*offered(first)] == ["seek", "navigate_to_mode", "pass"]
    assert choices(first, "navigate_to_mode", "mode") == ["memory"]
    assert "The notebook" in prompt_of(second) and "The library" not in prompt_of(second)


async def test_the_focus_outlasts_the_session_and_a_restart(stage):
    props = two_modes()
    props.screens["blog"] = screen(JOT, text="The blog")
    theatre = stage({**EAGER, "sessions": {"steps": 4}}, catalogue=catalogue(props), model=in_free_steps(go("memory")))
    await theatre.play(0.1)
    assert len(free_requests(theatre)) == 1
    theatre.restart()
    await theatre.play(0.5)

    assert "The notebook" in prompt_of(free_requests(theatre)[1])


async def test_a_result_is_the_next_subject(stage):
    model = in_free_steps({"tool": "seek", "content": "tides"}, {"tool": "skim"})
    theatre = stage(EAGER, catalogue=catalogue(two_modes()), model=model)
    await theatre.play(0.1)

    assert "Tide tables" in prompt_of(free_requests(theatre)[1])
    assert theatre.actions(tool="skim", state="done")


async def test_an_idle_day_costs_no_model_call(stage):
    props = two_modes(chores=8)
    theatre = stage(EAGER, catalogue=catalogue(props))
    await theatre.play(0.1)
    props.chores, calls = 0, len(theatre.model.requests)
    await theatre.play(24)

    assert len(theatre.model.requests) == calls


async def test_quiet_hours_bring_a_free_step_though_nothing_has_happened(stage):
    theatre = stage({"focus": {"quiet_hours": 3}}, catalogue=catalogue(two_modes(chores=0)))
    await theatre.play(7)

    assert [action.tool for action in theatre.actions()] == ["seek", "jot", "seek"]


async def test_a_character_with_only_a_blog_writes_without_being_prompted(stage):
    others = dict.fromkeys(("moltbook", "plan", "workspace", "memory"), False)
    theatre = stage({"blog": {"folder": "blog"}, **others})
    await theatre.play(1)

    assert theatre.actions(tool="write_blog_article", state="published")


async def test_a_pass_ends_the_free_steps_and_rests_that_screen_for_a_day(stage):
    theatre = stage(EAGER, catalogue=catalogue(two_modes()), model=in_free_steps())
    await theatre.play(0.1)
    assert len(free_requests(theatre)) == 1
    await theatre.play(12)
    assert len(free_requests(theatre)) == 2


async def test_even_a_model_that_only_navigates_stays_within_the_pace(stage):
    model = Puppet(lambda request: {"tool": "navigate_to_mode"} if "navigate_to_mode" in offered(request) else None)
    theatre = stage({"xp": False}, catalogue=catalogue(two_modes(chores=2)), model=model)
    await theatre.play(12)

    assert 0 < len(free_requests(theatre)) <= len(theatre.actions(tool="chore")) / 6 + 2


async def test_finds_get_the_steps_that_no_screen_needs(stage):
    theatre = stage({"sessions": {"steps": 4}}, catalogue=catalogue(Props(chores=9)))
    await theatre.play(0.01)

    assert len(theatre.actions(tool="chore")) == 4


async def test_screens_merge_with_the_most_productive_first_and_each_tool_keeps_its_own_choices(stage):
    reading = screen(SKIM, text="Shelves", choices={"item": ("atlas",)}, refs={"shelf": "1"})
    posting = screen(SHOUT, text="Square", choices={"item": ("news",)}, refs={"square": "2"}, label=FROM_STRANGER)
    redirecting = screen(JOT, text="Elsewhere", refs={"square": "3"})
    others = [Props({"home": part}, routine=(), tools=()) for part in (posting, redirecting, Uncertain("down"))]
    theatre = stage(EAGER, catalogue=catalogue(Props({"home": reading}), *others))
    await theatre.play(0.1)

    [request], [action] = free_requests(theatre), theatre.actions(tool="shout")
    assert [*offered(request)] == ["shout", "skim", "pass"]
    assert (choices(request, "shout", "item"), choices(request, "skim", "item")) == (["news"], ["atlas"])
    assert '"""\nYour home screen:\nSquare\nShelves\n"""' in prompt_of(request)
    assert (action.refs, action.label) == ({"square": "2", "shelf": "1"}, FROM_STRANGER)


async def test_nothing_of_a_private_screen_reaches_a_step_that_can_publish(stage):
    public = screen(SHOUT, text="Square", choices={"item": ("news",)})
    props = Props({"email": screen(FILE, text="zebra", label=ADAS), "home": public})
    beside = Props({"email": public, "home": screen(text="zebra", label=ADAS)}, routine=(), tools=())
    filing = {"tool": "file", "content": "zebra"}
    model = in_free_steps(filing, go("email"), filing, go("email"), filing, {"tool": "shout"})
    theatre = stage({**EAGER, "sessions": {"steps": 40}}, catalogue=catalogue(props, beside), model=model)
    await theatre.play(0.1)
    for text in ("A busier square", "An empty square"):
        props.screens["home"] = public.but(text=text)
        await theatre.play(1.5)

    assert any("You are repeating the same file" in prompt_of(request) for request in model.offering("shout"))
    assert model.offering("file") and theatre.actions(tool="shout", state="published")
    for request in model.requests:
        assert ("zebra" in prompt_of(request)) == ("file" in offered(request))
        assert not {"file", "shout"} <= offered(request).keys()
