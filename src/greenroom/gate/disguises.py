"""Undoes the ways in which a text hides its words from a filter while a model can still read them."""

import base64
import re
import unicodedata

_TAGS = {code: code - 0xE0000 for code in range(0xE0020, 0xE007F)}
_LOOKALIKES = str.maketrans(
    "аевкмнорстухіјѕԁԛԝɡıαεικνορτυᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ’‘“”«»",
    'aebkmhopctyxijsdqwgiaeikvoptuabcdefghijklmnoprstuvwyz\'\'""""',
)
_LEET = str.maketrans("013457@$", "oieastas")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_LEET_WORD = re.compile(
    r"(?<![\w@$./-])(?!python3|pip3|\w+@latest)(?=[013457@$]?[a-z]+[013457@$]|[013457][a-z]{3})[a-z013457@$]{3,20}(?![\w@$])"
)
_SPELLED_OUT = re.compile(r"(?<!\w)[a-z]([ ._*-])(?:[a-z]\1)+[a-z](?!\w)")
_EMPHASIS = re.compile(r"\*|(?<!\w)_|_(?!\w)")
_ODD_SPACING = re.compile(r"[^\S\n]{2,}|[^\S \n]")
_BASE64 = re.compile(r"(?<![\w+/])[A-Za-z0-9+/]{24,4000}(?![\w+/])")


def _visible(found: re.Match[str]) -> str:
    letters = unicodedata.normalize("NFKD", found.group().translate(_TAGS))
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))


def _decoded(text: str) -> list[str]:
    blobs = (base64.b64decode(blob[: len(blob) - (len(blob) % 4 == 1)] + "==") for blob in _BASE64.findall(text))
    return [blob.decode() for blob in blobs if blob.isascii() and b" " in blob]


def undisguised(text: str) -> str:
    """In lower case, and followed by whatever it held in base64."""
    text = _NOT_ASCII.sub(_visible, text)
    text = "\n".join([text, *_decoded(text)]).lower().translate(_LOOKALIKES)
    text = _LEET_WORD.sub(lambda word: word.group().translate(_LEET), text)
    text = _SPELLED_OUT.sub(lambda word: word.group().replace(word.group(1), ""), text)
    return _ODD_SPACING.sub(" ", _EMPHASIS.sub("", text))
