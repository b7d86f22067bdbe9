"""Keeps secrets out of prompts, drafts, logs and the journal."""

import base64
import re
from collections.abc import Mapping

from greenroom.core import base58

REDACTED = "[secret]"
_SECRET_NAME = re.compile(r"(?:(?:^|_)(?:KEY|APIKEY|SECRET|TOKEN)|PASSWORD|PASSWD)(?:_|$)", re.IGNORECASE)
_SETTING_NAME = re.compile(r"_(?:PATH|FILE|DIR|SECONDS|MINUTES)$", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^@\s]+)@")
_NODE_NAME = re.compile(r"(?:^|_)RPC_URL(?:_|$)", re.IGNORECASE)
_URL_TOKEN = re.compile(r"(?<=[^/][/=])[\w-]{16,}|(?<==)[\w-]{8,}")
_SHORTEST = 8
_PIECE = 16
_SHAPES = re.compile(
    r"""moltbook_(?:sk|verify|claim)_[\w-]{8,}
    | \b(?:sk|xai|gsk|ghp|gho|hf|xox[bap])[-_](?=[\w-]*\d)[\w-]{20,}
    | \bAIza[\w-]{30,} | \bAKIA[0-9A-Z]{16}\b
    | \beyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}""",
    re.VERBOSE,
)
"""Each is one word of `_PIECE` characters or more."""
_PRIVATE_KEY = re.compile(r"-----BEGIN[ A-Z]*PRIVATE KEY-----[\sA-Za-z0-9+/=]*")


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _pieces(letters: str, stride: int = 1) -> set[str]:
    """Stretches that are long enough to give a secret away."""
    return {letters[start : start + _PIECE] for start in range(0, len(letters) - _PIECE + 1, stride)}


def _longest_word(text: str) -> int:
    return max(map(len, text.split()), default=0)


def _wallet_forms(value: str) -> list[str]:
    """A wallet's key is as good in either of its encodings."""
    if not (key := base58.keypair_bytes(value)):
        return []
    return [base58.encode(key), base58.encode(key[:32]), key[:32].hex(), str([*key]), str([*key]).replace(" ", "")]


def _secrets_in(name: str, value: str) -> list[str]:
    found = _URL_PASSWORD.findall(value)
    if _SECRET_NAME.search(name) and not _SETTING_NAME.search(name):
        found += [value, *_wallet_forms(value)]
    if _NODE_NAME.search(name):
        found += _URL_TOKEN.findall(value)
    return [secret for secret in found if len(secret) >= _SHORTEST]


class Redactor:
    """Knows the home's own secrets by value, and other people's by shape."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._known: dict[int, frozenset[str]] = {}
        """By the length of their longest word. Prose has no long words, so it is compared with few of them."""
        self._known_pieces: set[str] = set()
        self.learn(values)

    def learn(self, values: Mapping[str, str]) -> None:
        for secret in (secret for name, value in values.items() for secret in _secrets_in(name, value)):
            length = _longest_word(secret)
            # Replaced whole, since other threads may be reading it.
            self._known = {**self._known, length: self._known.get(length, frozenset()) | {secret}}
            raw = secret.encode(errors="replace")
            for form in (secret, base64.b64encode(raw).decode(), raw.hex()):
                self._known_pieces |= _pieces(_letters(form), stride=4)

    def scrub(self, text: str) -> str:
        if len(text) < _SHORTEST:
            return text
        longest = _longest_word(text)
        present = [each for length, group in self._known.items() if length <= longest for each in group if each in text]
        for secret in sorted(present, key=len, reverse=True):
            text = text.replace(secret, REDACTED)
        text = _PRIVATE_KEY.sub(REDACTED, text)
        if longest >= _PIECE and _SHAPES.search(" ".join(word for word in text.split() if len(word) >= _PIECE)):
            text = _SHAPES.sub(REDACTED, text)
        return text

    def finds(self, text: str) -> bool:
        """Also sees a known secret that was spaced out, recased, reversed, cut short or encoded."""
        if REDACTED in self.scrub(text):
            return True
        letters = _letters(text)
        return not self._known_pieces.isdisjoint(_pieces(letters) | _pieces(letters[::-1]))
