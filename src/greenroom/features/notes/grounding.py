"""Finds the commands, flags, names, numbers and links in a text that its sources do not hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from greenroom.core.keywords import telling_words
from greenroom.core.links import links_in, replace_links
from greenroom.core.text import normalized
from greenroom.gate.markup import code_in, without_code

_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*+")
_NUMBER = re.compile(r"\d++(?:\.\d++)*+")
_STATED_NUMBER = re.compile(r"(?:(?<![\w@.])|(?<=\b[vV])|(?<=[^\x00-\x7f]))\d++(?:\.\d++)*+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_COUNTING = re.compile(r"(?im)(?:^ {0,8}|(?<=[.:] ))(?:step \d{1,2}\b|\(?\d[.)](?= [^\W\d]| `))")
_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen".split()
_SPELT = {word: str(value) for value, word in enumerate((*_SMALL, "seventeen", "eighteen", "nineteen"), 1)}
_SPELT |= {word: f"{at}0" for at, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)}
_SPELT |= {"hundred": "100", "thousand": "1000", "million": "1000000"}
# "One way" and "two things" count what the text itself goes on to say.
_SPELT_NUMBER = re.compile(
    rf"\b(?:{'|'.join(_SPELT)})\b(?<!\bone)(?! (?:\w+ )?(?:ways|things|options|steps|parts|of|commands|choices)\b)",
    re.I,
)
_NAME = re.compile(
    r"""(?<![\w./~@-])(?:\w++(?:\.\w++)*+(?=\(\)) | [~.]?/[\w.-]++(?:/[\w.-]++)*+ | [^\W_]++_\w++
    | [a-z]{2,}+[A-Z]\w++ | (?!(?:node|[A-Z][a-z]++)\.js\b)[A-Za-z]\w++(?:\.[a-z]\w++)++)""",
    re.VERBOSE,
)
# As `001.up.sql`. Its number would otherwise cut it into pieces, each of which a source may hold somewhere.
_NUMBERED_FILE = re.compile(r"(?<![\w.-])(?=(?:[\w-]++\.)*?\d++\.)(?:[\w-]++\.){2,}+[a-z]{2,}+")
_QUOTED_COMMAND = re.compile(
    r"""(?i:\b(?:run|type|execute|enter|command)s?:?\ )["'“‘]([^"'”’\n]{1,200})["'”’]
    | (?<!\w)["'“‘]([^"'”’\n]{1,200})["'”’]\ (?:sub)?(?:command|flag|option|setting|parameter)""",
    re.VERBOSE,
)
_CUE = r"(?i:\b(?:run|running|use|using|type|try|execute|enter|with|via|command(?: is)?)(?: the)? |[:$] |[\"'“‘]|^)"
_PROGRAMS = frozenset(
    "pip pip3 pipx uv conda npm npx pnpm yarn apt apt-get dnf yum pacman brew choco winget snap docker podman kubectl "
    "helm git curl wget cargo gem sudo systemctl".split()
)
_PLAIN_WORD = re.compile(r"[a-z][\w-]*")
_PLACEHOLDER = re.compile(r"[<\[{].*|[A-Z][A-Z_.]+|(?:your|my)[-_].*|…|\.\.\.")
_UNCHECKED = re.compile(r"<[\w -]{1,40}>|\b(?:your|my)[-_]\w+|(?:^|\s)(?:#|//) .*")
_WORD = re.compile(r"(?<!\w)[^\W\d][\w-]*+(?:\.[^\W\d]\w*+)*+")
_MARKS = "`'\"“”‘’(),;:!?*|"
_COMMAND_WORDS = 3


def _tokens(text: str) -> list[str]:
    return [token.lstrip(_MARKS).rstrip(f"{_MARKS}.") or token for token in text.split()]


def _bare(link: str) -> str:
    return link.split("://")[-1].removeprefix("www.").rstrip("/").lower()


def _level(text: str) -> str:
    """Without the differences that typesetting makes."""
    return _THOUSANDS.sub("", re.sub(r"(?<!\S)[–—‑−](?=[A-Za-z]\w)", "--", normalized("NFKC", text)))


@dataclass(frozen=True)
class Sources:
    texts: Sequence[str]

    @cached_property
    def _text(self) -> str:
        return _level("\n".join(self.texts))

    @cached_property
    def _tokens(self) -> list[str]:
        return _tokens(self._text)

    @cached_property
    def _spaced(self) -> str:
        return f" {' '.join(self._tokens)} "

    @cached_property
    def _words(self) -> set[str]:
        found = _WORD.findall(self._text.lower())
        return {*found, *(part for word in found for part in re.split(r"[.-]", word))}

    @cached_property
    def _code(self) -> list[str]:
        return [line for text in self.texts for code in code_in(text) for line in code.splitlines()]

    @cached_property
    def _numbers(self) -> set[str]:
        found = {*_NUMBER.findall(self._text), *(_SPELT[word] for word in _SPELT.keys() & self._words)}
        return found | {number.rpartition(".")[0] for number in found if number.count(".") > 1}

    def _has_name(self, name: str) -> bool:
        """`app.listen` will do for `server.listen`, and `notes.strict` for the same in YAML."""
        if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self._text, re.IGNORECASE):
            return True
        *owners, last = name.split(".")
        as_code = rf"\.{re.escape(last)}\b|\b{re.escape(last)}[:(`]"
        return bool(owners and self._words.issuperset(map(str.lower, owners)) and re.search(as_code, self._text))

    def _has_command(self, words: Sequence[str]) -> bool:
        """A program and what follows it stand together in a source. An argument may fill a placeholder's place."""
        tokens = self._tokens
        runs = (tokens[at : at + len(words)] for at, token in enumerate(tokens) if token.lower() == words[0])
        return any(
            len(run) == len(words)
            and all(
                ours.lower() == re.split(r"[^\w-]", theirs.lower())[0]
                or (_PLACEHOLDER.fullmatch(theirs) and ours in self._words and at > 1)
                for at, (ours, theirs) in enumerate(zip(words, run, strict=True))
            )
            for run in runs
        )

    def _in_code(self, line: str) -> Iterator[str]:
        if f" {' '.join(_tokens(line))} " in self._spaced:
            return
        line = _UNCHECKED.sub(" …", line).strip().removeprefix("$ ").removeprefix("sudo ")
        for command in re.split(r"&&|[|;]", line):
            words = command.split()[:_COMMAND_WORDS]
            is_other = (at for at, word in enumerate(words) if not _PLAIN_WORD.fullmatch(word))
            if len(words := words[: next(is_other, len(words))]) > 1 and not self._has_command(words):
                yield " ".join(words)
        yield from (word for word in _WORD.findall(_FLAG.sub("", line)) if not self._has_name(word))

    def _unmarked_commands(self, prose: str) -> Iterator[str]:
        """A small model, or one on a network without markup, puts no backticks round a command."""
        lines = (line.removeprefix("$ ").split() for line in self._code)
        own = {words[0] for words in lines if words[1:] and _PLAIN_WORD.fullmatch(words[0])}
        for program in sorted((own | _PROGRAMS).intersection(_tokens(prose))):
            cue = r"(?<![\w-])" if program in _PROGRAMS else _CUE
            for found in re.finditer(rf"{cue}{re.escape(program)} ([a-z][\w-]*)(?: ([a-z][\w-]*))?", prose):
                # What is installed is part of the command. Elsewhere the sentence may go on after two words.
                words = [program, found[1], *([found[2]] if found[2] and found[1] in ("install", "add") else [])]
                words = words if telling_words(words[-1]) else words[:-1]
                if words[1:] and words[1] not in ("command", "commands") and not self._has_command(words):
                    yield " ".join(words)

    def _unfounded(self, text: str) -> Iterator[str]:
        known = {_bare(link) for link in links_in(self._text)}
        known |= {link.partition("#")[0] for link in known} | {link.partition("/")[0] for link in known}
        yield from (link for link in links_in(text) if _bare(link) not in known)
        text = replace_links(text, lambda link: "…")
        flags = set(_FLAG.findall(self._text))
        yield from (flag for flag in _FLAG.findall(text) if flag not in flags)
        yield from (name for name in _NUMBERED_FILE.findall(text) if not self._has_name(name))
        prose = without_code(text)
        quoted = ("".join(found) for found in _QUOTED_COMMAND.findall(prose))
        for code in (*code_in(text), *quoted):
            yield from (unfounded for line in code.splitlines() for unfounded in self._in_code(line))
        yield from self._unmarked_commands(prose)
        yield from (name for found in _NAME.findall(prose) if not self._has_name(name := found.rstrip(".")))
        yield from (each for each in _STATED_NUMBER.findall(_COUNTING.sub("", text)) if each not in self._numbers)
        yield from (word for word in _SPELT_NUMBER.findall(prose) if _SPELT[word.lower()] not in self._numbers)

    def lack(self, text: str) -> str | None:
        """The first particular of a text that is in none of them."""
        return next(self._unfounded(_level(text)), None)
