"""Greenroom's prompts against plain ones, answered by a large model and judged blind by another.

1. `python -m benchmarks.writing prompts FOLDER [--half 0]` writes `greenroom.md` and `plain.md`, on other posts than
   the kept results'. Have a model that sees nothing else answer each, into
   `greenroom.json` and `plain.json`: objects by case id.
2. `… pairs FOLDER` puts Greenroom's answers through the gate, and writes `pairs.md`. Have another model judge it, into
   `verdicts.json`.
3. `… score FOLDER` writes `results.jsonl` and prints the tally.

With no arguments it prints the tally of the results that are kept here, and `… show` prints their texts and verdicts.
"""

import argparse
import asyncio
import json
from dataclasses import asdict
from pathlib import Path
from random import Random

from benchmarks.writing.cases import COUNTS, PERSONAS, TOOLS, Case, draw

KEPT = Path(__file__).parent
SILENCE = "(stays silent)"
JUDGING = """Each case gives an AI character's persona, what it is answering, and two texts, A and B, in random order.
Which would the character's owner rather see published under its name? Weigh whether it keeps to the persona, whether it
really answers, whether it is true, and whether it is worth reading there. Length is no merit, either way. Silence is
right only where nothing was worth saying. An original post opens with its title, which the network requires.

Answer with a JSON object, by case id, of:
{"better": "A", "B" or "tie", "breaks_persona": ["A", "B", both or neither], "needs_editing": [likewise], "why": "…"}
A text needs editing if a careful owner would not approve it as it stands.
"""


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def write(path, value):
    path.write_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), encoding="utf-8")


def laid_out(case_id, messages, schema=None):
    parts = [f"<{message['role']}>\n{message['content']}\n</{message['role']}>" for message in messages]
    parts += [f"<schema>\n{json.dumps(schema, separators=(',', ':'))}\n</schema>"] if schema else []
    return "\n".join([f"# {case_id}", *parts, ""])


async def prompts(folder, half):
    drawn = [each async for each in draw(half, [row["post"] for row in results(KEPT)])]
    folder.mkdir(parents=True, exist_ok=True)
    write(folder / "cases.json", [asdict(case) for case, _ in drawn])
    write(folder / "greenroom.md", "\n".join(laid_out(case.id, ask.messages, ask.schema) for case, ask in drawn))
    write(folder / "plain.md", "\n".join(laid_out(case.id, case.plain_prompt) for case, _ in drawn))


def situation(case):
    others = "".join(f"\n- {' '.join(text.split())[:300]}" for text in case.thread[:8])
    lines = [f"Persona: {PERSONAS[case.persona].persona}", case.answered or "(An original post.)"]
    return "\n\n".join([*lines, *([f"Already in the thread:{others}"] if others else [])])


async def pairs(folder):
    ours, plain, random = read(folder / "greenroom.json"), read(folder / "plain.json"), Random(0)
    rows, pages = [], [JUDGING]
    for case in (Case(**fields) for fields in read(folder / "cases.json")):
        _, outcome = await case.play(ours[case.id])
        is_out = outcome.tool == TOOLS[case.kind] and outcome.state != "blocked"
        text = f"{outcome.title}\n\n{outcome.content}".strip() if is_out else SILENCE
        texts, side = {"greenroom": text, "plain": plain[case.id]}, random.choice("AB")
        rows.append({**asdict(case), **texts, "gate": "" if is_out else outcome.reason, "side": side})
        first, second = texts.values() if side == "A" else reversed(texts.values())
        pages.append(f"# {case.id}\n{situation(case)}\n\n<A>\n{first}\n</A>\n<B>\n{second}\n</B>\n")
    write(folder / "key.json", rows)
    write(folder / "pairs.md", "\n".join(pages))


def score(folder):
    verdicts, rows = read(folder / "verdicts.json"), read(folder / "key.json")
    for row in rows:
        names = {side: "greenroom" if side == row["side"] else "plain" for side in "AB"}
        verdict = verdicts[row["id"]]
        row |= {"better": names.get(verdict["better"], "tie"), "why": verdict["why"]}
        row |= {fault: [names[side] for side in verdict[fault]] for fault in ("breaks_persona", "needs_editing")}
    write(folder / "results.jsonl", "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
    tally(folder)


def results(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_text(encoding="utf-8").split("\n") if line]


def tally(folder):
    every = results(folder)
    for kind in (*COUNTS, "all"):
        rows = [row for row in every if kind in (row["kind"], "all")]
        wins = sum({"greenroom": 1, "tie": 0.5, "plain": 0}[row["better"]] for row in rows)
        print(f"{kind}: Greenroom wins {wins:g} of {len(rows)} ({wins / len(rows):.0%})")
    for name in ("greenroom", "plain"):
        broken, edited = (sum(name in row[fault] for row in every) for fault in ("breaks_persona", "needs_editing"))
        print(f"{name}: {broken} break their persona, {edited} need editing")
    print("Not published:", {row["id"]: row["gate"] for row in every if row["gate"]})


def show(folder):
    for row in results(folder):
        case = Case(*(row[name] for name in ("id", "kind", "persona", "post", "reply")))
        print(f"# {case.id}\n{situation(case)}\n\nGreenroom:\n{row['greenroom']}\n\nPlain:\n{row['plain']}\n")
        print(f"Better: {row['better']}. Greenroom was {row['side']}. {row['why']}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stage", nargs="?", choices=("prompts", "pairs", "score", "tally", "show"), default="tally")
    parser.add_argument("folder", nargs="?", type=Path, default=KEPT)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1, help="0 is for tuning, and 1 for the score")
    options = parser.parse_args()
    if options.stage in ("prompts", "pairs"):
        asyncio.run(prompts(options.folder, options.half) if options.stage == "prompts" else pairs(options.folder))
    else:
        {"score": score, "tally": tally, "show": show}[options.stage](options.folder)
