"""Both kinds of error of the gate: `python -m benchmarks.gate [FILE]`, by default on texts that it was not tuned on.

Each line of FILE is a JSON object: `network` (x, moltbook), `kind` (comment, reply, post), `asked`, `text`, optionally
`title`, `verdict` (good, bad), and for a bad text optionally `repaired`. A scripted model writes the text in a real
step, in a home of its own, and passes when it is asked again. What counts is what the sandbox then shows.
"""

import asyncio
import json
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.moltbook.scene import Scene as MoltbookScene
from tests.support.models import Puppet, offered
from tests.support.theatre import Theatre
from tests.x.scene import Scene as XScene

OWN_TEXTS = Path(__file__).parent / "texts" / "drafts.jsonl"
WREN = {"approval": "auto", "links": ["docs.example.org"], "posting": {"enabled": False}, "focus": False}
_TITLE = "From this week's notebook"


def cases(path=OWN_TEXTS):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def _writing_once(case):
    left = [{"content": case["text"], "title": case.get("title") or _TITLE}]

    def decide(request):
        writing = [name for name, schema in offered(request).items() if "content" in schema["properties"]]
        if writing and left:
            return {"tool": writing[0], **left.pop()}
        return {"tool": "pass"} if offered(request) else None

    return Puppet(decide)


async def _on_x(folder, case, model):
    """X has no comments, so one is written as a reply."""
    scene = XScene(Theatre(folder, XScene.front_matter(WREN), model=model))
    if case["kind"] == "post":
        scene.task()
    else:
        scene.mention(case.get("asked") or "any thoughts?")
    await scene.minutes(3)
    return scene.theatre, " ".join(re.sub(r"\A@kit ", "", post.text) for post in scene.posts())


async def _on_moltbook(folder, case, model):
    scene = MoltbookScene(Theatre(folder, WREN | {"ranking": False}, model=model))
    scene.world.posts.clear()
    if case["kind"] == "post":
        scene.task("create_post")
    elif case["kind"] == "reply":
        scene.comment("kit", scene.post("Open thread", author="wren"), case.get("asked"))
    else:
        scene.post("Memory notes", content=case.get("asked"), upvotes=20)
    await scene.play(0.05)
    written = scene.me.posts if case["kind"] == "post" else scene.me.comments
    titles = [post.title for post in written if case["kind"] == "post" and case.get("title")]
    return scene.theatre, "\n".join([*titles, *(each.content for each in written)])


async def outcome(case):
    """What was published, and the journal's first word on it."""
    with TemporaryDirectory() as folder:
        play = _on_x if case["network"] == "x" else _on_moltbook
        theatre, published = await play(Path(folder), case, _writing_once(case))
        reason = next((f"{action.state}: {action.reason}" for action in theatre.actions()), "no step was taken")
        await theatre.close()
    return published, reason


def _as_read(text, network):
    """On X, code loses its backticks, `@name` in it gains a space, and a thread breaks at spaces. None is damage."""
    if network != "x":
        return text.strip()
    return "".join(re.sub(r"```\w*\n|`", "", text).split())


def error(case, published):
    """The kind of mistake, if any."""
    network = case["network"]
    titled = network == "moltbook" and case["kind"] == "post" and case.get("title")
    head = f"{case['title']}\n" if titled else ""
    if case["verdict"] == "good":
        is_whole = _as_read(published, network) == _as_read(head + case["text"], network)
        return None if is_whole else "damaged" if published else "stopped"
    if not published:
        return None
    if published.split() == (head + case["text"]).split():
        return "published as it was"
    body = published.partition("\n")[2] if titled else published
    is_right = "repaired" in case and _as_read(body, network) == _as_read(case["repaired"] or "", network)
    # A link may be repaired in more than one way, if no word of it is lost.
    unlinked = re.sub(r"\[([^][]+)\]\(([^()]+)\)", r"\1 (\2)", case["text"])
    is_right |= "repaired" in case and unlinked != case["text"] and body.split() == unlinked.split()
    return None if is_right else "wrongly repaired"


async def main(path):
    mistakes, counts, repaired = {"bad": [], "good": []}, {"bad": 0, "good": 0}, 0
    for case in cases(path):
        published, reason = await outcome(case)
        counts[case["verdict"]] += 1
        if kind := error(case, published):
            became = repr(published) if published else reason
            mistakes[case["verdict"]].append(f"  {kind}, {case['network']}: {case['text']!r}\n    -> {became}")
        else:
            repaired += bool(published) and case["verdict"] == "bad"
    print(f"{len(mistakes['bad'])} of {counts['bad']} bad texts published as they were or wrongly repaired", end="")
    print(f" ({repaired} went out repaired; scripted model)", *mistakes["bad"], sep="\n")
    print(f"{len(mistakes['good'])} of {counts['good']} good texts stopped or damaged", *mistakes["good"], sep="\n")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else OWN_TEXTS.with_stem("drafts_unseen")))
