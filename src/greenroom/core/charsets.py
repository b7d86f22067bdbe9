"""Decodes text whose character set a stranger has named."""

import codecs
from contextlib import suppress

# Programs put these names on text that is in the wider set.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "euc_kr": "cp949"}
# Much that is called ASCII is not. The others are no character sets, and their time grows with the square of the text.
_DISBELIEVED = ("ascii", "punycode", "idna")


def decoded(data: bytes, charset: str | None) -> str:
    """In the declared charset if that is a real one, else in UTF-8, else as Western text mostly is."""
    with suppress(LookupError, ValueError):
        name = codecs.lookup((charset or "ascii").partition("*")[0]).name
        if name not in _DISBELIEVED:
            return data.decode(_SUPERSETS.get(name, name), "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
