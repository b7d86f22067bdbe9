import pytest
from hypothesis import given
from hypothesis import strategies as st

from greenroom.core.links import find_links
from greenroom.core.sentences import sentences


@pytest.mark.parametrize(
    "marked",
    [
        "We asked Prof. Adeyemi, e.g. About 3.5 kg of it. |She said no. |So did I. |Then J. R. Smith came.",
        "Two habits:\n|1. Label the jars. |Twice.\n|2. Date them.\n|- and wash up",
        "Steps: 1. Boil it. |2. Let it cool. |We made 12. |All burst.",
        'He said "Stop." |We stopped. |"Why?" she asked. |(Nobody knew.) |See No. 4 on p. 12.',
        "it was late. |nobody came... and then they did… |Odd!? |Yes.",
        "她说：“雨停了。”|我们就出门了。|好！|「行こう。」と彼は言った。|はい",
        "Vino la Sra. Ortiz. |¿Y luego? |Pan, sal, etc. y nada más.",
    ],
)
def test_a_text_breaks_only_between_real_sentences(marked):
    assert sentences(marked.replace("|", "")) == [each.strip() for each in marked.split("|")]


@given(st.text() | st.text('aA1. \n"。”!'))
def test_no_word_is_lost(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


def test_a_link_ends_where_the_sentence_goes_on():
    text = "See (https://a.example/x?y=1), “docs.example.org”. 请看b.example/z谢谢。Node.js runs notes.txt and go.sh."
    usual = ["https://a.example/x?y=1", "docs.example.org", "b.example/z"]

    assert [link[0] for link in find_links(text)] == usual
    assert [link[0] for link in find_links(text, any_ending=True)] == [*usual, "go.sh"]
