import json

import pytest

from greenroom.app import memory as mind
from greenroom.app.views.mind import read_relationships
from greenroom.core.errors import GreenroomError
from greenroom.features.memory.memories import forget_memories
from tests.support.servers import Command
from tests.support.theatre import write_character

TURNS = ["Ada: Which instrument do you play?", "Bo: The oboe,\u2028since school. ", "Ada: I keep bees in Zürich."]


def test_add_search_forget_and_export(tmp_path):
    write_character(tmp_path, memory={"per_category": 1}, plan={"objective": "Chart the reef"})
    greenroom, file = Command(tmp_path), tmp_path / "turns.jsonl"
    lines = [json.dumps({"content": turn}, ensure_ascii=False) for turn in TURNS]
    file.write_bytes(("\r\n".join(lines) + "\r\n\r\n").encode("utf-8-sig"))

    ids = greenroom.json("memory", "add", "wren", "--file", file)
    printed = greenroom("memory", "search", "wren", "--json", stdin="honey\n\noboe\r\n").stdout.splitlines()
    assert [[match["content"] for match in json.loads(line)][:1] for line in printed] == [TURNS[2:], [], TURNS[1:2]]
    assert greenroom("memory", "search", "wren", "keep", "bees").stdout.startswith("keep bees\n")
    assert len(greenroom("memory", "search", "wren", "oboe", "bees", "--json").stdout.splitlines()) == 2
    greenroom("memory", "forget", "wren", ids[0])
    assert [json.loads(line)["content"] for line in greenroom("memory", "export", "wren").stdout.splitlines()] == TURNS[
        1:
    ]
    assert "Chart the reef" in greenroom("memory", "show", "wren").stdout


def test_a_sentence_without_quotes_is_one_memory(tmp_path):
    write_character(tmp_path)
    greenroom, apart = Command(tmp_path), ["茶馆九点开门", "老板姓王", "周一休息"]
    greenroom("memory", "add", "wren", "The", "shop", "opens", "at", "9.")
    greenroom("memory", "add", "wren", *apart)
    kept = [json.loads(line)["content"] for line in greenroom("memory", "export", "wren").stdout.splitlines()]
    assert kept == ["The shop opens at 9.", *apart]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("plain words", "line 2: not a JSON object"),
        ('{"text": "x"}', "line 2: content: it is missing"),
        ('{"content": " "}', "line 2: content: it is empty"),
        ('{"content": "x", "category": "dreams"}', "line 2: category: .*learnings"),
        (json.dumps({"content": "x" * 20_001}), "line 2: content: .*20,000"),
    ],
    ids=range(5),
)
def test_a_bad_line_is_named(tmp_path, line, message):
    (tmp_path / "notes.jsonl").write_text(f'{{"content": "fine"}}\n{line}\n', encoding="utf-8")

    with pytest.raises(GreenroomError, match=rf"notes\.jsonl: {message}"):
        mind.read_memories(tmp_path / "notes.jsonl", {})


async def test_an_export_can_be_added_again_and_what_was_private_stays_so(open_town, tmp_path):
    old, new = open_town(), open_town()
    await old.meet(old.letter("The vault opens at nine."), old.subject("Do you like jazz?"))
    exported = [mind.as_json(memory) for memory in old.memories()]
    (tmp_path / "export.jsonl").write_text("\n".join(map(json.dumps, exported)), encoding="utf-8")
    await mind.add_memories(new.runtime, "wren", mind.read_memories(tmp_path / "export.jsonl", {}))

    assert [mind.as_json(memory) for memory in new.memories()] == exported
    assert "nine" not in await new.prompt_for(new.subject("When does the vault open?"))


async def test_forgetting_a_person_leaves_nothing_of_them_and_a_wrong_id_erases_nothing(open_town):
    town = open_town()
    await town.meet(town.subject("I keep bees."), town.subject("Do you like jazz?", "bo"))
    with town.runtime.database.writing() as tx:
        assert mind.forget_person(tx, "wren", "town:Ada") == 2
    with pytest.raises(GreenroomError, match="no memory 999"), town.runtime.database.writing() as tx:
        forget_memories(tx, "wren", [town.memories()[0].id, 999])

    assert [memory.person for memory in town.memories()] == ["town:bo", "town:bo"]
    assert [bond.relationship.person for bond in town.read(read_relationships, "wren")] == ["town:bo"]
