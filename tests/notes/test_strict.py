import pytest

from greenroom.app.memory import forget_person
from greenroom.cli.display import card, console
from greenroom.core.clock import DAY
from greenroom.features.notes.grounding import Sources
from greenroom.features.notes.quotes import Quote
from greenroom.rehearsal.report import report_on
from tests.notes.manual import INSTALL, SETTINGS, notes_of
from tests.support.models import prompt_of
from tests.x.scene import saying

STRICT = {"strict": True}
PORT, RIGHT = "Which port does the dashboard listen on?", "Look on 7410, which `listen_port` changes."
SOURCES = Sources(
    [
        INSTALL,
        SETTINGS,
        "See https://kelpie.example/faq#a. Up to 1,500 files. `node app.js`",
        "Can I pause photos on 22.04?",
    ]
)


@pytest.mark.parametrize(
    ("text", "lacking"),
    [
        ("Run `kelpie restore`.", "kelpie restore"),
        ("Just run kelpie resume and wait.", "kelpie resume"),
        ("Type 'kelpie photos' to see them.", "kelpie photos"),
        ("You can brew install kelpie on a Mac.", "brew install kelpie"),
        ("Use pip install kelpie-pro instead.", "pip install kelpie-pro"),
        ("```\nkelpie init\nkelpie purge\n```", "kelpie purge"),
        ("Add --force to it.", "--force"),
        ("Add –force to it.", "--force"),
        ("Try `kelpie init -q`.", "-q"),
        ("It listens on 741.", "741"),
        ("It needs Python 3.1 or so.", "3.1"),
        ("That came in v2.", "2"),
        ("They are kept for thirty days.", "thirty"),
        ("快照保留30天。", "30"),
        ("Set KELPIE_HOME first.", "KELPIE_HOME"),
        ("Set maxDays in the file.", "maxDays"),
        ("It is all in /etc/kelpie.", "/etc/kelpie"),
        ("Call `kelpie.photos()`.", "kelpie.photos"),
        ("See kelpie.example/pricing for that.", "kelpie.example/pricing"),
        ("Run `pip install kelpie`, then `kelpie init --quiet`.", None),
        ("Start it with node app.js, as usual in Node.js.", None),
        ("Use pip install kelpie and you are done.", None),
        ("`kelpie pause photos` does it on 22.04, as does `kelpie pause <name>`.", None),
        ("1. Get Python 3.11.\n2. Set `listen_port: 7410`.", None),
        ("There are two ways, e.g. one well-known setting: keepDays is fourteen - 1500 files at most.", None),
        ("@user42 kelpie keeps snapshots and/or more: https://kelpie.example/faq", None),
    ],
)
def test_a_particular_must_be_in_the_passages_or_the_question(text, lacking):
    assert SOURCES.lack(text) == lacking


@pytest.mark.parametrize("form", ["Create `{}` first.", "Create {} first."])
def test_a_numbered_file_is_not_pieced_together_from_its_parts(form):
    sources = Sources(["Each step has a `revert` too. The first is `steps/007.apply.add-owners.sql`."])
    assert sources.lack(form.format("007.apply.add-owners.sql")) is None
    for invented in ("revert.007.apply.add-owners.sql", "007.revert.add-owners.sql"):
        assert sources.lack(form.format(invented)) == invented


async def test_an_invented_number_is_refused_and_the_model_is_told_which(desk):
    scene = desk(STRICT, model=saying("You will find it on 8080.", RIGHT))
    scene.mention(PORT)
    await scene.minutes(5)
    assert [post.text for post in scene.posts()] == ["Look on 7410, which listen_port changes."]
    assert "(8080)" in prompt_of(scene.model.offering("x_reply")[1])
    assert await notes_of(scene).gaps() == []


async def test_the_owner_may_write_what_the_notes_lack_and_sees_the_passages_on_the_card(desk):
    scene = desk(STRICT, model=saying(RIGHT), approve=False)
    scene.mention(PORT)
    await scene.minutes(5)
    [draft] = scene.actions(state="waiting")
    with console.capture() as shown:
        console.print(card(draft))
    assert "from docs/guide/settings.md › Settings › Server" in shown.get()
    assert "| `listen_port` | 7410 |" in shown.get()
    with scene.runtime.database.writing() as tx:
        scene.runtime.approvals.edit(tx, draft.id, {"content": "From tomorrow it is 9000."})
        scene.runtime.approvals.approve(tx, draft.id)
    await scene.minutes(1)
    assert "9000" in scene.posts()[0].text


async def test_uncovered_questions_are_listed_with_their_like_until_dismissed_or_erased(desk):
    admissions = ("My notes don't cover that one.", "Mis apuntes no dicen nada de eso.", "You are welcome.")
    scene = desk(STRICT, model=saying(*admissions, "It costs 5 dollars.", "It costs 6 dollars."))
    asked = ("Is there a Windows build?", "Any Windows build yet?", "Thanks, that worked.", "What does it cost?")
    posts = []
    for author, text in zip(("ada", "bo", "cy", "di"), asked, strict=True):
        posts.append(scene.mention(text, author))
        await scene.minutes(5)

    async def listed():
        return [[each.text for each in gap.questions] for gap in await notes_of(scene).gaps()]

    assert await listed() == [[asked[1], asked[0]], [asked[3]]]
    assert (await report_on(scene.theatre)).characters[0].details["not in the notes"] == "3 asked"
    assert not any("dollars" in post.text for post in scene.posts())
    with scene.runtime.database.writing() as tx:
        forget_person(tx, "wren", "x:ada")
    await notes_of(scene).dismiss((await notes_of(scene).gaps())[0].id)
    assert await listed() == [[asked[1]]]
    posts[1].deleted = True
    scene.clock.time += DAY
    await scene.minutes(5)
    assert await listed() == []


async def test_a_small_model_is_not_asked_what_it_could_only_guess(desk):
    scene = desk(STRICT, "guided")
    question = scene.mention("Is there a Windows build?")
    await scene.minutes(5)
    assert (scene.about(question).reason, scene.model.offering("x_reply")) == ("the notes do not cover it", [])
    assert len(await notes_of(scene).gaps()) == 1


@pytest.mark.parametrize(
    ("question", "is_asked"),
    [
        ("Which port does the dashboard listen on at night?", True),
        ("Which port does the dashboard listen on in Heroku?", False),
    ],
)
async def test_a_small_model_is_not_asked_about_a_name_that_the_passages_lack(desk, question, is_asked):
    scene = desk(STRICT, "guided", model=saying(RIGHT))
    scene.mention(question)
    await scene.minutes(5)
    assert bool(scene.posts()) == is_asked


@pytest.mark.parametrize(("question", "is_doubtful"), [(PORT, False), (f"{PORT[:-1]} at night?", True)])
async def test_a_small_model_sees_an_answer_from_notes_and_in_doubt_an_admission(desk, question, is_doubtful):
    scene = desk(STRICT, "guided", model=saying(RIGHT))
    scene.mention(question)
    await scene.minutes(5)
    [request] = scene.model.offering("x_reply")
    examples = [each["content"] for each in request.messages if each["role"] == "assistant"]
    assert "`beepFor`" in examples[-1]
    assert ("not covered" in examples[0], "say so instead" in prompt_of(request)) == (is_doubtful, is_doubtful)


async def test_an_answer_ends_with_its_page_and_an_admission_with_none(desk):
    scene = desk(
        {**STRICT, "base_url": "https://kelpie.example/docs"}, model=saying(RIGHT, "The docs don't say which port.")
    )
    for author, question in (("ada", PORT), ("bo", "Which port does the phone app listen on?")):
        scene.mention(question, author)
        await scene.minutes(5)
    answer, admission = (each.content for each in scene.actions(state="published"))
    assert answer.endswith(" https://kelpie.example/docs/guide/settings#server")
    assert admission == "The docs don't say which port."


@pytest.mark.parametrize(
    ("base_url", "page", "link"),
    [
        ("https://k.example/", "guide/README.md", "https://k.example/guide/#a"),
        ("https://k.example", "my page.html", "https://k.example/my%20page.html#a"),
        ("https://k.example/blob/main/docs", "x.md", "https://k.example/blob/main/docs/x.md#a"),
        ("https://k.example/raw/{path}", "x.md", "https://k.example/raw/x.md#a"),
    ],
)
def test_a_page_is_named_as_its_site_names_it(base_url, page, link):
    assert Quote(f"docs/{page}", (), "a", page, "", 1).link(base_url) == link


@pytest.mark.parametrize(
    ("answer", "is_gap"),
    [
        ("There's no mention of a Kelpie app.", True),
        ("A Kelpie app isn't covered.", True),
        ("The docs don't have anything on a Kelpie app, only pip.", True),
        ("An app is not something the documentation covers, only pip.", True),
        ("Install it with pip, outside the docs folder.", False),
    ],
)
async def test_an_admission_in_the_askers_words_is_a_gap(desk, answer, is_gap):
    scene = desk(STRICT, model=saying(answer))
    scene.mention("How do I install Kelpie? Is there an app?", "ada")
    await scene.minutes(5)
    assert (len(scene.posts()), bool(await notes_of(scene).gaps())) == (1, is_gap)
