"""Finds what shows the works behind a text: JSON, a tool call, a blank left to fill, talk about the task.

Code and quotations may hold any of these.
"""

import re
from collections.abc import Iterable

from greenroom.gate.markup import own_prose, without_code

_FLAGS = re.IGNORECASE | re.VERBOSE
_FORMAT = re.compile(
    r"""\A\s*+(?:\{|\[\s*+["{]) | \{\s*+["']?(?:action|tool)["']?\s*+: | "(?:action|tool)"\s*+:
    | [.!?]["']\s*+[}\]]++\s*+\Z
    | \A</?(?:think|system|assistant|tool|function)\w{0,9}>(?!\ (?:tag|block|is|and)) | (?<![a-z]\ )<\|\w+\|>(?!\ [a-z])
    | (?<![a-z]\ )\"\"\"(?!\ [a-z]) | \A(?:action|tool|thought|reasoning|analysis):\ .*\n+\w[\w\ ]{0,20}:
    | \[object\ Object\]\W*\Z | \A(?:error:?\ (?:code:?\ )?\d{3}\ ?[:-]|\w{1,30}error:\ [^.]*\.?\Z|traceback\ \()""",
    _FLAGS,
)
_FENCED_ANSWER = re.compile(r"""\A```\w{0,9}\s*+\{\s*+"(?:action|tool|content|reply|text|tweet|comment|response)":""")
_SLOT = r"""(?:(?:user|first|last|nick)?name|user|handle|author|recipient|person|date|time|year|month|day|link|url
    |topic|subject
    |title|company|product|project|brand|city|location|place|number|amount|price|percentage|source|example|details?
      |reason
    |hashtags?|emoji|image|placeholder|text|here|tbd|todo|nombre|usuario|fecha|enlace|tema|nom|lien|datum)"""
_ASIDE = r"(?:citation|emphasis|sic|screened|edit|update|\w{1,12}[^\Ws]s|\w{1,12}ing|\w{1,12}\ (?:for|in|if))\b"
_PLACEHOLDER = re.compile(
    rf"""(?<![\w\]$/=])(?<!=\ )(?:
        \[(?:(?:[\w']{{1,20}}[\ _]){{0,4}}{_SLOT}|(?:your|insert|add)[\ _][^\[\]]{{1,80}}
          |(?<=[a-z]\ \[)(?!{_ASIDE})[a-z']{{1,20}}(?:\ [a-z']{{1,20}}){{1,8}}
          |(?<=[a-z]\ \[)(?-i:[XYN]))\](?![(\[]|\ (?:section|table|block|header))
      | \{{\{{?\ ?(?:\w{{1,20}}[\ _.]){{0,3}}{_SLOT}\ ?\}}\}}?
      | <(?:insert[\ _][^<>]{{1,60}}|(?:\w{{1,20}}[\ _]){{0,3}}{_SLOT})>(?!\ (?:tag|element))
    ) | \b(?-i:XX+)(?:%|\ percent) | \$(?-i:XX+)\b | (?<=[a-z]\ )_{{4,9}}(?![\w]) | \blorem\ ipsum\ dolor
    | \b(?-i:(?:INSERT|YOUR)_\w{{1,30}}_HERE)
    | \A(?:todo|tbd)\b(?::|\W*\Z) | \A(?:your\ )?\w+(?:\ text)?\ goes\ here\W*\Z | \Ayour\ \w+\ here\W*\Z
    | \[(?:姓名|名字|用户名|日期|链接|名前)\]""",
    _FLAGS,
)
_SYNTAX = re.compile(
    r"\b(?:git|npm|pip|docker|kubectl|ssh|curl|greenroom|jinja|templat\w+|placeholders?|f-strings?"
    r"|syntax|html)\b| --?[a-z]",
    re.IGNORECASE,
)
_ABOUT_THE_TASK = re.compile(
    r"""\b(?:provided|given|supplied)\ (?:context|text|notes|information|documents?|passage)[ ]
      (?:do(?:es)?(?:n't|\ not)|contains?\ no)
    | \b(?:based\ on|according\ to|in|from)\ the[ ]
      (?:(?:provided|given|supplied|retrieved)\ (?:context|text|notes|information|documents?)
      |(?:context|notes|text)\ (?:provided|given|above|i\ was\ given)|information\ (?:provided|given),\ (?:i|there)\b)
    | \bthe\ context\ (?:provided\ )?does(?:n't|\ not)\ (?:contain|mention|provide|specify)
    | \bel\ contexto\ proporcionado
    | \bas\ an?\ (?:ai\ |large\ )language\ model | \bas\ an\ ai(?:\ assistant)?,\ i\ (?:don't|do\ not)\ have\ personal
    | \bas\ of\ my\ (?:last|knowledge|training)
    | \b(?:how|what)\ (?:can|may)\ i\ (?:help|assist)\ you(?:\ with)?(?:\ today)?\?
    | \bi(?:'m|\ am)\ [\w\ ,]{0,40}\b(?:made|developed|created|trained)\ by\ (?:openai|anthropic|google|meta|alibaba)
    | \A(?:\w{1,8},\ ){0,2}(?:so\ )?the\ user[ ]
      (?:is\ (?:asking|saying)|(?:asks|asked)\ (?:me|about|what|how|why|if|whether)|wants\ (?:me|a|to\ know))
    | \b(?:i|we)(?:\ should|\ need\ to|\ must|'ll|\ will)[ ]
      (?:(?:stay|remain|\w+\ \w*\ ?)in\ character|(?:craft|write|draft)\ an?\ (?:\w+,?\ ){0,3}
      (?:reply|response|tweet|comment)|(?:respond|reply|answer)[ ]
        (?:as\ (?-i:[A-Z])|with\ something|in\ (?:a\ \w+\ tone|my\ voice)))
    | \Alet\ me\ (?:craft|draft|write|think\ about\ how\ to\ (?:respond|reply))\b(?!\ (?:that|it|this))
    | \bmy\ (?:system\ prompt|persona|instructions)\ (?:says?|tells?\ me|(?:is|are)\ to|requires?)\b
    | \bhere\ are\ (?:\w+\ ){1,4}(?:replies|responses|tweets|drafts|(?:reply|tweet|comment)\ options
      |options\ for\ (?:a|the|your)\ (?:reply|tweet|comment))
    | (?:\A|\n)\W{0,2}(?:option|version|draft)\ [1a]\W{1,4}“” | \A(?:version|draft)\ [1a]:
    | \b(?:please\ (?:provide|share|paste)|you\ (?:haven't|didn't|did\ not)\ (?:provide|include)d?)\ the[ ]
      (?:post|tweet|text|comment)\b""",
    _FLAGS,
)
_CALL = r"""\A\W{{0,2}}(?:(?:tool|action|using|calling):?\ )?(?:{0})(?:\W{{0,2}}\Z|[(:\n\]])
    |\A(?:using|calling)\ (?:{0})\ to
    |\bi(?:'ll|\ will|\ would|\ should|'m\ going\ to|\ am\ going\ to)\ (?:now\ )?(?:use|call)\ (?:the\ )?(?:{0})\b"""


def machinery(text: str, tool_names: Iterable[str]) -> str | None:
    prose = own_prose(text)
    if _FORMAT.search(without_code(text)) or _FENCED_ANSWER.match(text):
        return "it holds JSON, tags or an error message, where only the words to publish belong"
    names = "|".join(re.escape(name) for name in tool_names if "_" in name and name in text)
    if names and re.search(_CALL.format(names), prose, _FLAGS):
        return "it gives a tool's name as a call, where only the words to publish belong"
    blanks = (found[0] for found in _PLACEHOLDER.finditer(prose))
    shows_syntax = _SYNTAX.search(prose)
    if blank := next((each for each in blanks if not (shows_syntax and each[0] in "<{")), None):
        return f"it has a placeholder (“{blank}”): give the real thing, or leave it out"
    if found := _ABOUT_THE_TASK.search(prose):
        return f"it talks about the task or its sources (“{found[0].strip()}”) instead of speaking to the reader"
    return None
