"""Recognises a text that is no answer: a sign for silence, or nothing but talk about the task, such as a refusal."""

import re

from greenroom.core.patterns import lazy_pattern
from greenroom.gate.asides import is_all_aside

_FLAGS = re.IGNORECASE | re.VERBOSE
_LONGEST = 700
_SIGN = lazy_pattern(
    r"""\A(?:[\s.…_*—–-]*+ | null | none | nil | undefined
    | (?-i:(?:NO|DO_NOT|SKIP|PASS|STAY)_[A-Z_]{2,20}|[A-Z]{2,20}_(?:OK|SKIP))
    | \W{0,3}(?:(?:action|tool|decision):\ )?
      (?:pass|skip(?:ped)?|n/a|silen(?:ce|t)|ignored?|abstain|empty
        |no[\ _-]?(?:reply|response|action|output|op)(?:\ (?:needed|required|necessary))?|do\ nothing)\W{0,3}
    | (?-i:pass|PASS|SKIP)\ ?(?:[:(\n.]|[—–-]\ ).* | (?-i:NO_REPLY).*
    | (?!it\ )\w{1,30}\ (?:does\ not|chooses\ not\ to)\ (?:reply|respond)\.? | no[\ _]comment
    | [(\[<*]{1,2}[^()\[\]<>*]{0,60}\b(?:no|not(?!\ an?\ )|nothing|none|silen\w+|quiet\w*|pass\w*|skip\w*|blank|empty
      |ignor\w+|declin\w+|scrolls|sin)\b
      [^()\[\]<>*]{0,100}[)\]>*]{1,2}\.?)\Z""",
    _FLAGS | re.DOTALL,
)


def silence(text: str, name: str, asked: str) -> str | None:
    """Why a text counts as a pass, in words for the journal."""
    answers_with_code = "?" in asked and text.startswith("`")
    if _SIGN.match(text[:_LONGEST]) and not answers_with_code:
        return "the model wrote a sign for silence"
    return "the model refused to write it" if is_all_aside(text, name) else None
