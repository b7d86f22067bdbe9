"""The guide's commands, and the page."""

from tests.notes.manual import DOCS
from tests.support.models import ModelServer, prompt_of
from tests.support.servers import Command
from tests.web.browser import click, expect, needs_chromium
from tests.web.conftest import page  # noqa: F401
from tests.web.house import HOSTILE, opened
from tests.x.scene import saying


def test_from_a_docs_folder_to_an_answer(tmp_path, serve):
    command, server = Command(tmp_path), ModelServer()
    server.model.decide = lambda request: {"content": "It takes one line: `pip install kelpie`."}
    command("init", "helper", "--example", "support", "--model", "openai:scripted")
    (tmp_path / ".env").write_text(f"OPENAI_BASE_URL={serve(server.app)}/v1\n")
    for name, text in DOCS.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    found = command.json("notes", "search", "helper", "Show", "me the install command")[0]
    [take] = command.json("try", "helper", "--reply", "Show me the install command")
    assert (found["file"], found["headings"]) == ("docs/install.md", ["Installing"])
    assert found["text"] in prompt_of(server.model.requests[0])
    assert (take["state"], take["content"]) == ("ready", "It takes one line: `pip install kelpie`.")


@needs_chromium
async def test_the_page_shows_passages_as_text_and_lets_a_question_be_dismissed(desk, page):  # noqa: F811
    model = saying("One line does it: pip install kelpie", "My notes don't cover that.")
    files = DOCS | {"docs/install.md": DOCS["docs/install.md"].replace("kelpie init", HOSTILE)}
    scene = desk({"strict": True}, files=files, model=model, approve=False)
    for author, question in (("ada", "How do I install it?"), ("bo", "Is there a <b>Windows</b> build?")):
        scene.mention(question, author)
        await scene.minutes(2)
    async with opened(scene.theatre) as house:
        await page.goto(house.address.sign_in)
        await page.get_by_text("Passages used (1), first docs/install.md › Installing").click()
        await expect(page.locator(".source pre")).to_contain_text(HOSTILE)

        await page.goto(f"{house.address.url}/characters/wren/notes?q=dashboard+port")
        await expect(page.get_by_text("docs/guide/settings.md › Settings › Server")).to_be_visible()
        await page.locator("summary", has_text="Is there a <b>Windows</b> build?").click()
        page.on("dialog", lambda dialog: dialog.accept())
        await click(page.get_by_role("button", name="Dismiss"))
        await expect(page.get_by_text("None so far.")).to_be_visible()
