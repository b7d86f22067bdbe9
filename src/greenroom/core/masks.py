"""Reads a text through escapes, invisible characters and look-alike letters, and finds the way back to it."""

import html
import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from greenroom.core.patterns import lazy_pattern
from greenroom.core.text import normalized

Span = tuple[int, int]

TAGS = {code: code - 0xE0000 for code in range(0xE0020, 0xE007F)}
"""Invisible twins of ASCII, which models can read."""
LOOKALIKES = str.maketrans(
    "аевкмнорстухіјѕԁԛԝɡıαεικνορτυᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ’‘“”«»АВЕКМНОРСТУХІЈЅΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
    'aebkmhopctyxijsdqwgiaeikvoptuabcdefghijklmnoprstuvwyz\'\'""""ABEKMHOPCTYXIJSABEZHIKMNOPTYX',
)
NOT_ASCII = lazy_pattern(r"[^\x00-\x7f]+")
_HEX = "[0-9a-fA-F]"
_ESCAPE = lazy_pattern(
    rf"""%(?:25)?{_HEX}{{2}} | 0x{_HEX}{{2}}(?!{_HEX}) | &\#?\w{{1,8}};
    | \\\\?(?:ud[89ab]{_HEX}{{2}}\\ud[c-f]{_HEX}{{2}} | u{_HEX}{{4}} | U000{_HEX}{{5}} | x{_HEX}{{2}} | [nrtbf])
    | ",\s{{0,9}}"\w{{1,20}}":\s?"  # what parts two texts in JSON
    """,
    re.VERBOSE,
)
_ESCAPE_OR_CHARACTER = lazy_pattern(f"{_ESCAPE.pattern} | .", re.VERBOSE | re.DOTALL)


def visible(text: str) -> str:
    """Without accents and invisible characters, and with styled letters made plain."""
    letters = normalized("NFKD", text.translate(TAGS))
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))


@lru_cache(maxsize=8192)
def _folded_character(character: str) -> str:
    return NOT_ASCII.sub(" ", visible(character).translate(LOOKALIKES))


def _folded(text: str) -> str:
    """In ASCII, with a space for each character that resembles none."""
    return text if text.isascii() else NOT_ASCII.sub(lambda run: "".join(map(_folded_character, run[0])), text)


@lru_cache(maxsize=8192)
def _meaning(escape: str) -> str:
    if escape[0] == '"':
        return " "
    if escape[0] == "&":
        return html.unescape(escape)
    code = escape.lstrip("\\")
    if code[0] == "u":
        return str(json.loads(f'"\\{code}"'))
    if code[0] == "U":
        return chr(int(code[1:], 16))
    # A byte beyond ASCII is a part of some character, and no letter by itself.
    return chr(int(code[-2:], 16)) if len(code) > 1 and code[-2] < "8" else " "


def _unescaped(text: str) -> str:
    return _folded(_ESCAPE.sub(lambda escape: _meaning(escape[0]), text))


def _traced(spans: list[Span], units: list[str], read: Callable[[str], str]) -> Iterator[Span]:
    """Where stretches of a reading stand in the text that these units make up."""
    lengths = {unit: len(read(unit)) for unit in set(units)}
    read_ends = [*accumulate(map(lengths.__getitem__, units))]
    starts = [*accumulate(map(len, units), initial=0)]
    for start, end in spans:
        yield starts[bisect_right(read_ends, start)], starts[bisect_right(read_ends, end - 1) + 1]


def unmasked_spans(text: str, find: Callable[[str], Iterable[Span]]) -> Iterator[Span]:
    """Where `find` sees something in the text's ASCII form, with its escapes left alone or decoded."""
    if spans := [*find(_folded(text))]:
        yield from spans if text.isascii() else _traced(spans, [*text], _folded)
    if _ESCAPE.search(text) and (spans := [*find(_unescaped(text))]):
        yield from _traced(spans, _ESCAPE_OR_CHARACTER.findall(text), _unescaped)


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = (result[-1][0], max(result[-1][1], end))
        else:
            result.append((start, end))
    return result
