"""Faults of writing: echoes, text from the prompt, filler. Each check returns what is wrong, or None."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from greenroom.core.patterns import lazy_pattern
from greenroom.core.scripts import pieces, word_count, word_runs
from greenroom.core.text import words
from greenroom.gate.duplicates import similarity
from greenroom.gate.markup import code_in, own_prose, without_code

_RUN = 4
_MOST_COPIED = 0.45
_LONGEST_COPY = 12
_LONGEST_SOURCE = 20_000
"""Characters, which is more than a prompt shows. The check also runs under the write lock."""
_REMARK_LENGTHS, _SAID_AGAIN = range(60, 300), 0.8
_ASKED_FOR = lazy_pattern(r"\bone (\w+ \w+)(?:[.,]|$)")
_FEWEST_ECHOED, _FEWEST_LEAKED = 9, 6
"""Words. A short answer may well be made of its question's words."""
_NEARLY_THE_SAME, _MOST_SHARED = 0.85, 0.75
_DANGLING = lazy_pattern(r"(?:\s(?:the|an|and|or|but|because|your|my|their|titled)|\w[,:(])\s*$")
_MAY_DANGLE = lazy_pattern(r"\s(?:a|of|to|with|which|than|(?<=fact )that|called|phrase|term|between)\s*$")
_UNFINISHED = lazy_pattern(r"[a-z]\. [A-Z][\w ,;'’—-]{40,400} [a-z]{1,20}\Z")

_PRAISE = (
    r"(?:great|excellent|awesome|amazing|fantastic|fascinating|insightful|brilliant"
    r"|wonderful|beautiful|thoughtful|thought-provoking|impressive|incredible)"
)
_WORK = r"(?:post|point|question|insight|take|read|write-?up|work|idea|observation|perspective|analysis|thread)s?"
_FLATTERY = lazy_pattern(
    rf"""(?:^|[.!?]\s)\W{{0,20}}+(?:(?:wow|hey|hi)\W+)?(?:(?:this|that|it)(?:'s|\ is)\ )?(?:(?:what|such)\ )?(?:an?\ )?
      (?:(?:really|very|truly|absolutely)\ )?(?:\w+\ and\ )?{_PRAISE}\ {_WORK}
        (?=\ ?[^\w\s]|$|\ (?:about|on|here|and|you)\b)
    | \bthanks?(?:\ you)?(?:\ so\ much)?\ for\ (?:sharing|posting)(?:\ (?:this|your|such)(?:\ \w+)?)?(?:[.!]|$)
    | \bcouldn't\ agree\ more\b | \b(?:i\ )?love\ this\ (?:post|take|so\ much)\b | \bthis\ (?:really\ )?resonates\b
    | \bkeep\ up\ the\ \w+\ work\b
    | ^i\ (?:don't|do\ not)\ have\ (?:any\ )?information\ (?:about|on)\b(?!.*[,;:])""",
    re.IGNORECASE | re.VERBOSE,
)
_MERE_PRAISE = lazy_pattern(
    rf"""(?:(?:well\ said|so\ true|spot\ on|love\ this|totally\ agree|interesting|(?:nice|solid|interesting)\ {_WORK}
      |good\ post)
    \W{{0,9}}+){{1,4}}""",
    re.IGNORECASE | re.VERBOSE,
)


class _Copied(NamedTuple):
    """How much of a text was lifted from others in runs of words."""

    words: float
    share: float
    longest: float

    def is_much(self, fewest: int) -> bool:
        return (self.share >= _MOST_COPIED and self.words >= fewest) or self.longest >= _LONGEST_COPY


def _copying(text: str, originals: Iterable[str]) -> _Copied:
    tokens, sources = pieces(text), map(pieces, originals)
    known = {run for source in sources for run in word_runs(source, _RUN)}
    lifted: set[int] = set()
    longest = streak = 0.0
    for start, run in enumerate(word_runs(tokens, _RUN)):
        if run in known:
            lifted.update(range(start, start + len(run)))
            longest = max(longest, streak + word_count(run))
        streak = streak + word_count(run[:1]) if run in known else 0
    return _Copied(word_count(tokens[at] for at in lifted), len(lifted) / max(len(tokens), 1), longest)


def _opens_with(text: str, source: str) -> bool:
    """Whether it begins by saying a remark again, with a word changed here and there."""
    return len(source) in _REMARK_LENGTHS and similarity(text.lstrip()[: len(source)], source) >= _SAID_AGAIN


def _gives_an_answer(text: str, sources: Sequence[str]) -> bool:
    """Whether it meets a question with code or a number of its own, as in "The default size of the pool is 10"."""
    asked = "\n".join(sources)
    return "?" in asked and any(each not in asked for each in (*code_in(text), *re.findall(r"\d+", text)))


def echo(text: str, sources: Sequence[str]) -> str | None:
    """Code and marked quotations may be copied, beside some words of the character's own."""
    sources, prose = [source[:_LONGEST_SOURCE] for source in sources], own_prose(text)
    is_answer = _gives_an_answer(text, sources)
    echoes = (
        _copying(prose, sources).is_much(_LONGEST_COPY if is_answer else _FEWEST_ECHOED)
        or _copying(without_code(text), sources).share == 1
        or (not is_answer and any(_opens_with(prose, source) for source in sources))
    )
    return "it echoes the text that it answers, instead of adding to it" if echoes else None


def broken_off(text: str) -> str | None:
    """Objects to a text that stops in mid-sentence, as when a model under a grammar tries to open a quotation."""
    last_line = text.rstrip().rpartition("\n")[2]
    # Verse and lower-case prose end without a stop, on any word.
    is_punctuated = last_line[:1].isupper() and len(last_line.split()) > 8
    dangles = _DANGLING.search(text[-40:]) or (is_punctuated and _MAY_DANGLE.search(text[-40:]))
    return "it stops in mid-sentence" if dangles else None


def unfinished(text: str) -> str | None:
    """A model that ends its other sentences with a stop, and not a long last one, was cut off."""
    return "it stops in mid-sentence" if _UNFINISHED.search(text[-440:]) else None


def prompt_leak(text: str, instructions: Sequence[str]) -> str | None:
    """Objects to a text that is nearly one of the instructions, such as a sample text, or lifts much from them."""
    copied = _copying(text, instructions)
    # Asked who it is, a character may answer in its persona's words.
    fewest = _LONGEST_COPY if words(text[:20])[:2] in (["i", "am"], ["i", "m"]) else _FEWEST_LEAKED
    is_one = any(text.strip() == each.strip() or _is_nearly(text, each) for each in instructions)
    # Asked for "one odd fact", a small model writes "Odd fact:" before it.
    has_label = any(f"{part}:" in text.lower() for each in instructions for part in _ASKED_FOR.findall(each.lower()))
    leaks = is_one or has_label or copied.is_much(fewest)
    return "it repeats text from the prompt, instead of using words of its own" if leaks else None


def _is_nearly(text: str, other: str) -> bool:
    own, others = words(text), words(other)
    has_its_words = len(set(own) & set(others)) >= _MOST_SHARED * max(len(set(own)), len(set(others)))
    return bool(own) and (has_its_words or similarity(text, other) >= _NEARLY_THE_SAME)


def filler(text: str) -> str | None:
    prose = own_prose(text).strip()
    if found := _FLATTERY.search(prose) or _MERE_PRAISE.fullmatch(prose):
        return f"it has filler or flattery (“{found.group().strip(' .!?')}”): go straight to the point"
    runs = word_runs(pieces(without_code(text)), _RUN)
    is_verse = prose.count("\n") >= 2  # with a refrain, perhaps
    return "it repeats itself" if len(set(runs)) < (0.45 if is_verse else 0.7) * len(runs) else None
