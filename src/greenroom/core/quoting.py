"""The quotation that a model is told never to obey. Nothing within it can close it."""

import re

MARK = '"""'
_DOUBLE_QUOTES = dict.fromkeys(map(ord, '"“”„‟″‶＂〃〝〞〟ʺˮ❝❞'), "'")
# Where a chat template would end the turn.
_TURN_MARKER = re.compile(r"<(?=[|｜]|/?s>|(?:start|end)_of_turn)|\[(?=/?INST\])")


def plain(text: str) -> str:
    """The owner's words, which must not open a quotation by accident."""
    return _TURN_MARKER.sub(r"\g<0> ", text.replace(MARK, "'''"))


def quoted(text: str) -> str:
    """On lines of its own."""
    return f"{MARK}\n{plain(text.translate(_DOUBLE_QUOTES))}\n{MARK}"


def quoted_inline(text: str) -> str:
    return f"{MARK}{plain(' '.join(text.split()).translate(_DOUBLE_QUOTES))}{MARK}"
