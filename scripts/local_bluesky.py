"""`make bluesky [MODEL=…]`: Bluesky's own servers on this machine, with a character on them and an account for you."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx2

from greenroom.character.home import Home
from greenroom.core.text import printable
from scripts.bluesky_users import User

ROOT = Path(__file__).parents[1]
HOME = Home(ROOT / "local-bluesky")
SERVERS = ROOT / ".ci" / "bluesky"
GREENROOM = [sys.executable, "-m", "greenroom", "--home", HOME.path]
WELCOME = f"""
You are @stagehand.test. Type a line to write to @wren.test, and approve its draft in the control room.
Your next line answers its latest post, an empty line begins a new thread, and Ctrl-C ends it all.
The character is {HOME.characters / "wren.md"}, and takes your edits as it runs.
"""


class Conversation:
    def __init__(self, you, character):
        self._you, self._character, self._parent = you, character, None

    def listen(self):
        """Prints the character's posts as the server lists them."""
        shown = set()
        while True:
            with suppress(httpx2.TransportError):
                feed = self._you.call("app.bsky.feed.getAuthorFeed", actor=self._character.did)["feed"]
                for post in (each["post"] for each in reversed(feed) if each["post"]["uri"] not in shown):
                    shown.add(post["uri"])
                    self._parent = post
                    print(f"\n@{self._character.handle} on Bluesky: {printable(post['record']['text'])}\n", flush=True)
            time.sleep(2)

    def say(self, text):
        parent, self._parent = self._parent, None
        try:
            if text:
                self._you.post(printable(text), None if parent else self._character, parent)
        except AssertionError as refusal:
            self._parent = parent
            print(f"Bluesky refused it: {refusal}")


def main(model=None):
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba, which fetches Node and Redis.")
    # The home is for these servers alone, so no key or database of a real one may reach it.
    for name in [
        name
        for name in os.environ
        if name.startswith(("BLUESKY_HANDLE", "BLUESKY_APP", "BLUESKY_BASE", "DATABASE_URL"))
    ]:
        del os.environ[name]
    init = [*GREENROOM, "init", "wren", "--yes", "--network", "bluesky", *(["--model", model] if model else [])]
    subprocess.run(init, check=True, stdout=subprocess.DEVNULL)
    shutil.rmtree(HOME.data, ignore_errors=True)  # the servers start empty, and the accounts are new
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        print("Starting Bluesky's servers. The first time, they are downloaded: 500 MB.", flush=True)
        stack.callback(subprocess.run, [SERVERS, "stop"], capture_output=True)
        url = subprocess.run([SERVERS], check=True, stdout=subprocess.PIPE, text=True).stdout.partition("=")[2].strip()
        you, wren = User.new(url, "stagehand"), User.new(url, "wren")
        HOME.save_secrets({"BLUESKY_BASE_URL": url, **wren.keys()})
        running = stack.enter_context(subprocess.Popen([*GREENROOM, "run", "--port", "0"], stdin=subprocess.DEVNULL))
        stack.callback(running.terminate)
        print(WELCOME, flush=True)
        conversation = Conversation(you, wren)
        threading.Thread(target=conversation.listen, daemon=True).start()
        for line in sys.stdin:
            conversation.say(line.strip())


if __name__ == "__main__":
    main(*sys.argv[1:])
