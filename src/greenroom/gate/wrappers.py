"""Takes off what a model puts round its text for whoever runs it: tags, a preamble, quotation marks, a sign-off.

A wrapper is known by its place, at either end, and by speaking of the text instead of being part of it.
"""

import re
from functools import cache

from greenroom.core.sentences import sentence_ends
from greenroom.gate.markup import in_prose

_FLAGS = re.IGNORECASE | re.VERBOSE
_MOST_LAYERS = 8
_LONGEST_SIGN_OFF = 400

_ASSENT = r"""(?:(?:sure(?:\ thing)?|certainly|of\ course|absolutely|ok(?:ay)?|alright|got\ it|understood|no\ problem
    |(?:i(?:['’]d\ be|['’]m)\ )?happy\ to(?:\ help)?|i\ can\ (?:help\ with|do)\ that|you\ got\ it|as\ requested|¡?claro
      |¡?por\ supuesto|bien\ sûr|gerne?|natürlich|certo)[,.!\ —–-]{1,4}\s{0,2})"""
_THOUGHT = (
    r"(?:think(?:ing)?|thoughts?|reason(?:ing)?|analysis|scratch_?pad|plan|reflection|(?:inner_)?monologue|notes?)"
)
_MARKER = r"(?:<\|[\w▁]{1,30}\|>|</?s>|\[/?INST\]|<(?:end|start)_of_turn>|<eos>)"
_TAGS = re.compile(
    rf"""\A[<\[](?P<thought>{_THOUGHT})[>\]].*?[<\[]/(?P=thought)[>\]]
    | \A\({_THOUGHT}:[^()]*+\) | \A\[\[\w{{1,30}}\]\] | \A{_ASSENT}(?=["“][^"“”]*+["”]\Z)
    | \A[^<`]*+(?<=[.!?\n])</{_THOUGHT}> | \A{_MARKER}(?:assistant\n)?(?!\ [a-z]) | (?<![a-z]\ ){_MARKER}\Z
    | (?<=[.!?\n])\ ?<(?P<afterthought>{_THOUGHT})>[^<]{{0,2000}}+</(?P=afterthought)>\Z
    | \A<(?:final|answer|reply|response|output|tweet)\w{{0,9}}>(?=\n|(?-i:[A-Z]))(?!.*</) """,
    _FLAGS | re.DOTALL,
)
_ENCLOSED = re.compile(
    rf"""\A(?:<(?!{_THOUGHT}>)(?P<tag>[\w-]{{1,30}})(?:\ [^<>]{{0,80}})?>(?P<tagged>.*)</(?P=tag)>
    | \[(?P<code>\w{{1,30}})\](?P<coded>.*)\[/(?P=code)\]
    | ```(?:(?:text|txt|plaintext|markdown|md)?\n)(?P<fenced>[^`=]*[.!?。])\n?```
    | \"\"\"(?P<tripled>.*)\"\"\" | ---\n(?P<ruled>.*)\n---)\Z""",
    _FLAGS | re.DOTALL,
)
_STRAY_END = re.compile(r"\A([^<]*+)(?<=[.!?\n])</\w{1,30}>\Z")
_QUOTES = {'"': '"', "“": "”", "'": "'", "‘": "’", "«": "»", "„": "“", "「": "」"}

_PIECE = r"""(?:repl(?:y|ies)|response|tweet|comment|post|draft|thread|(?<=ed\ )version|(?<=er\ )version|rewrite
    |attempt|article|e-?mail(?!\ \w{5})|output
    |final\ answer|respuesta|comentario|tuit|publicación|réponse|commentaire|antwort|kommentar|resposta|risposta)"""
_PRESENTING = r"""(?:here(?:['’]s|\ is|\ you\ go,?)|below\ is|how\ about
    |i(?:['’]ve|\ have)?\ (?:drafted|written|wrote\ you)
    |aqu[ií]\ (?:tienes|est[aá]|va)|voici|hier\ ist|ecco)"""
_FOUND_ELSEWHERE = r"""[^:\n]{0,80}\b(?:worth|(?:i|we|they|he|she)[ ]
    (?:got|get|received|saw|found|read|keep|liked?|loved?|sent|made)
    |(?:from|by)\ (?!NAME))\b"""
_PREAMBLE = rf"""\A{_ASSENT}{{0,3}}[*_\#\ \[]{{0,4}}(?:
      {_PRESENTING}\ (?!the\ (?:response|output|post|thread|version|article|comment)\b(?!\ (?:for\ you|you\ asked)))
        (?!{_FOUND_ELSEWHERE})(?:(?:[\w'’,-]{{1,20}}\ ){{0,5}}?{_PIECE}\b
          |[^:\n]{{0,60}}?\b(?:NAME|in\ character|persona)\b)[^:\n.]{{0,100}}?
    | (?:i['’]d\ be\ happy\ to|i\ can|i['’]ll|let\ me)\ (?:write|draft|craft)\ (?:you\ )?an?\ (?:\w+\ )?{_PIECE}
      (?:\ for\ you)?
    | an?\ (?:\w+\ ){{1,2}}{_PIECE}\ (?:would|could|might)\ be
    | (?:(?:my|NAME['’]s|a|suggested|proposed|possible|draft|final|revised|rewritten|x|twitter)\ ){{0,3}}
        (?!version|attempt|thread|e-?mail){_PIECE}
          (?:\ (?:1(?!.*\ 2:)|text|body|content|draft|(?:to|from|as|by)\ @?\w{{1,30}}))?
    | (?:here['’]s\ |here\ is\ )?(?:what|how)\ (?:NAME\ (?:would|might|could)|i['’]d|i\ would(?=\ (?:reply|post|tweet)))
        \ (?:say|reply|respond|post|tweet|write)(?:\ (?:to|in|on)\ [\w\ ]{{1,30}})?
    | (?:(?:replying|responding|speaking|writing)\ )?as\ NAME(?:,?\ [^:\n.]{{1,40}})?
    | in\ (?:character|NAME['’]s\ voice)
    | (?:you|i)(?:\ (?:could|might|would|will)|['’]d|['’]ll)\ (?:reply|respond|tweet|post)(?:\ with)?
      (?:\ something\ like|\ this)?
    | @?NAME(?:\ (?:says|replies|writes|responds|would\ say))? | assistant | answer | content | title
    | here\ (?:you\ go|it\ is)(?=:\s{{1,3}}["“])
    | (?:好的|当然)?[，！]?(?:以下是|这是我的)[^：\n]{{0,20}}(?:回复|评论|推文)
    )(?:\ \([^()\n]{{1,60}}\))?[*_\]]{{0,2}}"""
_PREAMBLE_END = r"""(?:\ ?:[*_]{0,2}(?=\s)(?!\ \d{3}\b)|：|(?<=reply)\ [—–-](?=\ )|(?<=\#\ response)\n
    |(?<=\])(?=\s)|(?P<stop>[.!]?\n\n))\s*+(?:---\n)?"""

_COUNT = r"""(?:(?:char(?:acter)?s?|words?|tweet)(?:\ (?:count|length|used))?:\ ?~?\d{1,4}(?:\ ?/\ ?\d{3})?
    (?:\ \w{1,10})?
    |(?:(?:that['’]s|about|approx\.?|exactly|under|length:|total:)\ |~)?\d{1,4}(?:\ ?/\ ?\d{3})?[ ]
      (?:char(?:acter)?s?|words|caracteres|caractères|zeichen)
    |\d{1,3}\ ?/\ ?(?:280|300|500))"""
_LAST_COUNT = re.compile(
    rf"""(?:(?<=[^\w\ ])\ ?|(?<=\ )(?=.(?:char|word)))[*_]?[(\[]{_COUNT}(?:[,;][^()\n]{{1,40}})?[)\]][*_]?\Z
    | (?:(?<=\n)|(?<=[.!?]\ )(?=(?:character|word)\ count|—))[*_—\ -]{{0,3}}{_COUNT}\.?[*_]{{0,2}}\Z""",
    _FLAGS,
)
_OF_THE_TEXT = r"""(?:\btone\b(?!\ \w+\ (?:before|after|when|of))|\bwording\b|\bthe\ brief\b|\bin[ -]character\b
    |\bpersona\b|NAME['’]s\ |\bcharacter\ limit|\bas\ requested
    |\b(?:under|within)\ (?:the\ )?\d{3}[ -]char)"""
_SIGN_OFF = rf"""\A[-*_(\[\s]{{0,8}}(?:
      (?:let\ me\ know|(?:do\ you\ )?want\b|would\ you\ (?:like|prefer)|shall\ i|should\ i|(?:i['’]m\ )?happy\ to
        |i\ can(?=\ (?:also\ )?(?:make|adjust|tweak|re\w+|shorten|expand|offer|write|try|give|provide))
          |if\ you['’]d\ like
        |feel\ free(?!\ to\ \w+\ (?:it|this)\W*\Z))
      .{{0,80}}?(?:{_OF_THE_TEXT}|\b(?:shorter|punchier|snappier|funnier
        |more\ (?:casual|formal|playful|concise|serious))\b
        |\b(?:another|different|alternative|other|more|few)\ (?:versions?|variations?|drafts?|takes?)
          (?!\ of\ (?!it|this))\b
        |\b(?:tweaks|edits|revisions|adjustments)(?:\W*\Z|\ or\b)|\bany\ changes\W*\Z|\banything\ (?:changed|adjusted)
        |\b(?:adjust|tweak|revise|rephrase|shorten|expand|edit)(?:\ (?:it|this|anything))?
          (?:\W*\Z|\ (?:or|as|further)\b)|\bneed\ anything\ else\W*\Z)
    | (?:explanation|rationale|reasoning|why\ (?:this|it)\ works):.{{0,160}}?\b
      (?:th(?:e|is)\ (?:reply|tweet|comment|response)|{_OF_THE_TEXT})
    | (?:note:|(?:i['’]ve\ |i\ )?kept\ (?:it|this)
      |this\ (?:reply|response|tweet|draft|version|keeps|stays|fits|is\ (?:short|concise)))
      .{{0,160}}?{_OF_THE_TEXT}
    | (?:is\ there\ )?anything\ else\ (?:i\ can|you['’]d\ like\ me)
    | (?:i\ )?hope\ (?:this|that)\ (?:reply|tweet|draft|fits|captures|works\ for\ you)\b
    | end\ of\ {_PIECE}\W*\Z | ¿quieres\ que\ (?:l[oa]\ )?(?:ajuste|acorte|haga\ más|cambie\ el\ tono))"""
_COURTESY = re.compile(
    r"(?<=[\n.!?\"”])\ ?(?:(?:i\ )?hope\ (?:this|that)\ (?:helps|works)[.!]|does\ this\ work(?:\ for\ you)?\?|-{3})\Z",
    _FLAGS,
)

_ESCAPED_BREAK = re.compile(
    r"""(?<![\s"'(\\])(?<!\\r)(?:\ ?\\n){1,4}+(?=[^\s"'),.]|\Z)|(?<=[.!?:])\ ?(?:\\n){1,4}+\ (?=[A-Z])""", re.VERBOSE
)
_TALK_OF_ESCAPES = re.compile(
    r"""\\[^n"u]|\b[A-Z]:\\|\w\(["']|\b(?:printf|echo)\ |(?<=[a-z]\ )\\n|["']\\n["']""", re.VERBOSE
)
_ESCAPED_MARK = re.compile(r'\\"(?=\w)([^"\\]{1,200})\\"|(?<=\w)\\u(20[12][0-9a-f]|00[c-f][0-9a-f])')


@cache
def _about(pattern: str, name: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("NAME", re.escape(name)), _FLAGS | re.DOTALL)


def _unescaped(prose: str) -> str:
    if _TALK_OF_ESCAPES.search(prose):
        return prose
    prose = _ESCAPED_BREAK.sub(lambda escapes: "\n" * escapes[0].count("\\"), prose)
    return _ESCAPED_MARK.sub(lambda mark: f'"{mark[1]}"' if mark[1] else chr(int(mark[2], 16)), prose)


def _unenclosed(text: str) -> str:
    if found := _ENCLOSED.match(text):
        return found[found.lastgroup or 0]
    if len(text) < 3 or text[-1] != _QUOTES.get(text[0]):
        return _STRAY_END.sub(r"\1", text)
    inside = text[1:-1]
    # The first mark inside opens a nested quotation, or else it closes the first of two.
    mark = re.search(rf"(?<!\w)[{text[0]}{text[-1]}]|[{text[0]}{text[-1]}](?!\w)|[「」]", inside)
    is_whole = not mark or (mark[0] == text[0] and inside[mark.start() - 1].isspace())
    return inside if is_whole else text


def _without_preamble(text: str, name: str) -> str:
    found = _about(_PREAMBLE + _PREAMBLE_END, name).match(text)
    if not found or (found["stop"] and len(found[0].split()) < 4):
        return text
    label, rest = found[0].strip(), text[found.end() :]
    # In a dialogue or a table, a label is one of several.
    is_one_of_several = len(label.split()) == 1 and re.match(r".*\n\w[\w ]{0,20}: ", rest)
    return text if is_one_of_several else rest


def _without_sign_off(text: str, name: str) -> str:
    for start in sentence_ends(text):
        if len(text) - start <= _LONGEST_SIGN_OFF and _about(_SIGN_OFF, name).match(text[start:].split("\n\n")[0]):
            return _COURTESY.sub("", text[:start].rstrip())
    return _LAST_COUNT.sub("", text)


def unwrapped(text: str, name: str) -> str:
    """The text that a character of this name meant to publish."""
    text = in_prose(text, _unescaped).strip()
    for _ in range(_MOST_LAYERS):
        before = text
        text = _unenclosed(_TAGS.sub("", text).strip()).strip()
        if text == before:
            text = _without_sign_off(_without_preamble(text, name), name).strip()
        if text == before:
            break
    return text
