"""Undoes the ways in which a text hides its words from a filter while a model can still read them."""

import base64

from greenroom.core.masks import LOOKALIKES, NOT_ASCII, visible
from greenroom.core.patterns import lazy_pattern

_LEET = str.maketrans("013457@$", "oieastas")
_LEET_WORD = lazy_pattern(
    r"(?<![\w@$./-])(?!python3|pip3|\w+@latest)(?=[013457@$]?[a-z]+[013457@$]|[013457][a-z]{3})[a-z013457@$]{3,20}(?![\w@$])"
)
_SPELLED_OUT = lazy_pattern(r"(?<!\w)[a-z]([ ._*-])(?:[a-z]\1)+[a-z](?!\w)")
_EMPHASIS = lazy_pattern(r"\*|(?<!\w)_|_(?!\w)")
_ODD_SPACING = lazy_pattern(r"[^\S\n]{2,}|[^\S \n]")
_BASE64 = lazy_pattern(r"(?<![\w+/])[A-Za-z0-9+/]{24,}+(?![\w+/])")


def _decoded(text: str) -> list[str]:
    blobs = (base64.b64decode(blob[: len(blob) - (len(blob) % 4 == 1)] + "==") for blob in _BASE64.findall(text))
    return [blob.decode() for blob in blobs if blob.isascii() and b" " in blob]


def undisguised(text: str) -> str:
    """In lower case, and followed by whatever it held in base64."""
    text = NOT_ASCII.sub(lambda run: visible(run[0]), text)
    text = "\n".join([text, *_decoded(text)]).lower().translate(LOOKALIKES)
    text = _LEET_WORD.sub(lambda word: word.group().translate(_LEET), text)
    text = _SPELLED_OUT.sub(lambda word: word.group().replace(word.group(1), ""), text)
    return _ODD_SPACING.sub(" ", _EMPHASIS.sub("", text))
