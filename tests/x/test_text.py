import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.networks.x.rules import RULES, weighted_length
from greenroom.networks.x.sandbox import world


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("plain text", 10),
        ("cafe\u0301", 4),
        ("日本語", 6),
        ("wait…", 6),
        ("“so” — yes", 10),
        ("👍🏽", 2),
        ("👨‍👩‍👧‍👦", 2),
        ("🇯🇵🇫🇷", 4),
        ("1️⃣ ❤️", 5),
        ("see https://example.org/a/very/long/path?with=query&and=more.", 28),
        ("http://a.io", 23),
        ("pump.fun", 23),
        ("見てexample.com", 27),
        ("Node.js, e.g. 3.14", 18),
    ],
)
def test_weighted_length(text, length):
    assert weighted_length(text) == world.length(text) == length


def test_handles_and_cashtags_are_told_from_addresses_and_prices():
    assert RULES.handles_in(".@Kit, ＠lu and a@b.org at https://example.org/@page, meet @ 5") == ["kit", "lu"]
    assert "cashtag" in RULES.objection("$SOL fell against $btc")
    assert RULES.objection("$SOL fell $5, in US$") is None


PIECES = [
    "word ",
    "Ends here. ",
    "x" * 90,
    "語" * 40,
    "👨‍👩‍👧‍👦",
    "\n\n",
    " https://example.org/page ",
    "why? ",
    "a.io ",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.integers(1, 5))
def test_a_thread_keeps_all_of_its_text_in_parts_that_fit(pieces, wanted):
    text = "Start " + "".join(pieces)
    parts = RULES.split(text, wanted)

    assert all(part and weighted_length(part) <= 280 for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())
    for whole in ("👨‍👩‍👧‍👦", "https://example.org/page"):
        assert sum(part.count(whole) for part in parts) == text.count(whole)


def test_threads_break_between_sentences():
    first, second = "One " * 45 + "ends.", "Two " * 45 + "ends."
    assert RULES.split(f"{first} {second}") == [first, second]
    assert RULES.split("One thing. Another thing. A third.", 3) == ["One thing.", "Another thing.", "A third."]
    assert RULES.split("Only one sentence", 3) == ["Only one sentence"]
