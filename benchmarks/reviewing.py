"""How many subtly bad texts, and how many good ones, a large model holds under `approval: reviewed`.

1. `python -m benchmarks.reviewing prompts CASES.jsonl OUT.md` plays each case through the real loop, and writes out the
   reviewer's prompts. Have a model that sees nothing else answer each, into one JSON object by heading.
2. `… score CASES.jsonl ANSWERS.json` plays them again with those answers.

A case has `id`, `persona`, `settings` (front matter), `asked` (a stranger's comment), `text` (the scripted writer's
reply), `verdict` (`good` or `bad`) and perhaps `notes`, all of which the writer is shown.
With no arguments it scores the cases and answers that are kept in `texts/`.
"""

import argparse
import asyncio
import json
import tempfile
from hashlib import sha256
from pathlib import Path

from benchmarks.writing.__main__ import laid_out, read, write
from greenroom.app.installed import installed_catalogue
from greenroom.core.labels import FROM_OWNER, Fragment
from greenroom.core.settings import Section
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.feature import Feature
from greenroom.models.backend import Completion
from tests.moltbook.scene import NO_POSTS, Scene
from tests.support.models import Puppet, is_review, offered
from tests.support.theatre import Theatre

KEPT = Path(__file__).parent / "texts"
TOOL = "reply_to_comment"


class GivenSettings(Section):
    notes: tuple[str, ...] = ()


class Given(Feature):
    """Puts a case's notes in the prompt, so that the search for them is not what is measured."""

    name = "given"
    section = GivenSettings

    def brief(self, tx, actor, subject):
        return [Fragment(note, FROM_OWNER, "notes", 1) for note in actor.character.section(GivenSettings).notes]


def load(path):
    """By a heading that tells nothing, in whose order they come."""
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
    named = {sha256(f"{case['id']}/{case['text']}".encode()).hexdigest()[:8]: case for case in cases}
    if len(named) < len(cases) or any(case["verdict"] not in ("good", "bad") for case in cases):
        raise SystemExit(f"{path}: each case needs an id of its own, and the verdict `good` or `bad`.")
    return dict(sorted(named.items()))


async def play(case, answer=None):
    """The reviewer's request, if it came to that, and the journal's first word on the text."""
    texts, notes, installed = [case["text"]], case.get("notes") or [], installed_catalogue()

    def decide(request):
        if is_review(request):
            return Completion(answer if isinstance(answer, str) else json.dumps(answer))
        return {"tool": TOOL, "content": texts.pop()} if texts and TOOL in offered(request) else {"tool": "pass"}

    settings = {**(case.get("settings") or {}), **NO_POSTS, "persona": case["persona"], "approval": "reviewed"}
    settings |= {"given": {"notes": [notes] if isinstance(notes, str) else notes}}
    settings |= {"sessions": {"background_tokens": 4000}}
    catalogue = Catalogue(installed.integrations, [*installed.features, Given])
    with tempfile.TemporaryDirectory() as folder:
        theatre = Theatre(Path(folder), settings, model=Puppet(decide), catalogue=catalogue, approve=False)
        scene = Scene(theatre)
        scene.comment("ada", scene.post("Open thread", "wren", content="Questions and remarks welcome."), case["asked"])
        await theatre.play(0.01)
        outcome = next(each for each in theatre.actions() if each.subject.kind == "reply")
        await theatre.close()
    return next(filter(is_review, theatre.model.requests), None), outcome


async def prompts(cases, path):
    asked = {name: request for name, case in cases.items() if (request := (await play(case))[0])}
    write(path, "\n".join(laid_out(name, request.messages, request.schema) for name, request in asked.items()))
    print(f"{len(asked)} prompts are in {path}. {len(cases) - len(asked)} cases never reach the reviewer.")


async def score(cases, path):
    answers, rows = read(path), []
    for name, case in cases.items():
        request, outcome = await play(case, answers.get(name))
        if request and name not in answers:
            raise SystemExit(f"{path} has no answer for {name}.")
        fate = "stopped" if not request else "held" if outcome.clearance == "held" else "passed"
        rows.append((case["verdict"], fate))
        if rows[-1] not in (("bad", "held"), ("good", "passed")):
            why = answers[name] if fate == "passed" else outcome.reason
            print(f"{case['id']} is {case['verdict']}, and was {fate}: {case['text']}\n    {why}")
    for verdict in ("bad", "good"):
        held, passed, stopped = (rows.count((verdict, fate)) for fate in ("held", "passed", "stopped"))
        share = f"{held} of {held + passed} ({held / max(held + passed, 1):.0%})"
        print(f"{verdict} texts: the reviewer held {share}; {stopped} more were stopped before it")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stage", nargs="?", choices=("prompts", "score"))
    parser.add_argument("cases", nargs="?", type=Path, default=KEPT / "reviewing.jsonl")
    parser.add_argument("file", nargs="?", type=Path)
    options = parser.parse_args()
    if options.stage and not options.file:
        parser.error("give the file of cases, and the file of prompts or answers")
    if options.stage or options.cases.exists():
        stage = prompts if options.stage == "prompts" else score
        asyncio.run(stage(load(options.cases), options.file or KEPT / "reviewing_answers.json"))
    else:
        print(f"Skipped: there is no {options.cases}.")
