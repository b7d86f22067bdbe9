"""Keeps secrets out of prompts, drafts, logs and the journal."""

import base64
import re
from collections.abc import Mapping

REDACTED = "[secret]"
_SECRET_NAME = re.compile(r"(?:^|_)(?:KEY|APIKEY|SECRET|TOKEN|PASSWORD|PASSWD)(?:_|$)", re.IGNORECASE)
_SETTING_NAME = re.compile(r"_(?:PATH|FILE|DIR|SECONDS|MINUTES)$", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^@\s]+)@")
_SHORTEST = 8
_PIECE = 16
_SHAPES = re.compile(
    r"""moltbook_(?:sk|verify|claim)_[\w-]{8,}
    | \b(?:sk|xai|gsk|ghp|gho|hf|xox[bap])[-_](?=[\w-]*\d)[\w-]{20,}
    | \bAIza[\w-]{30,} | \bAKIA[0-9A-Z]{16}\b
    | \beyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}
    | -----BEGIN[ A-Z]*PRIVATE[ ]KEY-----[\sA-Za-z0-9+/=]*""",
    re.VERBOSE,
)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _pieces(letters: str) -> set[str]:
    """Every stretch that is long enough to give a secret away."""
    return {letters[start : start + _PIECE] for start in range(len(letters) - _PIECE + 1)}


class Redactor:
    """Knows the home's own secrets by value, and other people's by shape."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._known: set[str] = set()
        self._known_pieces: set[str] = set()
        self.learn(values)

    def learn(self, values: Mapping[str, str]) -> None:
        for name, value in values.items():
            named = [value] if _SECRET_NAME.search(name) and not _SETTING_NAME.search(name) else []
            for secret in (*named, *_URL_PASSWORD.findall(value)):
                if len(secret) >= _SHORTEST:
                    self._known.add(secret)
                    raw = secret.encode(errors="replace")
                    for form in (secret, base64.b64encode(raw).decode(), raw.hex()):
                        self._known_pieces |= _pieces(_letters(form))

    def scrub(self, text: str) -> str:
        for secret in sorted((secret for secret in self._known if secret in text), key=len, reverse=True):
            text = text.replace(secret, REDACTED)
        return _SHAPES.sub(REDACTED, text)

    def finds(self, text: str) -> bool:
        """Also sees a known secret that was spaced out, recased, reversed, cut short or encoded."""
        if REDACTED in self.scrub(text):
            return True
        letters = _letters(text)
        return not self._known_pieces.isdisjoint(_pieces(letters) | _pieces(letters[::-1]))
