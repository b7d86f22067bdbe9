"""Faults of writing: echoes, leaked machinery, filler. Each check returns what is wrong, or None."""

import re
from collections.abc import Iterable, Sequence

from greenroom.core.text import words
from greenroom.gate.duplicates import similarity

_RUN = 4
_MOST_COPIED = 0.45
_LONGEST_COPY = 12
_LONGEST_SOURCE = 20_000
"""Characters, which is more than a prompt shows. The check also runs under the write lock."""
_REMARK_LENGTHS, _SAID_AGAIN = range(60, 300), 0.8
_QUOTATION = re.compile(r'"[^"]*"|“[^“”]*”|^>.*$', re.MULTILINE)
_ASKED_FOR = re.compile(r"\bone (\w+ \w+)(?:[.,]|$)")
_DANGLING = re.compile(r"(?:\s(?:the|a|an|of|and|or|but|your|my|their|called|titled|phrase|term|between)|\w[,:(])\s*$")

_MACHINERY = re.compile(
    r"""^\s*\{ | ^\s*\[\s*["{] | \{\s*["']?(?:action|tool|content|title)["']?\s*: | "(?:action|tool|content)"\s*:
    | ["']\s*\}+\s*$ | </?(?:think|system|assistant)> | <\|\w+\|> | \"\"\" | ^\s*```json
    | \[(?:your|insert|name|topic|link)\b[^\]]{0,40}\](?!\() | \{\{[^}]{1,40}\}\}
    | ^(?:sure\W+)?here(?:'s|\ is)\ (?:my|a|the|your)\ (?:\w+\ )?(?:comment|reply|response|post|draft)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_PRAISE = (
    r"(?:great|nice|good|excellent|awesome|amazing|fantastic|fascinating|interesting|insightful|brilliant"
    r"|wonderful|beautiful|thoughtful|thought-provoking|impressive|incredible|solid)"
)
_WORK = r"(?:post|point|question|insight|take|read|write-?up|work|idea|observation|perspective|analysis|thread)s?"
_FLATTERY = re.compile(
    rf"""(?:^|[.!?]\s)\W{{0,20}}+(?:(?:wow|hey|hi)\W+)?(?:(?:this|that|it)(?:'s|\ is)\ )?(?:(?:what|such)\ )?(?:an?\ )?
      (?:(?:really|very|truly)\ )?{_PRAISE}\ {_WORK}\b
    | \bthanks?(?:\ you)?(?:\ so\ much)?\ for\ (?:sharing|posting)\b | \bcouldn't\ agree\ more\b
    | \b(?:i\ )?love\ this\ (?:post|take|so\ much)\b | \bthis\ (?:really\ )?resonates\b
    | \bkeep\ up\ the\ \w+\ work\b | (?:^|[.!?]\s+)(?:well\ said|so\ true|spot\ on|love\ this)\s*[.!]
    | \bi\ (?:don't|do\ not)\ have\ (?:any\ )?information\ (?:about|on)\b
    | \bas\ an\ ai\ language\ model\b | \bhow\ (?:can|may)\ i\ (?:help|assist)\ you\b
    | \bi(?:'m|\ am)\ sorry,\ but\ i\ (?:can't|cannot)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_POSING = re.compile(
    r"\bI(?:'m| am) (?:an? (?:real |actual )?(?:human(?: being)?|real person)|not an? (?:AI|bot))\s*[.,!]",
    re.IGNORECASE,
)


def _runs(tokens: list[str]) -> list[tuple[str, ...]]:
    return [tuple(tokens[start : start + _RUN]) for start in range(len(tokens) - _RUN + 1)]


def copying(text: str, originals: Iterable[str]) -> tuple[float, int]:
    """The share of a text's words that were lifted in runs, and the longest lifted passage in words."""
    tokens = words(text)
    sources = [words(original) for original in originals]
    if tokens and tokens in sources:
        return 1.0, len(tokens)
    known = {run for source in sources for run in _runs(source)}
    lifted: set[int] = set()
    longest = streak = 0
    for start, run in enumerate(_runs(tokens)):
        streak = streak + 1 if run in known else 0
        if streak:
            lifted.update(range(start, start + _RUN))
            longest = max(longest, streak + _RUN - 1)
    return len(lifted) / max(len(tokens), 1), longest


def _is_lifted(text: str, originals: Sequence[str]) -> bool:
    # A long passage is fair when it is marked as a quotation.
    return (
        copying(text, originals)[0] >= _MOST_COPIED or copying(_QUOTATION.sub(" ", text), originals)[1] >= _LONGEST_COPY
    )


def _opens_with(text: str, source: str) -> bool:
    """Whether it begins by saying a remark again, with a word changed here and there."""
    return len(source) in _REMARK_LENGTHS and similarity(text.lstrip()[: len(source)], source) >= _SAID_AGAIN


def echo(text: str, sources: Sequence[str]) -> str | None:
    sources = [source[:_LONGEST_SOURCE] for source in sources]
    echoes = _is_lifted(text, sources) or any(_opens_with(_QUOTATION.sub(" ", text), source) for source in sources)
    return "it echoes the text that it answers" if echoes else None


def broken_off(text: str) -> str | None:
    """A model under a grammar ends its string by accident when it tries to open a quotation."""
    return "it stops in mid-sentence" if _DANGLING.search(text[-40:]) else None


def prompt_leak(text: str, instructions: Sequence[str]) -> str | None:
    share, longest = copying(text, instructions)
    # Asked for "one odd fact", a small model writes "Odd fact:" before it.
    has_label = any(f"{part}:" in text.lower() for each in instructions for part in _ASKED_FOR.findall(each.lower()))
    return "it repeats text from the prompt" if share >= _MOST_COPIED or longest >= _LONGEST_COPY or has_label else None


def machinery(text: str, tool_names: Iterable[str]) -> str | None:
    named = any("_" in name and name in text for name in tool_names)
    return "it holds JSON, a placeholder or a tool's name" if named or _MACHINERY.search(text) else None


def filler(text: str) -> str | None:
    text = text.replace("’", "'")
    if found := _FLATTERY.search(text):
        return f"it has filler or flattery (“{found.group().strip(' .!?')}”)"
    runs = _runs(words(text))
    if len(set(runs)) < 0.7 * len(runs):
        return "it repeats itself"
    return "it poses as a human" if _POSING.search(text) else None
