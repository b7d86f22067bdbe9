"""Keeps secrets out of prompts, drafts, logs and the journal."""

import base64
import codecs
import re
import string
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import compress, count
from typing import Any

from greenroom.core import base58
from greenroom.core.masks import Span, merged, unmasked_spans
from greenroom.core.patterns import lazy_pattern
from greenroom.core.registry import integration_classes

REDACTED = "[secret]"
_SECRET_NAME = lazy_pattern(r"(?:(?:^|_)(?:KEY|APIKEY|SECRET|TOKEN)|PASSWORD|PASSWD)(?:_|$)", re.IGNORECASE)
_SETTING_NAME = lazy_pattern(r"_(?:PATH|FILE|DIR|SECONDS|MINUTES)$", re.IGNORECASE)
_URL_PASSWORD = lazy_pattern(r"://[^/:@\s]*:([^@\s]{1,500}+)@")
_NODE_NAME = lazy_pattern(r"(?:^|_)RPC_URL(?:_|$)", re.IGNORECASE)
_URL_TOKEN = lazy_pattern(r"(?<=[^/][/=])[\w-]{16,}|(?<==)[\w-]{8,}")
# Hosts, and the account id that opens some services' tokens, turn up in honest text.
_PUBLIC_START = lazy_pattern(r"https?://[^/@]*/|\d{6,}[-:]")
_SHORTEST = 8
_PIECE = 16
"""So many letters and digits in a row give a secret away."""
_ANCHOR = _PIECE // 2
_FEWEST_KINDS = 5
"""Of letter, in a stretch that tells anything. Some bearer tokens all open with a row of A."""
_SHAPES = r"""\b(?:sk|xai|gsk|ghp|gho|hf|xox[bap])[-_](?=[A-Za-z_-]{0,100}+\d)[\w-]{20,}
    | \bAIza[\w-]{30,} | \bAKIA[0-9A-Z]{16}\b
    | (?<![\w-])eyJ[\w-]{10,}+\.[\w-]{10,}+\.[\w-]{10,}"""
"""Each is one word of `_PIECE` characters or more."""
_PRIVATE_KEY = lazy_pattern(r"-----BEGIN[ A-Z]*PRIVATE KEY-----[\sA-Za-z0-9+/=]*")
_SEPARATORS = bytes(set(range(256)) - set(f"{string.ascii_letters}{string.digits}".encode()))


def _letters(text: str) -> bytes:
    return text.encode(errors="ignore").translate(None, _SEPARATORS).lower()


def _anchors(letters: bytes) -> memoryview:
    """Each whole half piece in turn, as a number."""
    return memoryview(letters[: len(letters) // _ANCHOR * _ANCHOR]).cast("Q")


def _wallet_forms(value: str) -> list[str]:
    """A wallet's key in each of its encodings, all of which are as good to a thief."""
    if not (key := base58.keypair_bytes(value)):
        return []
    seed, numbers = key[:32], str([*key])
    encoded = [base58.encode(key), base58.encode(seed), seed.hex(), base64.b64encode(seed).decode()]
    return [*encoded, numbers, numbers.replace(" ", "")]


def _secrets_in(name: str, value: str) -> list[str]:
    found = _URL_PASSWORD.findall(f"://{value}" if name.upper().endswith("_PROXY") else value)
    if _SECRET_NAME.search(name) and not _SETTING_NAME.search(name):
        found += [value, *_wallet_forms(value)]
    if _NODE_NAME.search(name):
        found += _URL_TOKEN.findall(value)
    return [secret for secret in found if len(secret) >= _SHORTEST]


def _encodings(secret: str) -> Iterator[str]:
    raw = secret.encode(errors="replace")
    yield from (secret, codecs.encode(secret, "rot13"), raw.hex(), str([*raw]), base58.encode(raw))
    # These come out differently by where the secret starts in what was encoded. A ragged end depends on what follows.
    for encode, block in ((base64.b64encode, 3), (base64.b32encode, 5)):
        yield encode(raw).decode()
        for rest in (raw[start:] for start in range(block)):
            yield encode(rest[: len(rest) // block * block]).decode()


def _spellings(secret: str) -> set[bytes]:
    """The letters and digits of each form of a secret, forwards and backwards."""
    public = _PUBLIC_START.match(secret)
    private = secret[public.end() :] if public else secret
    forms = {_letters(form) for each in (private, private[::-1]) for form in _encodings(each)}
    # A short word or number would be met by chance, across the words of a sentence.
    telling = {form for form in forms if len(form) >= (12 if form.isalpha() or form.isdigit() else _SHORTEST)}
    return telling | {form[::-1] for form in telling}


def _occurrences(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    return (found.span() for found in pattern.finditer(text))


def _written_in(text: str, secrets: Iterable[str]) -> Iterator[Span]:
    for secret in secrets:
        if secret in text:
            yield from _occurrences(re.compile(re.escape(secret)), text)


class _Known:
    """Other threads may be reading while it learns, so each set is replaced whole."""

    def __init__(self) -> None:
        self.secrets = self.unspelt = frozenset[str]()
        """The second are those too short or too plain to be found by their letters."""
        self.short = frozenset[bytes]()
        """Spellings that are shorter than a piece."""
        self.by_anchor: dict[int, bytes] = {}
        """The other spellings, with spaces between, by their anchors. Each piece of a spelling covers one."""

    def learn(self, secrets: set[str]) -> None:
        spellings = {spelling for secret in secrets for spelling in _spellings(secret)}
        self.short |= {each for each in spellings if len(each) < _PIECE}
        for spelling in (each for each in spellings if len(each) >= _PIECE):
            for anchor in set(_anchors(spelling)):
                others = self.by_anchor.get(anchor)
                self.by_anchor[anchor] = others + b" " + spelling if others else spelling
        self.unspelt |= {each for each in secrets if not (each.isascii() and self.spelled_in(each))}
        self.secrets |= secrets

    def _pieces_in(self, letters: bytes) -> Iterator[Span]:
        for shift in range(_ANCHOR):
            anchors = _anchors(letters[shift:])
            for number in compress(count(), map(self.by_anchor.__contains__, anchors)):
                place, spellings = shift + number * _ANCHOR, self.by_anchor[anchors[number]]
                for start in range(max(place - _ANCHOR, 0), min(place, len(letters) - _PIECE) + 1):
                    if letters[start : start + _PIECE] in spellings:
                        yield start, start + _PIECE

    def spelled_in(self, plain: str) -> list[Span]:
        """Stretches of an ASCII text whose letters and digits spell a part of a secret."""
        letters = _letters(plain)
        spans = [*self._pieces_in(letters)] if len(letters) >= _PIECE else []
        for spelling in self.short:
            if spelling in letters:
                spans += (found.span() for found in re.finditer(re.escape(spelling), letters))
        spans = [(start, end) for start, end in merged(spans) if len(set(letters[start:end])) >= _FEWEST_KINDS]
        places = [*compress(count(), map(str.isalnum, plain))] if spans else []
        return [(places[start], places[end - 1] + 1) for start, end in spans]


@cache
def _shapes() -> re.Pattern[str]:
    declared = (kind.key_shape for kind in integration_classes() if kind.key_shape)
    return re.compile("|".join([*declared, _SHAPES]), re.VERBOSE | re.ASCII)


def _shaped_in(plain: str) -> Iterator[Span]:
    yield from _occurrences(_PRIVATE_KEY, plain)
    # Prose has few long words, so this spares reading most of it.
    if _shapes().search(" ".join([word for word in plain.split() if len(word) >= _PIECE])):
        yield from _occurrences(_shapes(), plain)


class Redactor:
    """Knows the home's own secrets by value, and other people's by shape.

    It sees its own also when they are spaced out, recased, reversed, cut short, escaped or encoded.
    """

    def __init__(self, values: Mapping[str, str]) -> None:
        self._known = _Known()
        self.learn(values)

    def learn(self, values: Mapping[str, str]) -> None:
        secrets = {secret for name, value in values.items() for secret in _secrets_in(name, value)}
        if new := secrets - self._known.secrets:
            self._known.learn(new)

    def scrub(self, text: str) -> str:
        if len(text) < _SHORTEST:
            return text
        known = self._known
        masked = [*unmasked_spans(text, lambda plain: (*_shaped_in(plain), *known.spelled_in(plain)))]
        written = _written_in(text, known.secrets if masked else known.unspelt)
        kept, position = [], 0
        for start, end in merged([*written, *masked]):
            kept.append(text[position:start])
            position = end
        return REDACTED.join([*kept, text[position:]])

    def scrub_across(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """Blanks all of a draft's texts, each scrubbed already, if a secret runs from one into the next."""
        texts = {name: value for name, value in fields.items() if isinstance(value, str)}
        joined = "\n".join(texts.values())
        return {**fields, **dict.fromkeys(texts if self.scrub(joined) != joined else (), REDACTED)}

    def finds(self, text: str) -> bool:
        return REDACTED in self.scrub(text)
