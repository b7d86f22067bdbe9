import os

import pytest

from greenroom.core.errors import GreenroomError
from greenroom.features.notes import files
from greenroom.features.notes.cache import FILE_NAME
from greenroom.features.notes.documents import Document
from greenroom.models.embeddings import MiniLM
from tests.notes.manual import DOCS, SETTINGS, Counting, best, notes_of, pdf
from tests.support.embedders import NoEmbedder
from tests.support.models import prompt_of

PORT = "Which port does the dashboard listen on?"
RAMBLING = "We moved house last spring, and the garden took all summer. The tomatoes failed again. " * 30


@pytest.mark.parametrize(
    ("named", "found"),
    [
        (["docs"], ["docs/install.md", "docs/guide/settings.md"]),
        (["docs\\guide\\", "docs/guide/settings.md"], ["docs/guide/settings.md"]),
        (["docs/*.md"], ["docs/install.md"]),
        (["docs/**/set*"], ["docs/guide/settings.md"]),
        (["**"], ["docs/install.md", "docs/guide/settings.md"]),
        (["a [draft].txt"], []),
    ],
)
async def test_files_folders_and_globs_name_documents_and_nothing_else(desk, named, found):
    others = ("docs/.git/x.md", "docs/logo.png", "docs/node_modules/y.md", "data/rehearsals/report.html")
    scene = desk({"files": named}, files=DOCS | dict.fromkeys(others, "Not a note."))
    assert [file.name for file in notes_of(scene).library.files] == found


async def test_a_link_out_of_the_home_is_not_followed(desk, tmp_path):
    scene = desk()
    (tmp_path / "diary.md").write_text("The safe's combination is 1234.")
    (scene.home.path / "docs" / "diary.md").symlink_to(tmp_path / "diary.md")
    assert await best(scene, "What is the safe's combination?") is None


async def test_notes_past_the_limit_are_refused_unread(desk):
    scene = desk()
    os.truncate(scene.home.path / "docs" / "install.md", files.MAX_NOTES_BYTES + 1)
    with pytest.raises(GreenroomError, match=r"docs/install\.md is larger than the limit of 100 MB"):
        scene.restart()


async def test_only_what_changed_is_indexed_again_also_after_a_restart(desk, monkeypatch):
    read, reader = [], Document.read
    monkeypatch.setattr(Document, "read", lambda path: read.append(path.name) or reader(path))
    scene = desk(embedder=(embedder := Counting()))
    docs = scene.home.path / "docs"
    assert "7410" in (await best(scene, PORT)).text

    read.clear(), embedder.texts.clear()
    (docs / "guide" / "settings.md").write_text(SETTINGS.replace("7410", "9000"))
    (docs / "install.md").touch()
    assert "9000" in (await best(scene, PORT)).text
    scene.restart()
    await notes_of(scene).library.corpus()
    assert read == ["settings.md"]
    assert len(embedder.texts) == 2  # the table, and the question

    (docs / "guide" / "settings.md").unlink()
    (docs / "new.pdf").write_bytes(pdf([("F1", 10, "The dashboard now listens on port 443.")]))
    assert [each.source for each in await notes_of(scene).search(PORT)] == ["docs/new.pdf, page 1"]
    assert b"9000" not in (scene.home.data / FILE_NAME).read_bytes()


async def test_another_embedder_or_a_damaged_index_means_indexing_afresh(desk):
    scene = desk(embedder=(embedder := Counting()))
    await best(scene, PORT)
    everything = len(embedder.texts)
    for spoil in (
        lambda: setattr(embedder, "name", "other"),
        lambda: (scene.home.data / FILE_NAME).write_text("?" * 999),
    ):
        spoil(), embedder.texts.clear(), scene.restart()
        assert "7410" in (await best(scene, PORT)).text
        assert len(embedder.texts) == everything


async def test_an_unreadable_file_costs_only_itself_and_the_owner_is_told_once(desk):
    scene = desk(files=DOCS | {"docs/broken.pdf": "no PDF", "docs/empty.html": "", "docs/z.md": "\0"})
    scene.mention(PORT), scene.mention("How do I pause?", author="bo")
    await scene.minutes(10)
    assert "7410" in prompt_of(scene.model.offering("x_reply")[0]) + prompt_of(scene.model.offering("x_reply")[1])
    assert len([each for each in scene.told("notice") if "docs/broken.pdf is left out" in each]) == 1


@pytest.mark.parametrize("embedder", [NoEmbedder, Counting])
async def test_the_question_is_found_at_the_end_of_a_long_post_and_up_a_thread(desk, embedder):
    scene = desk(embedder=embedder())
    assert "7410" in (await best(scene, f"{RAMBLING}Anyway, {PORT} Thanks a lot.")).text
    opening = scene.world.add(scene.world.user("bo"), PORT, None)
    nudge = scene.mention("@wren any idea?", parent=opening)
    await scene.minutes(5)
    assert "7410" in dict(reversed(scene.about(nudge).background))["notes"]


async def test_the_room_fits_the_model_and_no_passage_comes_twice(desk):
    pages = {f"docs/{n}.md": f"The dashboard port of site {n // 2} is open. {RAMBLING[:300]}" for n in range(40)}
    used = []
    for notes, prompting in (({}, "guided"), ({}, "open"), ({"tokens": 200}, "open")):
        found = await notes_of(desk(notes, prompting, pages)).search(PORT)
        assert len({each.text for each in found}) == len(found)
        used.append(sum(each.tokens for each in found))
    assert 0 < used[2] <= 200 < used[0] <= 500 < used[1] <= 900


async def test_meaning_finds_what_words_do_not(desk):
    scene = desk(embedder=MiniLM())
    assert "keepDays" in (await best(scene, "When do old backups expire?")).text
    assert await best(scene, "Who won the football last night?") is None


async def test_a_commands_description_comes_with_its_synopsis(desk):
    page = "## Synopsis\n\n    kelpie prune [--dry-run]\n\n## Description\n\nRemoves snapshots that have expired."
    found = await notes_of(desk(files={"docs/x.md": page})).search("How do I remove expired snapshots?")
    assert [each.headings for each in found] == [["Description"], ["Synopsis"]]


async def test_a_long_best_passage_leaves_room_for_the_answer_in_another(desk):
    rows = "".join(f"- Snapshots of kind {n} expire, and expired snapshots are listed in red.\n" for n in range(60))
    pages = {f"docs/{n}.md": f"# Expired snapshots {n}\n\n{rows.replace('kind', f'kind {n}')}" for n in range(3)}
    pages["docs/z.md"] = "# Tidying\n\nThis removes expired snapshots:\n\n    kelpie prune"
    found = await notes_of(desk(files=pages, prompting="guided")).search("What about expired snapshots?")
    assert "This removes expired snapshots:\n```\nkelpie prune\n```" in [each.text for each in found]


async def test_the_command_beside_the_words_that_match_comes_with_them(desk):
    page = f"# Upkeep\n\n{RAMBLING[:470]} Expired snapshots can be removed.\n\nLike so:\n\n    kelpie prune"
    assert "kelpie prune" in (await best(desk(files={"docs/x.md": page}), "Can expired snapshots be removed?")).text
