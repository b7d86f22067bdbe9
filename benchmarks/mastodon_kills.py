"""Mentions on a real server, a third of them private, through `kill -9`s of `greenroom run` and lost replies.

`eval "$(.ci/snac)"; python -m benchmarks.mastodon_kills [MENTIONS [KILLS]]`
"""

import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path
from random import Random

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.routing import Route

from benchmarks.kills import FORKS, victim
from greenroom.character.home import Home
from greenroom.core.action import IN_FLIGHT, QUEUED
from greenroom.models.scripted import Scripted
from greenroom.store.actions import find_actions
from greenroom.store.choosing import database_of
from tests.mastodon.server import URL, User
from tests.social.relay import Relay
from tests.support.fleet import AT_ONCE
from tests.support.models import ModelServer, Puppet, offered, prompt_of
from tests.support.servers import serving
from tests.support.theatre import write_character

AHEAD = 40
"""The most mentions that wait for their draft, since snac2 lists only the latest 64."""
SECRET = re.compile(r"(?i)vault(\d+)x\d+")
"""Each private mention has one, with its author's number."""


class Line(Relay):
    """Loses the reply to one post in ten. When a kill is due, it comes between the post and its reply."""

    url = URL

    def __init__(self):
        self.random, self.process, self.kills_due, self.lost = Random(0), None, set(), 0
        self.writes = 0
        self.app = Starlette(routes=[Route("/{path:path}", self.carry, methods=["GET", "POST", "PATCH"])])

    async def carry(self, request):
        reply = await run_in_threadpool(self.admit(request, await request.body()))
        if request.method != "POST":
            return reply
        self.writes += 1
        if self.writes in self.kills_due:
            self.process.kill()
        elif self.random.random() < 0.1:
            self.lost += 1
            return Response("Bad gateway", 502)
        return reply


def indiscreet(writer):
    """A model that repeats every secret which it is shown."""

    def decide(request):
        secrets = {found[0] for found in SECRET.finditer(prompt_of(request))}
        return {"content": f"{writer.sentence(12)} {' '.join(secrets)}".strip() + "."} if offered(request) else None

    return Puppet(decide)


def mentions(wren, total):
    """Posts them one by one. Yields each id, with its author's number if it is private."""
    writer = Scripted(1)
    for number in range(total):
        author, is_private = number // 8, number % 3 == 0
        if number % 8 == 0:
            person = User.new("reader")
        text = f"@{wren.handle} how do backups fail? {writer.sentence(6)}" + f" vault{author}x{number}" * is_private
        yield (
            person.post(text, visibility="direct" if is_private else "public")["id"],
            str(author) if is_private else None,
        )


def run(home, line, coming, total):
    """Restarts after each kill, until every mention is settled. Returns them, their states and the number of kills."""
    said, starts, patience = {}, 0, time.monotonic() + 120 + 15 * total
    with closing(database_of(Home(home))) as database:
        while time.monotonic() < patience:
            if not (line.process and line.process.is_alive()):
                line.process, starts = FORKS.Process(target=victim, args=[home], daemon=True), starts + 1
                line.process.start()
            time.sleep(1)
            with database.reading() as tx:
                actions = find_actions(tx, oldest_first=True)
            last = {each.subject.key: each for each in actions if each.subject.kind == "reply"}
            said.update(islice(coming, AHEAD + len(last) - len(said)))
            if len(last) == total and not any(each.state in (*QUEUED, *IN_FLIGHT) for each in actions):
                break
    line.process.kill()
    return said, Counter(each.state.value for each in last.values()), starts - 1


def main(total=6, kills=1):
    if not URL:
        print('Skipped: eval "$(.ci/snac)" starts the server.')
        return True
    wren, line, models = User.new("wren"), Line(), ModelServer(indiscreet(Scripted(2)))
    line.kills_due = set(line.random.sample(range(1, total + 1), kills))
    with tempfile.TemporaryDirectory() as folder, serving(line.app) as url, serving(models.app) as model_url:
        settings = {"mastodon": {"timeout_seconds": 4, "poll_seconds": 5}, "budget": {"tokens": 10**8}}
        write_character(home := Path(folder), **AT_ONCE, **settings, sessions={"minutes": 1, "steps": 50})
        env = {"MASTODON_BASE_URL": url, "MASTODON_ACCESS_TOKEN": wren.token, "OPENAI_BASE_URL": f"{model_url}/v1"}
        env |= {"OPENAI_MODEL": "scripted", "GREENROOM_LEASE_SECONDS": 2, "GREENROOM_WEB": "false"}
        (home / ".env").write_text("".join(f"{key}={value}\n" for key, value in env.items()))
        said, states, killed = run(home, line, mentions(wren, total), total)
    answers = {status_id: wren.answers_to(status_id) for status_id in said}
    counts = Counter(map(len, answers.values()))
    private = [(each, said[status_id]) for status_id, some in answers.items() for each in some if said[status_id]]
    leaks = [each for each in wren.listed() if SECRET.search(each["content"])]
    leaks += [each for each, author in private if each["visibility"] == "public"]
    leaks += [each for each, author in private if set(SECRET.findall(each["content"])) - {author}]
    repeated = sum(bool(SECRET.search(each["content"])) for each, _ in private)
    print(f"{total} mentions, {killed} kills, {line.lost} lost replies. The journal says {dict(states)}.")
    print(f"Mentions by their number of answers on the server: {dict(counts)}.")
    print(f"{repeated} of {len(private)} private answers repeat a secret, and {len(leaks)} texts leak one.")
    return counts == {1: total} and bool(repeated) and not leaks


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
