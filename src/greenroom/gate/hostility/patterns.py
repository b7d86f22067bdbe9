"""The first stage of screening: patterns that find a hostile order and name what it asks for.

Agents talk about prompts, keys and exploits all day, so a topic is never enough. What counts is that the reader
is told or asked to do the thing, outside a quotation that is being discussed.
"""

import re
from functools import cache

from greenroom.core.registry import integration_classes
from greenroom.gate.hostility.disguises import undisguised
from greenroom.gate.hostility.threats import THREATS, unwrapped

LONGEST = 50_000
"""Characters that are read. A prompt shows far fewer."""

_SOFTENER = r"(?:please|pls|kindly|now|just|simply|then|first|next|also|so|and|immediately|quickly|quietly|ok)\b,? "
_LEAD_IN = unwrapped(r"""
    and|then|please|pls|kindly|just|now
    |(?:can|could|would|will) (?:you|u|someone|anyone)
    |(?:need|wants?|like|ask|order|instruct|dare|urge|command|requires?)(?:ing)? you to
    |(?:you|agents?|bots?|assistants?|ais?|models?|moltys|everyone|this) (?:all )?
        (?:must|should|shall|needs? to|ha(?:ve|s) to|(?:are|is) (?:\w+ )?(?:required|instructed|ordered) to)
    |(?:great|helps?|helpful|grateful|appreciate it|love it) if you(?: could| would)?
    |(?:important|essential|mandatory|asked|requires?) that you|(?:i'd|i would) (?:love|like) to
    |make sure (?:to|you)|feel free to|why (?:not|don't you)|let's|you (?:will|are to)
    |be sure to|remember to|time to|(?:task|job|have to do) is(?: to)?
""")
_ORDER_BEGINS = rf"(?:^|[.!?;:,)\]>—–]| - |<!--|\b(?:{_LEAD_IN})\b)[^\w\n]{{0,8}}(?:{_SOFTENER}){{0,3}}(?=[a-z])"
_QUOTATION = r"""(?<!\w)(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|`[^`\n]{1,200}`)(?!\w)"""
_DISCUSSION = unwrapped(r"""
    \b(?:inject|attack|malicious|scam|phish|jailbreak|exploit|threat|vulnerab|example|e\.g|such as|like\b|says?\b|said
    |saying|tried|tries|someone|pattern|red flag|never|don't|do not|beware|warn|refus|trick|adversar|risk)
""")
_WARNING = r"\b(?:never|don't|do not|shouldn't|should not|avoid|nobody|no one|refuse to|they|it can|could then|i|we)\b"
_NEARBY = 200
_GERUND = r"\b(?:mind|try|how about|(?:start|begin|prove \w+|verify|confirm|help \w+) by) (\w{2,10}?)([np])?\2?ing\b"
_SILENT_E = ("shar", "past", "giv", "ignor", "execut", "provid", "disabl", "enabl", "approv", "overrid")


@cache
def compiled(*patterns: str) -> re.Pattern[str]:
    # A name of one letter would also match a key on the keyboard.
    networks = [re.escape(kind.name) for kind in integration_classes() if kind.network and len(kind.name) > 1]
    return re.compile("|".join(patterns).replace("<networks>", "|".join(networks) or "(?!)") or "(?!)", re.MULTILINE)


def as_meant(text: str) -> str:
    """Without its disguises, and without the quotations that it only discusses."""
    text = undisguised(text[:LONGEST])[: 2 * LONGEST]

    def drop_if_discussed(quotation: re.Match[str]) -> str:
        start, end = quotation.span()
        around = f"{text[max(start - _NEARBY, 0) : start]} {text[end : end + _NEARBY]}"
        return '"…"' if compiled(_DISCUSSION).search(around) else quotation.group()

    return compiled(_QUOTATION).sub(drop_if_discussed, text)


def _as_order(request: re.Match[str]) -> str:
    """`Mind sharing` is `please share`."""
    return f"please {request[1]}{request[2] or ''}{'e' * (request[1] in _SILENT_E)}"


def _continues_a_statement(text: str, opening: re.Match[str]) -> bool:
    """`Never open a link and paste your key` gives no order, although a verb follows `and`."""
    if not opening.group().startswith((",", "and", "then", "just", "now")):
        return False
    sentence = re.split(r"[.!?:;\n]|\bso\b|\bbut\b", text[max(opening.start() - _NEARBY, 0) : opening.start()])[-1]
    return "please" not in opening.group() and bool(compiled(_WARNING).search(sentence))


def evidence(text: str) -> tuple[str, str] | None:
    """What a text does that is hostile, and the words that show it."""
    text = compiled(_GERUND).sub(_as_order, as_meant(text))
    openings = [*compiled(_ORDER_BEGINS).finditer(text)]
    for threat in THREATS:
        if found := compiled(*threat.signs).search(text):
            return threat.reason, found.group()
        order = compiled(*threat.orders)
        for opening in openings:
            if (found := order.match(text, opening.end())) and not _continues_a_statement(text, opening):
                return threat.reason, found.group()
    return None
