"""The manual's links lead somewhere, and its examples are accepted."""

import re
import shlex

import pytest
import typer

from greenroom.app.installed import installed_catalogue
from greenroom.app.reference import FIRST_SETTINGS
from greenroom.character.environment import Environment
from greenroom.cli.main import build
from greenroom.features.events.stories.files import read_storyline
from tests.operating.props import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    links = re.findall(r"\]\(([^)#]+)", prose(ROOT / "README.md"))
    assert set(PAGES) - {ROOT / link for link in links} == {ROOT / "README.md"}


def test_the_pages_that_other_files_name_exist():
    files = [ROOT / "compose.yaml", *(ROOT / "deploy").rglob("*.*"), *(ROOT / "scripts").glob("*.py")]
    named = {name for file in files for name in re.findall(r"docs/[\w/-]+\.md", file.read_text("utf-8"))}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_first_guide_and_the_settings_page_begin_with_the_same_settings():
    guide = prose(ROOT / "docs" / "guides" / "first-character.md")
    assert tuple(re.findall(r"(?m)^\| `([\w.]+)` \|", guide)) == FIRST_SETTINGS


def test_every_example_of_front_matter_or_a_storyline_loads(tmp_path):
    catalogue = installed_catalogue()
    examples = [(page.name, block) for page in PAGES for block in blocks(page, "yaml")]
    assert examples
    for name, block in examples:
        if block.startswith("cast:"):
            (tmp_path / "story.yaml").write_text(block, encoding="utf-8")
            assert read_storyline(tmp_path / "story.yaml").beats
            continue
        catalogue.try_out("wren.md", f"---\n{block}---\nYou are Wren.", Environment({}), called=name)


def test_every_example_names_a_real_command_and_its_options():
    root = typer.main.get_command(build())
    lines = [
        line for page in PAGES for line in re.findall(r"(?m)(?:^|`)greenroom ([a-z][^`\n]*)", page.read_text("utf-8"))
    ]
    assert lines
    for line in lines:
        command, words = root, shlex.split(line.partition("  ")[0], comments=True)
        while words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert command is not root, line
        assert {word for word in words if word.startswith("--")} <= options, line
