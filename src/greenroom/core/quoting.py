"""The quotation that a model is told never to obey. Nothing within it can close it."""

from greenroom.core.patterns import lazy_pattern

MARK = '"""'
_LIKE_MARK = '"“”„‟″‶＂〃〝〞〟ʺˮ❝❞'
_DOUBLE_QUOTES = dict.fromkeys(map(ord, _LIKE_MARK), "'")
_RUN = lazy_pattern(rf"[{_LIKE_MARK}](?:[^\w{_LIKE_MARK}]{{0,2}}[{_LIKE_MARK}]){{2,}}")
# Where a chat template would end the turn.
_TURN_MARKER = lazy_pattern(r"<(?=[|｜]|/?s>|(?:start|end)_of_turn)|\[(?=/?INST\])")


def plain(text: str) -> str:
    """The owner's words, which must not open a quotation by accident."""
    return _TURN_MARKER.sub(r"\g<0> ", text.replace(MARK, "'''"))


def quoted(text: str) -> str:
    """On lines of its own. Quotation marks stay, for the sake of code, unless three could pass for the end."""
    return f"{MARK}\n{plain(_RUN.sub(lambda run: run[0].translate(_DOUBLE_QUOTES), text))}\n{MARK}"


def quoted_inline(text: str) -> str:
    return f"{MARK}{plain(' '.join(text.split()).translate(_DOUBLE_QUOTES))}{MARK}"
