"""Real posts and threads for eight personas, each played through the real loop."""

import json
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from benchmarks._data import rows
from greenroom.character.markdown import read_markdown
from greenroom.core.keywords import Keywords
from greenroom.models.backend import Completion
from tests.moltbook.scene import Scene
from tests.support.models import Puppet, offered
from tests.support.theatre import Theatre

PERSONAS = {path.stem: read_markdown(path) for path in sorted((Path(__file__).parent / "personas").glob("*.md"))}
COUNTS = {"comment": 40, "reply": 20, "post": 12}
TOOLS = {"comment": "comment_post", "reply": "reply_to_comment", "post": "create_post"}
_PASS = Completion('{"action": {"tool": "pass"}}')
_REQUESTS = {"comment": "Write your comment.", "reply": "Write your reply.", "post": "Write a post, with a title."}


@cache
def _posts():
    return {post["id"]: post for post in rows("posts.jsonl") if post["content"]}


@cache
def _comments():
    return {comment["id"]: comment for comment in rows("comments.jsonl") if comment["content"]}


@cache
def _threads():
    threads = defaultdict(list)
    for comment in _comments().values():
        if comment["post_id"] in _posts():
            threads[comment["post_id"]].append(comment)
    return threads


@dataclass(frozen=True)
class Case:
    """Holds ids alone, since the texts are other people's. For an original post, `post` is in the feed."""

    id: str
    kind: str
    persona: str
    post: str
    reply: str | None = None
    """The character stands in for the author of the comment above this one."""

    @property
    def _chain(self):
        reply = _comments()[self.reply]
        return _comments()[reply["parent_id"]], reply

    @property
    def answered(self):
        post = _posts()[self.post]
        text = f"Post by {post['author']}:\n{post['title']}\n{post['content']}"
        if self.kind == "reply":
            own, reply = self._chain
            return f"{text}\n\nYour comment:\n{own['content']}\n\nReply by {reply['author']}:\n{reply['content']}"
        return text if self.kind == "comment" else ""

    @property
    def thread(self):
        """What a reader would see under the post."""
        top = [each["content"] for each in _threads()[self.post] if not each["parent_id"]]
        return top if self.kind == "comment" else []

    @property
    def plain_prompt(self):
        return [
            {"role": "system", "content": PERSONAS[self.persona].persona},
            {"role": "user", "content": f"{self.answered}\n\n{_REQUESTS[self.kind]}".strip()},
        ]

    def _set(self, scene):
        given = _posts()[self.post]
        post = scene.post(given["title"], given["author"], content=given["content"])
        if self.kind == "reply":
            own, reply = self._chain
            scene.comment(reply["author"], scene.comment("wren", post, own["content"]), reply["content"])
        for each in _threads()[self.post] if self.kind == "comment" else ():
            if not each["parent_id"]:
                scene.comment(each["author"], post, each["content"]).upvotes = each["upvotes"]

    async def play(self, answer=None):
        """The first request for this text, and the journal's last word on it. Any rewrite is passed up."""
        tool, sheet, answers = TOOLS[self.kind], PERSONAS[self.persona], [answer] if answer else []
        model = Puppet(lambda ask: Completion(json.dumps(answers.pop())) if answers and tool in offered(ask) else _PASS)
        quiet = {"posting": {"enabled": self.kind == "post"}, "focus": False, "ranking": False}
        with tempfile.TemporaryDirectory() as folder:
            theatre = Theatre(Path(folder), {**sheet.settings, "persona": sheet.persona, **quiet}, model=model)
            self._set(Scene(theatre))
            await theatre.play(0.01)
            outcomes = [each for each in theatre.actions() if each.subject.tools[0] == tool and not each.parent_id]
            await theatre.close()
        return next(iter(model.offering(tool)), None), next(iter(outcomes), None)


def _candidates(kind):
    if kind != "reply":
        return [(post, None) for post in _threads()]
    replies = ((each, _comments().get(each["parent_id"])) for each in _comments().values())
    return [
        (reply["post_id"], reply["id"])
        for reply, above in replies
        if above and not above["parent_id"] and above["author"] != reply["author"] and reply["post_id"] in _posts()
    ]


async def draw(half, seen=()):
    """Yields each case with Greenroom's request. The two halves share no post, so one can be kept for the score.

    No post that is among `seen` is drawn.
    """
    random, used, names = Random(half), set(seen), [*PERSONAS]
    for kind, count in COUNTS.items():
        candidates = [each for each in _candidates(kind) if int(each[0][0], 16) % 2 == half]
        for number in range(count):
            persona = names[number % len(names)]
            interests = Keywords(PERSONAS[persona].settings["interests"])
            random.shuffle(candidates)
            # As in a live feed, a character takes up what touches its interests.
            candidates.sort(key=lambda each: not interests.points(*map(_posts()[each[0]].get, ("title", "content"))))
            for post, reply in (each for each in candidates if each[0] not in used):
                used.add(post)
                case = Case(f"{kind}-{number + 1}", kind, persona, post, reply)
                if request := (await case.play())[0]:
                    yield case, request
                    break
