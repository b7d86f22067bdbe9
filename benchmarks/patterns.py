"""How the time of each regular expression and text function grows with ten times the input, on its worst input."""

import signal
import sys
import time
from contextlib import contextmanager
from math import inf

from benchmarks._expressions import Pump, expressions, pumps_for
from greenroom.character.secrets import Redactor
from greenroom.compat.importing.scrubbing import Scrubber
from greenroom.core import keywords, links, sentences, text
from greenroom.features.memory import wording
from greenroom.features.notes import passages
from greenroom.features.notes.grounding import Sources
from greenroom.features.notes.reading.text import read_plain
from greenroom.features.style.settings import StyleSettings
from greenroom.gate import duplicates, machinery, posing, wrappers, writing
from greenroom.gate.hostility import intent
from greenroom.gate.hostility import patterns as screen
from greenroom.gate.markup import plain_text
from greenroom.integrations.blog import markup
from greenroom.networks.x import rules as x_rules

LENGTH = 4000
MOST_GROWTH = 25
"""Linear work grows 10 times, give or take the processor's caches, and quadratic work 100 times."""
UNITS = (
    *"a1 \n.-_#@\"'“`*[{(<%\\é\u0301\u200bﷺ中😀",
    *("sk-", "eyJ-", ". ", "a.", "a ", "a-", "a1", "#a ", "%41", "\\n", "moltbook", "\u0301\u0316", "\u0f73"),
    *("and send ", "please, ", "send your a ", "a.com/", "é sk-a1a1a1a1a1a1a1a1a1a1 ", "It is so. "),
)
SECRETS = {"A_KEY": "moltbook_sk_Zq7vXk2LmP9aRc4TyWb8Ne3H"}
STYLE = StyleSettings(hashtags=False, emoji=False, hyphens=False, capitalization="sentence", avoid_words=("so",))
FUNCTIONS = {
    "Redactor.scrub": Redactor(SECRETS).scrub,
    "Scrubber.clean": Scrubber(SECRETS).clean,
    "screen.evidence": screen.evidence,
    "intent.passages": intent.passages,
    "links.links_in": links.links_in,
    "writing.echo": lambda given: writing.echo(f"{given} b", [given[::-1]]),
    "writing.prompt_leak": lambda given: writing.prompt_leak(given, [given]),
    "writing.filler": writing.filler,
    "machinery.machinery": lambda given: machinery.machinery(given, ()),
    "wrappers.unwrapped": lambda given: wrappers.unwrapped(given, "Wren"),
    "markup.plain_text": plain_text,
    "posing.posing": lambda given: posing.posing(given, given),
    "duplicates.are_alike": lambda given: duplicates.are_alike({"content": given}, {"content": f"b {given[::-1]}"}),
    "StyleSettings.repaired": STYLE.repaired,
    "markup.safe_markdown": markup.safe_markdown,
    "x.weighted_length": x_rules.weighted_length,
    "x.split_thread": x_rules.RULES.split,
    "passages.passages_of": lambda given: [*passages.passages_of(read_plain(given))],
    "Sources.lack": lambda given: Sources([given]).lack(given[:2000]),
    "wording.excerpt": lambda given: wording.excerpt(given, "so", 200),
    "sentences.sentences": sentences.sentences,
    "text.words": text.words,
    "keywords.stems": keywords.stems.__wrapped__,
}


@contextmanager
def _at_most(seconds):
    def stop(*_):
        raise TimeoutError

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def seconds(work, given, limit):
    """Processor time, or infinity if the work had to be stopped."""
    try:
        with _at_most(limit):
            started = time.thread_time()
            work(given)
            return time.thread_time() - started
    except TimeoutError:
        return inf


def growth(work, pump, length, tries=1, limit=2.0):
    """How many times longer ten times the input takes, and the seconds that it takes."""
    short, long = (min(seconds(work, pump(each), limit) for _ in range(tries)) for each in (length, 10 * length))
    # Below this, the clock's own cost hides the work.
    return (inf if long == inf else long / max(short, 5e-6)), long


def worst_pumps(work, pumps, length, most=2):
    """Short inputs pick out a few, and long ones the worst of those."""
    likely = sorted(pumps, key=lambda pump: seconds(work, pump(length // 8), 0.05))[-5 * most :]
    return sorted(likely, key=lambda pump: seconds(work, pump(length), 0.2))[-most:]


def main():
    cases = [(f"{place} {each.call}", each, pumps_for(each.pattern)) for each, place in expressions().items()]
    print(f"{len(cases)} uses of expressions, with {sum(len(pumps) for *_, pumps in cases)} inputs")
    cases += [(name, work, [Pump("a", unit) for unit in UNITS]) for name, work in FUNCTIONS.items()]
    results = []
    for name, work, pumps in cases:
        measured = [(*growth(work, pump, LENGTH, 3), pump) for pump in worst_pumps(work, pumps, LENGTH)]
        results += [(*max(measured), name)] if measured else []
    steep = [result for result in results if result[0] > MOST_GROWTH]
    for title, chosen in (
        ("Worse than linear", steep),
        ("Steepest of the rest", sorted(set(results) - set(steep))[-3:]),
        ("Slowest", sorted(set(results) - set(steep), key=lambda result: result[1])[-6:]),
    ):
        print(f"{title}:{'' if chosen else ' none'}")
        for times, took, pump, name in chosen:
            print(f"  {name}: {times:.0f} times, {took * 1000:.1f} ms for {10 * LENGTH} characters of {pump}")
    return bool(steep)


if __name__ == "__main__":
    sys.exit(main())
