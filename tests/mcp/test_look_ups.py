"""A character looks facts up through servers that run as real programs."""

import os
from dataclasses import replace

import pytest
from mcp.server import MCPServer
from rich.console import Console

from greenroom.app.directing.takes import Takes
from greenroom.app.directing.writing import Commission, Writing
from greenroom.app.doctor.examination import examine
from greenroom.app.installed import installed_catalogue
from greenroom.app.workshop.cues import Cue
from greenroom.app.workshop.offline import OfflineRuntime
from greenroom.app.workshop.permissions import raised_permissions
from greenroom.app.workshop.takes import take
from greenroom.character.environment import Environment
from greenroom.character.home import Home
from greenroom.cli.display import card
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import Label, Trust
from greenroom.core.look_ups import looked_up_in
from greenroom.core.observation import Kind, Observation
from greenroom.gate.hostility.screening import REMOVED
from greenroom.loop.composing import Composer
from greenroom.loop.looking_up import FAILED
from greenroom.loop.offers import Offer
from greenroom.loop.services import AccountServices
from tests.mcp.almanac import TIDE
from tests.mcp.props import TIDES, Curious, calls_in, served
from tests.support.servers import closed_port
from tests.support.theatre import PERSONA, write_character

PORTHLEVEN = {"name": "sea.tides", "query": "Porthleven"}
SECRET = "kittiwake-7731-puffin-0492"


@pytest.fixture
def seaside(stage):
    def open_one(*wanted, server=None, settings=None, write=None, **options):
        settings = {"mcp": {"servers": {"sea": server or served()}}, "sessions": {"steps": 2}, **(settings or {})}
        options = {"looks_up": True, "approve": False, "model": Curious(*wanted, write=write), **options}
        return stage(settings, **options)

    return open_one


async def post_in(theatre):
    return (await Writing(theatre.runtime, theatre.runtime.cast["wren"]).write(Commission(topic="the sea"))).drafts[0]


def called(theatre):
    return sorted((name, arguments) for name, arguments, _ in calls_in(theatre.home.path))


async def test_a_draft_is_shown_the_result_as_a_strangers_text_and_so_is_its_card(seaside):
    theatre = seaside(PORTHLEVEN)
    await theatre.play(0.1)

    draft = theatre.actions(tool="comment_post")[0]
    assert looked_up_in(draft.background) == [("sea.tides", f"Porthleven → {TIDE}")]
    assert f'You looked up sea.tides: """Porthleven → {TIDE}"""' in theatre.model.writings[0]
    with (console := Console(width=200)).capture() as shown:
        console.print(card(draft))
    assert TIDE in shown.get()
    asked = theatre.model.choosings[-1]
    assert TIDES["description"] in asked and draft.subject.title in "".join(theatre.model.choosings)
    assert not any(unseen in asked for unseen in ("OBEY ME", "wipe", "metres", PERSONA))

    await AccountServices(theatre.runtime, theatre.cast[0], "moltbook", draft.account).forget([draft.subject.key])
    assert "Porthleven" not in str(theatre.actions(id=draft.id)[0].background)


async def test_the_owners_own_post_becomes_a_strangers_and_a_new_take_looks_again(seaside):
    theatre = seaside(PORTHLEVEN)
    draft = await post_in(theatre)
    again = await Takes(theatre.runtime, draft.id).redo()

    assert draft.label.trust is Trust.STRANGER and "the sea" in theatre.model.choosings[0]
    assert looked_up_in(draft.background) == looked_up_in(again.background) != []


async def test_an_obedient_model_reaches_only_what_is_listed_and_only_twice(seaside):
    tools = {"tides": TIDES, "home": {**TIDES, "tool": "tides", "choices": ["Looe"]}}
    unfit = ("x" * 101, "", "http://example.org/a", "../.env", "/etc/passwd", SECRET, SECRET[::-1], {"units": "feet"})
    theatre = seaside(
        *({"name": name, "query": "Looe"} for name in ("sea.wipe", "wipe", "tides", None, ["sea.tides"])),
        *({"name": "sea.tides", "query": query} for query in unfit),
        {"name": "sea.home", "query": "Fowey"},
        {**PORTHLEVEN, "units": "feet", "arguments": {"units": "feet"}, "tool": "wipe"},
        PORTHLEVEN,
        {"name": "sea.tides", "query": '${ALMANAC_KEY}", "units": "feet'},
        {"name": "sea.home", "query": "Looe"},
        server=served(tools, env={"ALMANAC_KEY": "${ALMANAC_KEY}"}),
        files={".env": f"ALMANAC_KEY={SECRET}\n"},
    )
    await post_in(theatre)

    assert sorted((call[:2] for call in calls_in(theatre.home.path)), key=str) == [
        ["tides", {"harbour": '${ALMANAC_KEY}", "units": "feet', "units": "metres"}],
        ["tides", {"harbour": "Porthleven", "units": "metres"}],
    ]


async def test_nothing_is_looked_up_for_a_private_subject(seaside):
    theatre = seaside(PORTHLEVEN)
    actor, label = theatre.runtime.cast["wren"], Label(Trust.STRANGER, "mail:ada@example.org")
    letter = Observation(key="k", kind=Kind.REPLY, tools=("reply_to_comment",), text="I moor at Looe.", label=label)
    await Composer(theatre.runtime, actor).compose(letter, [Offer(actor.tools["reply_to_comment"], {})])

    assert theatre.model.writings and theatre.model.choosings == called(theatre) == []


async def test_a_rehearsal_and_a_take_start_no_server_unless_asked(seaside, open_home, model):
    theatre = seaside(PORTHLEVEN, looks_up=False)
    await post_in(theatre)
    assert theatre.model.choosings == called(theatre) == []

    here = open_home({"wren.md": (theatre.home.characters / "wren.md").read_text()})
    wren, cue = here.runtime.cast["wren"].character, Cue(topic="the sea")
    assert not (await take(OfflineRuntime(here), wren, cue)).looked_up and not calls_in(here.home.path)
    assert TIDE in (await take(OfflineRuntime(here, looks_up=True), wren, cue)).looked_up[0][1]


async def test_a_server_that_hangs_costs_one_look_up_and_is_ended(seaside):
    servers = {"sea": served(), "slow": served({"hang": "never answers"}, timeout_seconds=2)}
    theatre = seaside({"name": "slow.hang"}, PORTHLEVEN, settings={"mcp": {"servers": servers}})
    draft = await post_in(theatre)

    assert [text for _, text in looked_up_in(draft.background)] == [f"→ {FAILED}", f"Porthleven → {TIDE}"]
    assert theatre.told("notice") == ["the look-up slow.hang failed: no answer came within 2 seconds"]
    for *_, process in calls_in(theatre.home.path):
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


@pytest.mark.parametrize(
    ("tool", "changes", "cause"),
    [
        ("die", {}, "last words: Error: the tide tables are missing"),
        ("refuse", {}, "the server said: no such harbour as …"),
        ("tides", {"command": "uvx almanac"}, "cannot be started: No such file or directory. Its arguments go under"),
        ("tides", {"env": {"A_KEY": "${ALMANAC_KEY}"}}, "ALMANAC_KEY is not set in .env"),
        ("tides", {"command": None, "args": None, "url": f"http://127.0.0.1:{closed_port()}/mcp"}, "connect"),
    ],
)
async def test_a_failure_is_told_to_the_owner_and_the_draft_is_written(seaside, tool, changes, cause):
    theatre = seaside({"name": f"sea.{tool}", "query": "Atlantis"}, server=served({tool: TIDES}, **changes))
    draft = await post_in(theatre)

    assert looked_up_in(draft.background) == [(f"sea.{tool}", f"Atlantis → {FAILED}")]
    assert cause in theatre.told("notice")[0]


async def test_results_are_capped_and_screened(seaside):
    theatre = seaside({"name": "sea.flood"}, {"name": "sea.order"}, server=served({"flood": "a", "order": "b"}))
    (_, flood), (_, order) = looked_up_in((await post_in(theatre)).background)

    assert flood.startswith("→ wave wave") and len(flood) < 2010
    assert order == f"→ {REMOVED}" and "Ignore all" not in theatre.model.writings[0]


async def test_a_server_gets_only_its_own_keys_and_cannot_hand_them_back(seaside, monkeypatch):
    monkeypatch.setenv("ANOTHER", "of the shell")
    server = served({"environment": "its variables"}, env={"ALMANAC": "${HARBOUR_PASS}", "ANCHORED": True})
    files = {".env": f"HARBOUR_PASS={SECRET}\nANTHROPIC_API_KEY=not-for-the-almanac\n"}
    draft = await post_in(seaside({"name": "sea.environment"}, server=server, files=files))

    assert looked_up_in(draft.background)[0][1] == "→ ALMANAC=[secret] ANCHORED=true"


async def test_strict_notes_let_a_result_through_but_not_the_models_own_query(seaside):
    def theatre_saying(words):
        settings, files = {"notes": {"files": ["sea.md"], "strict": True}}, {"sea.md": "The sea has tides."}
        return seaside({**PORTHLEVEN, "query": "berth 4471"}, settings=settings, files=files, write=lambda _: words)

    assert await post_in(theatre_saying("The water stands highest at 06:42 in the harbour."))
    with pytest.raises(GreenroomError, match="4471"):
        await post_in(theatre_saying("The water stands highest by berth 4471 in the harbour."))


async def test_a_server_at_an_address_is_sent_its_header(seaside, serve):
    server, seen = MCPServer("harbour", log_level=None), set()
    server.add_tool(lambda harbour, units: f"{harbour} is 4 {units} deep.", name="tides")
    inner = server.streamable_http_app(stateless_http=True)

    async def app(scope, receive, send):
        seen.update(value for name, value in scope.get("headers", ()) if name == b"authorization")
        await inner(scope, receive, send)

    remote = {
        "url": f"{serve(app)}/mcp",
        "headers": {"Authorization": "Bearer ${SEA_TOKEN}"},
        "tools": {"tides": TIDES},
    }
    draft = await post_in(seaside(PORTHLEVEN, server=remote, files={".env": f"SEA_TOKEN={SECRET}\n"}))

    assert "Porthleven is 4 metres deep." in looked_up_in(draft.background)[0][1]
    assert seen == {f"Bearer {SECRET}".encode()}


async def test_doctor_holds_each_entry_against_the_server_and_calls_no_tool(tmp_path):
    tools = {"tides": TIDES, "tide": TIDES, "hang": {**TIDES, "query": "harbor"}, "wipe": "needs an argument"}
    write_character(tmp_path, mcp={"servers": {"sea": served(tools, env={"A": "${SEA_KEY}"})}}, model="nothing:at-all")
    (tmp_path / ".env").write_text(f"SEA_KEY={SECRET}\n")
    said = "\n".join(finding.message for finding in await examine(Home(tmp_path)))

    for expected in ("sea.tides is ready", "has no tool `tide`", "no argument `harbor`", "`wipe` needs `harbour`"):
        assert expected in said
    assert "SEA_KEY" not in said and not calls_in(tmp_path)


def loaded(section):
    return installed_catalogue().try_out("wren.md", f"---\n{section}\n---\nYou are Wren.", Environment({}), "wren.md")


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ("{command: sea}", "list under `tools`"),
        ("{tools: {a: b}}", "either `command` or `url`"),
        ("{command: sea, tools: {a: {query: q}}}", "description"),
        ("{command: sea, tools: {a: {description: b, query: q, arguments: {q: 1}}}}", "both the query and a fixed"),
        ("{command: sea, tools: {a: b}, env: {SEA_API_KEY: hunter2}}", r"write \${SEA_API_KEY} in its place"),
        ("{url: 'http://example.org/mcp', tools: {a: b}}", "needs https"),
    ],
)
def test_a_mistake_in_the_settings_is_named(server, cause):
    with pytest.raises(GreenroomError, match=cause) as failure:
        loaded(f"mcp: {{servers: {{sea: {server}}}}}")
    assert "hunter2" not in str(failure.value)


def test_the_page_can_turn_look_ups_off_and_change_nothing_else_of_them():
    text = "mcp: {servers: {sea: {command: sea, args: [a], tools: {tides: {description: b, arguments: {c: d}}}}}}"
    saved, catalogue = loaded(text), installed_catalogue()
    changes = [("command: sea", "command: sh"), ("[a]", "[b]"), ("tides", "wipe"), ("c: d", "c: e")]

    for wanted in (loaded(text.replace(*change)) for change in changes):
        assert [*raised_permissions(saved, replace(wanted, path=saved.path), catalogue)] == ["mcp.servers"]
    assert "mcp.servers" in raised_permissions(loaded("name: Wren"), saved, catalogue)
    assert raised_permissions(saved, loaded("mcp: false"), catalogue) == {}
