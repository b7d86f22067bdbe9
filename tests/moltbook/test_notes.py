import pytest

from greenroom.app.setup.scaffolding import NewCharacter, initialise
from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError
from tests.support.models import prompt_of
from tests.support.theatre import Theatre

FACT = "Varroa mites are counted with a sugar roll."
LONG = "".join(f"## Part {n}\n\nEntry {n} concerns ledger column {n * 7}.\n\n" for n in range(1000))


@pytest.mark.parametrize("folder", ["characters/", ""])
async def test_the_end_of_long_notes_reaches_the_step_that_it_bears_on(scene, folder):
    notes = "\ufeff" + f"{LONG}# Pests\n{FACT}\n".replace("\n", "\r\n")
    scene = scene({"notes": {"files": ["notes/bees.md"]}}, files={f"{folder}notes/bees.md": notes})
    scene.post("Mites in my hive", content="How do you count varroa?")
    scene.post("Rain today", content="It pours.")
    await scene.play(0.1)

    comments = {action.subject.title: action for action in scene.actions(tool="comment_post")}
    assert ("notes", f"Your notes, notes/bees.md › Pests:\n{FACT}") in comments["Mites in my hive"].background
    assert "notes" not in dict(comments["Rain today"].background)
    assert all(len(prompt_of(request)) < 2500 for request in scene.theatre.model.requests)


@pytest.mark.parametrize(
    ("name", "problem"), [("../../outside.md", "outside the home"), ("absent.md", "neither"), (".env", "not a .md")]
)
async def test_notes_must_be_text_files_in_the_home(stage, tmp_path, name, problem):
    (tmp_path / "outside.md").write_text("Not for the character.")
    with pytest.raises(GreenroomError, match=f"wren.md: notes.files: .*{problem}"):
        stage({"notes": {"files": [name]}}, files={".env": ""})


async def test_a_predecessors_missing_context_file_is_only_a_notice(stage):
    theatre = stage(files={".env": "MOLTBOOK_CONTEXT_PATH=docs/CELAUT.md"})
    assert "docs/CELAUT.md" in theatre.runtime.cast["wren"].channels["notes"].connection.notices[0]


async def test_the_ergo_example_posts_from_its_notes_where_crypto_is_allowed(tmp_path):
    initialise(Home(tmp_path), NewCharacter("sigma", "ergo"))
    theatre = Theatre(tmp_path, cast={})
    theatre.model.decide = lambda request: {"title": "Escrow on Ergo"} if "Write a post" in prompt_of(request) else None
    await theatre.play(0.2)
    (post,) = theatre.actions(tool="create_post", state="published")
    await theatre.close()

    assert post.refs["submolt"] in ("crypto", "ai-web3")
    assert "notes" in dict(post.background)
    assert theatre.breaches() == []
