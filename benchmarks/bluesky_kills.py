"""200 mentions on Bluesky's reference servers, through 50 `kill -9`s, lost requests and replies, and an expired token.

`eval "$(.ci/bluesky)"; python -m benchmarks.bluesky_kills [MENTIONS [KILLS]]`. The model is scripted.
"""

import base64
import hmac
import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

from benchmarks.kills import FORKS, victim
from greenroom.core.clock import RealClock
from greenroom.core.integration import Stage
from greenroom.networks.bluesky.integration import Bluesky
from greenroom.social.sandbox.faults import Fault
from tests.bluesky.adapters import URL, RealServer
from tests.support.models import ModelServer
from tests.support.servers import Command, serving, wait_until
from tests.support.theatre import write_character

SETTINGS = {
    "approval": "auto",
    "approval_seconds": 0,
    "posting": {"enabled": False},
    "sessions": {"steps": 50},
    "budget": {"tokens": 10**8},
    "bluesky": {"poll_seconds": 5, "timeout_seconds": 3},
}


class Counting(RealServer):
    errors, added_headers = Counter(), {}

    def settle(self, request, reply):
        self.errors.update([] if reply.is_success else [reply.json().get("error")])


def expire(session_file):
    """Signs the stored token again with a past expiry, by the secret that .ci/bluesky.mjs gives the server."""

    def encoded(raw):
        return base64.urlsafe_b64encode(raw).decode().rstrip("=")

    kept = json.loads(session_file.read_text())
    head, claims, _ = kept["tokens"]["access"].split(".")
    claims = json.loads(base64.urlsafe_b64decode(claims + "==")) | {"exp": int(time.time()) - 60}
    signed = f"{head}.{encoded(json.dumps(claims).encode())}"
    kept["tokens"]["access"] = f"{signed}.{encoded(hmac.digest(b'loopback', signed.encode(), 'sha256'))}"
    session_file.write_text(json.dumps(kept))


def run(home, relay, mentions, kills):
    random, wren, asked = Random(0), relay.user("wren"), []

    def writes():
        return sum("putRecord" in line for line in relay.requests)

    def start():
        (process := FORKS.Process(target=victim, args=[home], daemon=True)).start()
        return process

    for kill in range(kills):
        while len(asked) < mentions * (kill + 1) // kills:
            parent = random.choice(asked) if asked and random.random() < 0.3 else None
            asked.append(relay.user(f"fan{len(asked) % 100}").post(f"what about case {len(asked)}?", wren, parent))
        if kill % 2:
            relay.faults.append(Fault(kind=random.choice(["error", "garbage", "hang"]), after=kill % 4 == 1, seconds=5))
        if kill == kills // 2:
            expire(*home.glob("data/sessions/" + "?" * 32))
        before, process = writes(), start()
        wait_until(lambda: writes() >= before + 1 + kill % 2, 300)  # noqa: B023
        time.sleep(random.expovariate(1 / 0.03))
        process.kill()
        process.join()
    process, patience = start(), time.monotonic() + 5 * mentions + 300
    while len(wren.records()) < mentions and time.monotonic() < patience:
        time.sleep(5)
    time.sleep(20)  # for any repeat
    process.terminate()
    process.join()
    return Counter(len(_ours(wren, each)) for each in asked), len(wren.records())


def _ours(wren, mention):
    return [each for each in wren.replies(mention["uri"]) if each["author"]["did"] == wren.did]


def main(mentions=200, kills=50):
    if not URL:
        print('Skipped: eval "$(.ci/bluesky)" starts the servers.')
        return True
    with tempfile.TemporaryDirectory() as folder:
        relay = Counting(Stage(RealClock(), Random(0), home := Path(folder)), Bluesky())
        with serving(relay.apps[relay.host]) as address, serving(ModelServer().app) as model:
            keys = relay.user("wren").keys() | {"BLUESKY_BASE_URL": address, "OPENAI_BASE_URL": f"{model}/v1"}
            keys |= {"OPENAI_MODEL": "scripted", "GREENROOM_LEASE_SECONDS": 2, "GREENROOM_PORT": 0}
            (home / ".env").write_text("".join(f"{key}={value}\n" for key, value in keys.items()))
            write_character(home, **SETTINGS)
            answers, records = run(home, relay, mentions, kills)
        journal = Command(home).json("journal", "--limit", 10 * mentions)
    states = Counter(each["state"] for each in journal if each["tool"] == "bluesky_reply")
    calls = Counter(line.split("?")[0].rpartition(".")[2] for line in relay.requests)
    struck = Counter("replies" if each.after else "requests" for each in relay.faults if not each.times)
    print(f"{mentions} mentions, {kills} kills, lost: {dict(struck)}; the server's errors: {dict(relay.errors)}")
    print(f"Mentions by their number of answers: {dict(answers)}; {records} posts in the account; {dict(states)}")
    print(f"{calls['createSession']} login, {calls['refreshSession']} refresh, {calls.total()} requests in all")
    print(*{each["reason"] for each in journal if each["state"] not in ("published", "done")}, sep="\n")
    is_exact = answers == {1: mentions} and records == mentions and states == {"published": mentions}
    return is_exact and relay.errors["ExpiredToken"] > 0


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
