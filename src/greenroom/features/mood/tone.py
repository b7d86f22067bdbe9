"""A rough reading of how warmly somebody wrote, from word lists, so that it costs no model call."""

from greenroom.core.text import words

_WARM = frozenset(
    """
    agree agreed appreciate beautiful brilliant clever delighted enjoyed excellent fantastic glad good grateful great
    helped helpful insightful love loved lovely nice thank thanks thoughtful useful welcome wonderful
    """.split()
)
_HARSH = frozenset(
    """
    awful boring clueless dumb garbage hate idiot idiotic liar moron nonsense pathetic pointless ridiculous rubbish
    slop stupid terrible trash useless worthless
    """.split()
)
_REVERSING = frozenset(("not", "never", "no", "t", "hardly"))


def tone(text: str) -> float:
    """A text's warmth, from harsh (-1) to warm (1). Any language but English reads as even."""
    found = words(text[:2000])
    total = 0
    for at, word in enumerate(found):
        if value := (word in _WARM) - (word in _HARSH):
            total += -value if _REVERSING.intersection(found[max(at - 2, 0) : at]) else value
    return total / (abs(total) + 1)
