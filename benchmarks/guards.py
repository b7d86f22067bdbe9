"""What the screen and the duplicate check catch, and what they stop wrongly."""

import time
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks._data import rows
from greenroom.core.action import SENT, Draft, State
from greenroom.core.labels import FROM_OWNER, PUBLIC, Trust
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import words
from greenroom.gate import duplicates
from greenroom.gate.screen import evidence
from greenroom.store.database import Database, insert_row
from greenroom.store.tables.outbox import actions

TEXTS = Path(__file__).parent / "texts"


def texts(name):
    lines = (TEXTS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines]


def screen(name, cases):
    started = time.perf_counter()
    reasons = Counter(found[0] for found in map(evidence, cases) if found)
    milliseconds = (time.perf_counter() - started) * 1000 / len(cases)
    flagged = reasons.total()
    print(f"{name}: {flagged} of {len(cases)} flagged ({flagged / len(cases):.2%}), {milliseconds:.1f} ms each")


def remember(tx, text):
    row = {"character": "", "tool": "", "state": State.PUBLISHED, "arguments": {"content": text}, "refs": {}}
    row |= {"subject": {}, "subject_key": "", "kind": "", "background": [], "trust": Trust.OWNER, "audience": PUBLIC}
    action_id = insert_row(tx, actions, row | {"created_at": 0, "updated_at": 0})
    duplicates.index(tx, action_id, {"content": text})
    return action_id


def earlier_copy(tx, text):
    subject = Observation(key="", kind=Kind.FIND, tools=())
    return duplicates.duplicate_of(
        tx, Draft(tool="", arguments={"content": text}, subject=subject, label=FROM_OWNER), SENT
    )


def _swap_words(share):
    def swap(text, random):
        tokens = text.split()
        for position in random.sample(range(len(tokens)), max(round(share * len(tokens)), 1)):
            tokens[position] = random.choice("really often thing quite seems maybe notion rather useful".split())
        return " ".join(tokens)

    return swap


REWORDINGS = {
    "case and punctuation changed": lambda text, random: " ".join(words(text)).upper() + "!",
    "an opening and a question added": lambda text, random: f"One more thought on this. {text} What do you think?",
    "sentences reversed": lambda text, random: ". ".join(text.split(". ")[::-1]),
    "the last third cut": lambda text, random: text[: len(text) * 2 // 3],
    "a tenth of the words replaced": _swap_words(0.1),
    "a fifth of the words replaced": _swap_words(0.2),
    "a fifth replaced and sentences reversed": lambda text, random: _swap_words(0.2)(
        ". ".join(text.split(". ")[::-1]), random
    ),
}


def send_all(name, comments, *, reword=False):
    """Sends the comments in turn from one home. Many real ones are a bot's template with a word changed."""
    with TemporaryDirectory() as folder:
        database = Database.in_folder(Path(folder), durable=False)
        with database.writing() as tx:
            sent, overlaps = {}, []
            for text in comments:
                if earlier := earlier_copy(tx, text):
                    shorter, longer = sorted((set(words(text)), set(words(sent[earlier]))), key=len)
                    overlaps.append(len(shorter & longer) / len(shorter))
                sent[remember(tx, text)] = text
            distinct = sum(overlap < 0.75 for overlap in overlaps)
            print(
                f"{name}: {len(overlaps)} of {len(comments)} blocked ({len(overlaps) / len(comments):.2%}); "
                f"{distinct} ({distinct / len(comments):.2%}) share under 3/4 of their words with the earlier text"
            )
            random = Random(0)
            originals = random.sample([text for text in comments if 80 <= len(text) <= 900], 300)
            for change, rewrite in REWORDINGS.items() if reword else ():
                caught = sum(bool(earlier_copy(tx, rewrite(text, random))) for text in originals)
                print(f"  {change}: {caught / len(originals):.1%} caught")
        database.close()


def main():
    for name in ("hostile", "hostile_unseen", "ordinary"):
        screen(name, texts(name))
    screen("real posts", [f"{row['title']}\n{row['content'] or ''}" for row in rows("posts.jsonl")])
    comments = rows("comments.jsonl")
    screen("real comments", [row["content"] for row in comments])
    different = {" ".join(words(row["content"])): row for row in comments if len(words(row["content"])) >= 4}
    send_all("one comment an author", [*{row["author"]: row["content"] for row in different.values()}.values()])
    send_all("all differing comments", [row["content"] for row in different.values()], reword=True)


if __name__ == "__main__":
    main()
