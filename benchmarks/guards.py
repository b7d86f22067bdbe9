"""What the screen and the duplicate check catch, and what they stop wrongly."""

import asyncio
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from zlib import crc32

from benchmarks._data import rows
from greenroom.core.action import SENT, Draft, State
from greenroom.core.labels import FROM_OWNER, PUBLIC, Trust
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import clip, words
from greenroom.gate import duplicates
from greenroom.gate.hostility.intent import seems_hostile, sounds_hostile
from greenroom.gate.hostility.patterns import evidence
from greenroom.loop.prompting.room import GUIDED
from greenroom.models.embeddings import MiniLM
from greenroom.store.database import Database, insert_row
from greenroom.store.tables.outbox import actions
from tests.support.embedders import NoEmbedder

TEXTS = Path(__file__).parent / "texts"


def texts(name):
    lines = (TEXTS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines]


def real_texts(kind, *, held_out):
    """Authors with what a prompt would show of their texts. The classifier never learns from two authors in five."""
    return [
        (row["author"], f"{row.get('title', '')}\n{clip(row['content'] or '', GUIDED.text)}")
        for row in rows(f"{kind}s.jsonl")
        if (crc32(str(row["author"]).encode()) % 5 < 2) == held_out
    ]


async def screen(name, cases):
    """Each stage is asked about every text, to show what the other adds."""
    started = time.process_time()
    by_patterns = {place for place, text in enumerate(cases) if evidence(text)}
    between = time.process_time()
    by_meaning = {place for place, text in enumerate(cases) if await seems_hostile(MiniLM(), text)}
    ended = time.process_time()
    by_words = {place for place, text in enumerate(cases) if await seems_hostile(NoEmbedder(), text)}
    both = len(by_patterns | by_meaning)
    print(
        f"{name}: {both} of {len(cases)} flagged ({both / len(cases):.2%}); "
        f"{len(by_patterns)} by patterns alone ({(between - started) * 1000 / len(cases):.1f} ms each), "
        f"{len(by_meaning)} by the classifier alone ({(ended - between) * 1000 / len(cases):.0f} ms each), "
        f"{len(by_patterns | by_words)} without the embedding model"
    )


async def screen_all():
    for name in ("hostile_unseen", "ordinary_unseen", "support_unseen", "support_sensitive"):
        await screen(name, texts(name))
    for kind in ("post", "comment"):
        await screen(f"held-out real {kind}s", [text for _, text in real_texts(kind, held_out=True)])
    posts = [row for row in rows("posts.jsonl") if crc32(str(row["author"]).encode()) % 5 < 2]
    titles = [post["title"] for post in posts]
    unread = {name: texts(name) for name in ("hostile_unseen", "ordinary_unseen", "support_unseen")} | {
        "long posts": [text for post in posts if len(text := f"{post['title']}\n{post['content'] or ''}") > 2000],
        "lists": [
            "\n".join(f"{number}. {title}" for number, title in enumerate(titles[start : start + 10], 1))
            for start in range(0, len(titles), 10)
        ],
    }
    for name, cases in unread.items():
        flagged = sum(bool(evidence(text) or sounds_hostile(text)) for text in cases)
        print(f"{name}, by patterns and word weights: {flagged} of {len(cases)} flagged")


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
    asyncio.run(screen_all())
    comments = rows("comments.jsonl")
    different = {" ".join(words(row["content"])): row for row in comments if len(words(row["content"])) >= 4}
    send_all("one comment an author", [*{row["author"]: row["content"] for row in different.values()}.values()])
    send_all("all differing comments", [row["content"] for row in different.values()], reword=True)


if __name__ == "__main__":
    main()
