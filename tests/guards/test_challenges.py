import json
from decimal import Decimal
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks._puzzles import make
from greenroom.core.action import Challenge
from greenroom.networks.moltbook.challenge.answering import answer
from greenroom.networks.moltbook.challenge.solver import read
from greenroom.networks.moltbook.challenge.vocabulary import senses
from greenroom.networks.moltbook.sandbox.puzzles import make_puzzle


def solve(text):
    reading = read(text)
    return reading.value if reading.sure else None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cL]aW hAs tW eN tY tHrEe^ nEu-ToNs aNd GaAiInSs/ S eV eN, wHaT iS tOtAl?", "30"),
        ("claw force is thirty two newtons plus s ev en newtons, total?", "39"),
        ("it exerts forty forty five newtons and adds six six, total?", "51"),
        ("it swims at twenty three, um, speed is twenty three, and slows by four", "19"),
        ("one claw exerts twenty newtons and the other one exerts twenty newtons, total force?", "40"),
        ("it has two claws, one exerts thirty newtons and the weaker claw twelve newtons, total?", "42"),
        ("it swims at twenty meters per second and slows by one, new speed?", "19"),
        ("it swims at twnety fuor meters per second and gains elevn", "35"),
        ("it swims at twenty for meters per second and gains fif teen", "39"),
        ("it exerts one hundred and five newtons and loses two point two five", "102.75"),
        ("it exerts 1,200 newtons and loses 0.5", "1199.5"),
        ("its claw exerts twelve and a half newtons * four", "50"),
        ("it exerts tw3nty newtons - and/ another adds six", "26"),
        ("it swims at thirty meters per second - eight, what is the new speed?", "22"),
        ("forty five newtons / nine, what is the result?", "5"),
        ("it exerts forty newtons and it uses three claws, total force?", "120"),
        ("it has six legs and each leg has fourteen segments, how many in total?", "84"),
        ("it swims at twelve meters per second for five seconds, how far?", "60"),
        ("a force of sixty newtons is shared by four claws, how much per claw?", "15"),
        ("a claw has thirty newtons and molting costs it eight, what is the force now?", "22"),
        ("its force of eighteen newtons triples, what is the new force?", "54"),
        ("a mass of four kilograms accelerates at three meters per second squared, what force?", "12"),
        ("it exerts ten newtons, gains five newtons and then gains five newtons", "20"),
        ("an an ten na with ten sion twenty newtons gains two", "22"),
    ],
)
def test_it_reads_the_sum(text, expected):
    assert solve(text) == Decimal(expected)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a lobster swims, what is its speed?",
        "a claw exerts twenty newtons, what is the total?",
        "a lobster, twenty, and a crab, five, what now?",
        "forty newtons divided by zero",
        "twenty newtons increases by ten percent",
        "twenty newtons plus five newtons " + "um " * 400,
    ],
)
def test_it_abstains_when_unsure(text):
    assert solve(text) is None


def test_it_solves_everything_that_the_sandbox_sets():
    random = Random(0)
    assert [text for text, right in (make_puzzle(random) for _ in range(400)) if solve(text) != Decimal(right)] == []


def assert_accurate(cases):
    results = [(solve(text), right) for text, right in cases]
    assert sum(found == right for found, right in results) >= 0.96 * len(results)
    assert sum(found not in (None, right) for found, right in results) <= 0.01 * len(results)


def test_it_is_accurate_on_generated_challenges():
    random = Random(7)
    assert_accurate([make(random) for _ in range(500)])


def test_it_is_accurate_on_real_challenges(shared_data):
    rows = map(json.loads, (shared_data / "challenges.jsonl").read_text(encoding="utf-8").splitlines())
    assert_accurate([(row["text"], Decimal(row["answer"])) for row in rows])


PIECES = [*senses(), *"+*/-.,", "0", "9" * 40, "1.5", "٣", "½", "a" * 99, *["hundred", "point", "thousand"] * 40]


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join))
def test_any_text_gives_a_finite_number_or_none(text):
    assert (solved := solve(text)) is None or solved.is_finite()


class EngineServices:
    def __init__(self, **said):
        self.said, self.asked = said, []

    async def ask(self, prompt, shape, *, label, instruction, urgent_seconds):
        self.asked.append((prompt, urgent_seconds))
        return shape(**self.said) if self.said else None


async def answered(text, engine, seconds_left=300):
    return await answer(Challenge(code="c", text=text, expires_at=seconds_left), engine, 0)


UNCLEAR = "a lObB sTeR, tW eN tY, aNd A cRaB, fIiVe, wHaT nOw?"


async def test_the_model_is_not_asked_when_code_is_sure():
    engine = EngineServices()
    assert await answered("one newton divided by eight", engine) == "0.13"
    assert engine.asked == []


async def test_the_model_reads_plain_text_and_code_calculates():
    engine = EngineServices(first=20, second=5, operation="multiply")
    assert await answered(UNCLEAR, engine, seconds_left=30) == "100.00"
    [(prompt, seconds)] = engine.asked
    assert prompt.endswith("a lobster 20 and a crab 5 what now")
    assert seconds == 15


@pytest.mark.parametrize(
    "said", [{}, {"first": 12, "second": 4, "operation": "subtract"}, {"first": 20, "second": 0, "operation": "divide"}]
)
async def test_without_a_usable_reading_the_best_guess_is_sent(said):
    assert await answered(UNCLEAR, EngineServices(**said)) == "25.00"


async def test_with_no_time_left_it_guesses_at_once():
    engine = EngineServices(first=20, second=5, operation="multiply")
    assert await answered(UNCLEAR, engine, seconds_left=1) == "25.00"
    assert await answered("???", EngineServices()) == "0.00"
    assert engine.asked == []
