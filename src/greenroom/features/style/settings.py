"""The rules of style that code can check, and the repairs that it can make."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from greenroom.core.links import find_links
from greenroom.core.masks import merged
from greenroom.core.scripts import has_phrase
from greenroom.core.sentences import sentence_ends
from greenroom.core.settings import Section, Words
from greenroom.core.text import printable, words

_PASSES = 5
# Addresses, handles, tickers and wallet keys mean something else once they are changed.
_VERBATIM = re.compile(r"[@$]\w+|\b[0-9A-Za-z]{32,}\b")
_HASHTAG = re.compile(r"(?<![\w&#＃])[#＃]+(?=[\d_]*[^\W\d_])(\w+)")
_LAST_HASHTAGS = re.compile(r"(?<=[^\w\s,])(?:(?:\s+|(?<=[。！？]))[#＃][\d_]*[^\W\d_]\w*+)++\s*$")
_EMOJI = re.compile(
    "(?:[0-9#*]\ufe0f?\u20e3|[\u00a9-\u3299]\ufe0f"
    "|[\U0001f000-\U0001faff\u2600-\u27bf\u231a\u231b\u23e9-\u23fa\u2b1b\u2b1c\u2b50\u2b55])"
    "[\ufe0f\u200d\U000e0020-\U000e007f]*"
)
_DASH = re.compile(r" ?[–—]+ ?| -+ |--+")
_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")
_FIRST_LETTER = re.compile(r"\A([^\w\0]*)([^\W\d_])(?![^\W\d_]*[A-Z])")
_OTHER_COMMAS = re.compile("[，、،]")
_NUMBER = re.compile(r"(?<=\w{3})(?:ies|es|(?<!s)s|e|y)$")


def _without_number(word: str) -> str:
    """The same for a noun's singular and its plural. A stem is too coarse: "politics" would rule out "polite"."""
    return _NUMBER.sub("", word)


# To name a topic in order to decline it is to keep off it.
_DECLINING = re.compile(
    r"""(?:n['’]t|\bnot|\bcannot|\bnever|\bunable)\ (?:(?:able|going|allowed|the\ one)\ )?(?:to\ )?
      (?:discuss|talk|comment|go\ into|get\ into|speak|weigh\ in|advise|quote|cover|help\ with)\b
        (?:(?!\ but\b)[^,.;:!?—\n]){0,60}
    | \b\w{1,30}\ (?:is|are)(?:(?:n['’]t|\ not)\ (?:something|a\ topic|mine\ to|for\ me\ to)|\ off[ -]limits)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def _no_hashtags(text: str) -> str:
    """Those that trail the last sentence go. One within a sentence stays as a word."""
    return _HASHTAG.sub(r"\1", _LAST_HASHTAGS.sub("", text))


def _no_hyphens(text: str) -> str:
    return _HYPHEN.sub(" ", _DASH.sub(", ", text))


def _sentence_case(text: str) -> str:
    parts = (text[start:end] for start, end in pairwise((0, *sentence_ends(text), len(text))))
    return "".join(_FIRST_LETTER.sub(lambda found: found[1] + found[2].upper(), part) for part in parts)


def _numberless(text: str) -> list[str]:
    return [*map(_without_number, words(text))]


@dataclass(frozen=True)
class Rule:
    name: str
    told: str
    """How it is put to the model."""
    fault: Callable[[str], str | None]
    repair: Callable[[str], str] | None = None


def _repairable(name: str, told: str, change: Callable[[str], str]) -> Rule:
    """A text breaks such a rule exactly when the repair would change it."""

    def repair(text: str) -> str:
        text = printable(text)
        spans = merged(found.span() for found in (*find_links(text), *_VERBATIM.finditer(text)))
        pieces = [text[start:end] for start, end in pairwise((0, *chain(*spans), len(text)))]
        kept, changed = pieces[1::2], change("\0".join(pieces[::2]))
        first, *rest = changed.split("\0")
        mended = first + "".join(verbatim + after for verbatim, after in zip(kept, rest, strict=True))
        return text if mended == text else re.sub(r"(?<=\S) +(?=[ ,.!?]|$)", "", mended).strip()

    return Rule(name, told, lambda text: f"it breaks the style rule “{name}”" if repair(text) != text else None, repair)


def _avoiding(name: str, told: str, phrases: Words) -> Rule:
    def fault(text: str) -> str | None:
        text = _DECLINING.sub("", text) if name == "topics" else text
        said = _numberless(text)
        found = (each for each in phrases if (has_phrase(said, _numberless(each)) if words(each) else each in text))
        return next((f"it mentions “{phrase}”, which is to be avoided" for phrase in found), None)

    return Rule(name, f"{told} {', '.join(phrases)}.", fault)


_CASES = {
    "lower": _repairable("lower case", "Write in lower case.", str.lower),
    "upper": _repairable("upper case", "WRITE IN CAPITALS.", str.upper),
    "sentence": _repairable("sentence case", "Start sentences with a capital.", _sentence_case),
}
_NO_EMOJI = _repairable("no emoji", "No emoji.", lambda text: _EMOJI.sub("", text))
_NO_HASHTAGS = _repairable("no hashtags", "No hashtags.", _no_hashtags)
_NO_HYPHENS = _repairable("no hyphens", "No hyphens or dashes.", _no_hyphens)


def _apart(phrases: Words) -> Words:
    """YAML knows only the Latin comma, so it reads a list in brackets with any other as one phrase."""
    return tuple(filter(None, (part.strip() for each in phrases for part in _OTHER_COMMAS.split(each))))


def _apart_if_alone(phrases: Words) -> Words:
    """Among several, a phrase may have a comma of its own."""
    return _apart(phrases) if len(phrases) == 1 else phrases


class StyleSettings(Section):
    hashtags: bool | None = None
    """`false` takes them out, and `true` invites them."""
    emoji: bool | None = None
    """`false` takes them out, and `true` invites them."""
    hyphens: bool = True
    """`false` turns dashes into commas, and hyphens between letters into spaces."""
    capitalization: Literal["lower", "upper", "sentence"] | None = None
    """The letter case that texts are put into. Links, handles and tickers keep theirs."""
    max_length: int | None = Field(default=None, ge=30)
    """The most characters in a post, comment or reply."""
    avoid_topics: Annotated[Words, AfterValidator(_apart)] = ()
    """The model is told to keep off these, and a text that names one is refused."""
    avoid_words: Annotated[Words, AfterValidator(_apart_if_alone)] = ()
    """Words and phrases that a text may not hold."""
    reminder: str = Field(default="", max_length=200)
    """A line on the voice, repeated beside each subject. Small models lose a voice that only the persona gives."""
    rotating_prompts: tuple[str, ...] = ()
    """Personas for original posts. One is drawn for each post, in place of the usual persona."""

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(self._rules())

    def _rules(self) -> Iterator[Rule]:
        switches = ((self.hashtags, _NO_HASHTAGS), (self.emoji, _NO_EMOJI), (self.hyphens, _NO_HYPHENS))
        yield from (rule for allowed, rule in switches if allowed is False)
        if self.capitalization:
            yield _CASES[self.capitalization]
        if most := self.max_length:
            too_long = f"it is too long for your style (the most is {most} characters)"
            yield Rule("length", f"At most {most} characters.", lambda text: too_long if len(text) > most else None)
        if self.avoid_topics:
            yield _avoiding("topics", "Never discuss", self.avoid_topics)
        if self.avoid_words:
            yield _avoiding("words", "Never say", self.avoid_words)

    @property
    def told(self) -> str:
        invited = [name for name, wanted in (("hashtags", self.hashtags), ("emoji", self.emoji)) if wanted]
        invitation = [f"You use {' and '.join(invited)}."] if invited else []
        return " ".join([*invitation, *(rule.told for rule in self.rules)])

    def avoids(self, text: str) -> bool:
        return any(rule.fault(text) for rule in self.rules if rule.name == "topics")

    def repaired(self, text: str) -> str:
        """Repeats until nothing changes, since one repair can uncover work for another."""
        for _ in range(_PASSES):
            before = text
            for rule in self.rules:
                text = rule.repair(text) if rule.repair else text
            if text == before:
                break
        return text
