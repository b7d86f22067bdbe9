"""Changing a character's file from the page."""

import json

import pytest

from greenroom.app.workshop.editing import ChangedOnDisk, CharacterFile
from greenroom.app.workshop.permissions import NotFromThePage
from greenroom.core.errors import GreenroomError

PERSONA = "You are Wren, an AI who studies backups.\n"
EXAMPLE = 'She said: "no" # twice.\nA second line, é 🙂'


def markdown(settings=""):
    return f"---\n{settings}\n---\n{PERSONA}"


async def test_an_example_is_added_however_the_list_is_written_and_comments_stay(open_home):
    forms = {
        "a.md": (PERSONA, []),
        "b.md": (markdown("name: B  # kept"), []),
        "c.md": (markdown("examples:  # kept\nname: C"), []),
        "d.md": (markdown("examples:\n- One é 🙂  # kept\n\n# kept\nname: D"), ["One é 🙂"]),
        "e.md": (markdown("examples:\n\t- |\n\t\tOne\n\t\tTwo\nname: E # kept"), ["One\nTwo\n"]),
        "f.md": (markdown("examples: [One,  # kept\n  Two,]"), ["One", "Two"]),
        "g.md": (markdown("examples: One, two  # kept\nname: G"), ["One, two"]),
        "h.md": (markdown("examples: >-\n  One\n  two\n# kept\nname: H"), ["One two"]),
        "i.md": (markdown("examples: [] # kept"), []),
        "j.json": ('// kept\n{"id": "j", "name": "é🙂",\t"description": "An AI."}', []),
        "k.json": ('{"id": "k", "name": "é🙂", /* kept */ "examples": ["One",],}', ["One"]),
        "l.json": ('{"id": "l", "examples": "Oné" // kept\n}', ["Oné"]),
    }
    home = open_home({name: text for name, (text, _) in forms.items()})
    for name, (text, before) in forms.items():
        file = CharacterFile.of(home, name[0])
        assert file.add_example(EXAMPLE)
        assert not file.add_example(f" {EXAMPLE}\n")
        assert [*file.load().settings.examples] == [*before, EXAMPLE], name
        assert file.read().text.count("kept") == text.count("kept"), name
        assert file.versions.previous().read_text(encoding="utf-8") == text


async def test_saving_keeps_the_files_form_and_never_overwrites_a_change_on_the_disk(open_home):
    original = "\ufeff" + markdown("name: Wren  # as on the sign").replace("\n", "\r\n")
    file = CharacterFile.of(open_home({"wren.md": original}), "wren")
    file.path.chmod(0o640)
    opened = file.read()
    saved = file.save(opened.text.replace("backups", "queues"), opened.version)
    assert file.path.read_bytes() == original.replace("backups", "queues").encode()
    assert (file.path.stat().st_mode & 0o777, file.versions.previous().read_bytes()) == (0o640, original.encode())

    file.path.write_text(markdown("name: Robin"), encoding="utf-8")
    with pytest.raises(ChangedOnDisk):
        file.save(saved.text + "More.", saved.version)
    assert file.load().name == "Robin"


SAVED = """approval: reviewed
tool_approval: {create_post: manual}
disabled_tools: [upvote_post]
links: [example.org]
budget: {dollars: 0.5}
mail: false
economy: true
solana: {max_daily_trades: 2}"""


def changed(line):
    """`SAVED`, with a line in place of the one for the same setting. A bare name removes it."""
    kept = [each for each in SAVED.split("\n") if not each.startswith(line.partition(":")[0] + ":")]
    return markdown("\n".join([*kept, *([line] if ":" in line else [])]))


async def test_no_permission_is_raised_however_it_is_spelt(open_home):
    file = CharacterFile.of(open_home({"wren.md": markdown(SAVED)}), "wren")
    version = file.read().version
    for line in (
        "approval: auto",
        "approval_seconds: 0",
        "reviewer: ollama:tiny",
        "model: ollama:tiny",
        "fallback_model: ' LOCAL : ../models/other.gguf'",
        "tool_approval",
        "tool_approval: {create_post: manual, comment_post: auto}",
        "disabled_tools",
        "links: example.org, example.com",
        "budget",
        "budget: {dollars: 0.5, dollars_per_million_tokens: 0}",
        "mail",
        "mail: {enabled: false, owner: somebody@example.org}",
        "economy: no",
        "solana: {max_daily_trades: 2, live: yes}",
        "solana: {max_daily_trades: 2, max_trade_amount_sol: 5}",
        "behavior: {trading_behavior: {max_daily_trades: 9}}\nsolana_integration: {rpc_url: 'http://127.0.0.1:9'}",
        "moltbook: {base_url: 'http://127.0.0.1:9/api/v1'}",
        "twitter_credentials: {apiKey: abc}",
        "research: {}",
        "blog: {folder: elsewhere}",
        "notes: {files: [diary.md]}",
        "events: {feeds: ['https://example.org/feed']}",
    ):
        with pytest.raises(NotFromThePage, match="not from the page"):
            file.save(changed(line), version)
            pytest.fail(line)
    assert file.read().version == version
    for line in (
        "approval: manual",
        "links",
        "budget: {dollars: 0.1, tokens: 5}",
        "solana: false",
        "fallback_model: ollama:tiny",
        "style: {emoji: false}",
        "personality: {traits: [dry]}",
    ):
        assert file.remarks(changed(line)) == [], line


async def test_a_json_file_keeps_its_id_and_one_with_keys_is_not_edited_on_the_page(open_home):
    keys = {"id": "bo", "twitter_credentials": {"apiKey": "k3yk3yk3yk3yk3yk3y"}}
    home = open_home({"first.json": '{"id": "ada"}', "bo.json": json.dumps(keys)})
    ada, bo = CharacterFile.of(home, "ada"), CharacterFile.of(home, "bo")
    with pytest.raises(NotFromThePage, match="id"):
        ada.save('{"id": "bo"}', ada.read().version)
    with pytest.raises(GreenroomError, match="holds a secret"):
        bo.save('{"id": "bo"}', bo.read().version)
    assert bo.add_example("Short and dry.") and bo.load().secrets


async def test_a_file_that_never_loaded_is_not_saved_over_since_its_permissions_are_unknown(open_home):
    file = CharacterFile.of(open_home({"wren.md": markdown("mail: false\nnmae: Wren")}), "wren")
    assert [(each.line, each.is_error) for each in file.remarks(file.read().text)] == [(3, True)]
    with pytest.raises(GreenroomError, match="mend it on the disk"):
        file.save(markdown("name: Wren"), file.read().version)


async def test_each_fault_is_explained_at_its_line(open_home):
    file = CharacterFile.of(open_home({"wren.md": PERSONA}), "wren")
    for settings, line, words, is_error in (
        ("description: Her motto: restore first", 3, "a colon and a space", True),
        ("angles:\n  - a detail\n  - what breaks: and why", 5, "Put quotes around one that holds a colon", True),
        ("examples:\n  - #1 rule is to restore", 4, "starts with #", True),
        ("interests: [backups, #rust]\nlanguage: Dutch", 3, "# after a space begins a comment", True),
        ("interests: [backups, logs\nlanguage: Dutch", 3, "left open", True),
        ("examples:\n  - I love #mondays very much", 4, "# after a space begins a comment", False),
        ("requests:\n  post: Write of {topic}.\n  reply: Answer {author}.", 5, "`{author}` would reach", True),
        ("requests: {post: 'Write of {{topic}}.'}", 3, "`{{topic}}` would reach", True),
        ("style:\n  emoji: false\n  hastags: false", 5, "Did you mean `hashtags`", True),
        ("budget:\n  tokens: 10\n  dollars: 9", 5, "would permit more", True),
    ):
        (remark,) = file.remarks(markdown(f"name: Wren\n{settings}"))
        assert (remark.line, remark.is_error) == (line, is_error), settings
        assert words in remark.message
    assert file.remarks(markdown("approval: manual #for now\ndescription: A bird  # a comment")) == []
