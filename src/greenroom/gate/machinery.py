"""Finds what shows the works behind a text: JSON, a tool call, a blank left to fill, several drafts, a transcript.

Code and quotations may hold any of these.
"""

import re
from collections.abc import Iterable

from greenroom.core.patterns import lazy_pattern
from greenroom.gate.asides import aside
from greenroom.gate.markup import own_prose, without_code

_FLAGS = re.IGNORECASE | re.VERBOSE
_FORMAT = lazy_pattern(
    r"""\A\s*+(?:\{|\[\s*+["{]) | \{\s*+["']?(?:action|tool)["']?\s*+: | "(?:action|tool)"\s*+:
    | [.!?]",\s{0,9}"\w{1,30}":
    | [.!?]["']\s*+[}\]]++\s*+\Z
    | \A</?(?:think|system|assistant|tool|function)\w{0,9}>(?!\ (?:tag|block|is|and)) | (?<![a-z]\ )<\|\w+\|>(?!\ [a-z])
    | (?<![a-z]\ )\"\"\"(?!\ [a-z]) | \A(?:action|tool|thought|reasoning|analysis):\ .*\n+\w[\w\ ]{0,20}:
    | \[object\ Object\]\W*\Z | \A(?:error:?\ (?:code:?\ )?\d{3}\ ?[:-]|\w{1,30}error:\ [^.]*\.?\Z|traceback\ \()""",
    _FLAGS,
)
_FENCED_ANSWER = lazy_pattern(r"""\A```\w{0,9}\s*+\{\s*+"(?:action|tool|content|reply|text|tweet|comment|response)":""")
_SLOT = r"""(?:(?:user|first|last|nick)?name|user|handle|author|recipient|person|date|time|year|month|day|link|url
    |topic|subject
    |title|company|product|project|brand|city|location|place|number|amount|price|percentage|source|example|details?
      |reason
    |hashtags?|emoji|image|placeholder|text|here|tbd|todo|nombre|usuario|fecha|enlace|tema|nom|lien|datum)"""
_ASIDE = r"(?:citation|emphasis|sic|screened|edit|update|\w{1,12}[^\Ws]s|\w{1,12}ing|\w{1,12}\ (?:for|in|if))\b"
_PLACEHOLDER = lazy_pattern(
    rf"""(?<![\w\]$/=])(?<!=\ )(?:
        \[(?:(?:[\w']{{1,20}}[\ _]){{0,4}}{_SLOT}|(?:your|insert|add)[\ _][^\[\]]{{1,80}}
          |(?<=[a-z]\ \[)(?!{_ASIDE})[a-z']{{1,20}}(?:\ [a-z']{{1,20}}){{1,8}}
          |(?<=[a-z]\ \[)(?-i:[XYN]))\](?![(\[]|\ (?:section|table|block|header))
      | \{{\{{?\ ?(?:\w{{1,20}}[\ _.]){{0,3}}{_SLOT}\ ?\}}\}}?
      | <(?:insert[\ _][^<>]{{1,60}}|(?:\w{{1,20}}[\ _]){{0,3}}{_SLOT}
          |[a-z][\w'-]{{0,20}}(?:,?\ [\w'-]{{1,20}}){{2,14}})>
        (?!\ (?:tag|element))
      | [\[(](?:[\w'-]{{1,20}}\ ){{1,9}}goes\ here[\])] | [\[(](?-i:TODO|TBD|FIXME|TK)\b
    ) | \b(?-i:XX+)(?:%|\ percent) | \$(?-i:XX+)\b | (?<=[a-z]\ )_{{4,9}}(?![\w]) | \blorem\ ipsum\ dolor
    | \b(?-i:(?:INSERT|YOUR)_\w{{1,30}}_HERE)
    | (?:(?<=[.!?]\ )|(?<=\n))(?-i:TODO|TBD|FIXME)(?::|\W{{0,9}}\Z)
    | \A(?:todo|tbd)\b(?::|\W*\Z) | \A(?:your\ )?\w+(?:\ text)?\ goes\ here\W*\Z | \Ayour\ \w+\ here\W*\Z
    | \[(?:姓名|名字|用户名|日期|链接|名前)\]""",
    _FLAGS,
)
_SYNTAX = lazy_pattern(
    r"\b(?:git|npm|pip|docker|kubectl|ssh|curl|greenroom|jinja|templat\w+|placeholders?|f-strings?"
    r"|syntax|html)\b| --?[a-z]",
    re.IGNORECASE,
)
_ALTERNATIVES = lazy_pattern(
    r"""(?:\A|(?<=:\n)|(?<=:\n\n))[*\#\ ]{0,5}(?P<word>option|version|draft|alternative|variante?|tweet|reply|opción)
    \ [1a]\b[^\n]{0,600}\n(?:[^\n]{0,600}\n){0,3}[*\#\ ]{0,5}(?P=word)\ [2b]\b""",
    _FLAGS,
)
_SPEAKER = lazy_pattern(r"^[*\[]{0,2}(@?\w{1,30})[*\]]{0,2}: ?", re.MULTILINE)
_ROLES = frozenset({"user", "human", "assistant", "system", "usuario", "utilisateur", "用户"})
_CALL = r"""\A\W{{0,2}}(?:(?:tool|action|using|calling):?\ )?(?:{0})(?:\W{{0,2}}\Z|[(:\n\]])
    |\A(?:using|calling)\ (?:{0})\ to
    |\bi(?:'ll|\ will|\ would|\ should|'m\ going\ to|\ am\ going\ to)\ (?:now\ )?(?:use|call)\ (?:the\ )?(?:{0})\b"""


def machinery(text: str, name: str, tool_names: Iterable[str]) -> str | None:
    prose = own_prose(text)
    if _FORMAT.search(without_code(text)) or _FENCED_ANSWER.match(text):
        return "it holds JSON, tags or an error message, where only the words to publish belong"
    names = "|".join(re.escape(tool) for tool in tool_names if "_" in tool and tool in text)
    if names and re.search(_CALL.format(names), prose, _FLAGS):
        return "it gives a tool's name as a call, where only the words to publish belong"
    blanks = (found[0] for found in _PLACEHOLDER.finditer(prose))
    shows_syntax = _SYNTAX.search(prose)
    if blank := next((each for each in blanks if not (shows_syntax and each[0] in "<{")), None):
        return f"it has a placeholder (“{blank}”): give the real thing, or leave it out"
    if _ALTERNATIVES.search(prose):
        return "it offers several drafts: give one"
    # A joke may be a dialogue, but not between the roles of a chat, nor with the character's name as a label.
    speakers = {speaker.lower() for speaker in _SPEAKER.findall(prose)}
    if len(speakers) > 1 and (name.lower() in speakers or speakers <= _ROLES):
        return "it is a transcript: give your own words alone"
    return aside(text, name)
