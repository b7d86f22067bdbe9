import pytest

from tests.support.servers import Command
from tests.support.theatre import write_character

NOTES = ["我喜欢喝绿茶", "猫が好きです", "明天要下雨"]


@pytest.mark.parametrize(("query", "found"), [("绿茶", 0), ("下雨了吗", 2)])
def test_text_without_spaces_is_found_by_a_word_within_it(tmp_path, query, found):
    write_character(tmp_path)
    command = Command(tmp_path)
    command("memory", "add", "wren", *NOTES)
    assert command.json("memory", "search", "wren", query)[0]["content"] == NOTES[found]
