"""`kill -9` at each stage of a write, and two processes on one home."""

import pytest

from greenroom.social.sandbox.faults import Fault
from tests.support.live import LiveHome
from tests.support.models import offered
from tests.support.servers import wait_until

COMMENT = "^POST /posts/.*/comments$"
VERIFY = "^POST /verify$"
ONE_COMMENT = {
    "approval": "auto",
    "approval_seconds": 0,
    "sessions": {"steps": 1},
    "posting": {"enabled": False},
    "disabled_tools": ["upvote_post"],
    "moltbook": {"comments_per_day": 1},
}


def restart_and_settle(home):
    home.command("run", "--once")
    (action,) = home.texts()
    assert action["content"]
    assert [item.content for item in home.written] in ([], [action["content"]])
    assert (action["state"] == "published") == any(item.status == "verified" for item in home.written)
    return action["state"]


@pytest.mark.parametrize(
    ("request_line", "after", "outcome"),
    [
        (COMMENT, False, "unknown"),
        (COMMENT, True, "unverified"),
        (VERIFY, False, "published"),
        (VERIFY, True, "published"),
    ],
    ids=["write on its way", "write done, reply not", "answer on its way", "answer given, reply not"],
)
def test_a_kill_during_a_request(tmp_path, serve, request_line, after, outcome):
    home = LiveHome(tmp_path, serve, **ONE_COMMENT)
    home.sandbox.faults.append(fault := Fault(kind="hang", request=request_line, after=after))
    with home.command.running("run"):
        wait_until(lambda: not fault.times)

    assert restart_and_settle(home) == outcome
    assert sum(line.endswith("/comments") for line in home.writes) == 1


def test_a_kill_between_the_challenge_and_its_answer(tmp_path, serve):
    home = LiveHome(tmp_path, serve, **ONE_COMMENT)
    solvable = home.sandbox.world.make_puzzle
    home.sandbox.world.make_puzzle = lambda random: ("a lobster ponders the sea", solvable(random)[1])
    home.models.delay = lambda request: 0 if offered(request) else 60
    with home.command.running("run"):
        wait_until(lambda: home.written and not offered(home.models.model.requests[-1]))
    home.models.delay = lambda request: 0

    assert restart_and_settle(home) == "unverified"
    assert home.writes.count("POST /verify") == 1, "a guess is still an answer, and expiry is a failure too"


def test_a_timeout_is_looked_up_and_not_repeated(tmp_path, serve):
    home = LiveHome(tmp_path, serve, **ONE_COMMENT)
    home.agent.trusted = True
    home.sandbox.faults.append(Fault(kind="hang", request=COMMENT, after=True))

    assert restart_and_settle(home) == "published"


def test_two_processes_publish_each_draft_once_and_notice_an_approval_from_a_third(tmp_path, serve):
    home = LiveHome(tmp_path, serve, sessions={"steps": 6, "free_share": 0}, disabled_tools=["upvote_post"])
    with home.command.running("run"), home.command.running("run"):
        wait_until(lambda: len(home.command.json("review", "list")) >= 6)
        assert home.writes == []
        home.command("review", "approve", "--all")
        wait_until(lambda: [action["state"] for action in home.texts()] == ["published"] * 6)

    assert sorted(item.content for item in home.written) == sorted(action["content"] for action in home.texts())
    assert home.sandbox.breaches() == []
