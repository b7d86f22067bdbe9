"""Takes off what a model puts round its text for whoever runs it: tags, a preamble, quotation marks, a sign-off.

A wrapper is known by its place, at either end, and by speaking of the text instead of being part of it.
"""

import re
from functools import cache

from greenroom.core.patterns import lazy_pattern
from greenroom.gate.asides import without_preamble, without_sign_off
from greenroom.gate.markup import in_prose

_FLAGS = re.IGNORECASE | re.VERBOSE
_MOST_LAYERS = 10

_ASSENT = r"""(?:(?:sure(?:\ thing)?|certainly|of\ course|absolutely|ok(?:ay)?|alright|got\ it|understood|no\ problem
    |(?:i(?:['’]d\ be|['’]m)\ )?happy\ to(?:\ help)?|i\ can\ (?:help\ with|do)\ that|you\ got\ it|as\ requested|¡?claro
      |¡?por\ supuesto|bien\ sûr|gerne?|natürlich|certo)[,.!\ —–-]{1,4}\s{0,2})"""
_THOUGHT = (
    r"(?:think(?:ing)?|thoughts?|reason(?:ing)?|analysis|scratch_?pad|plan|reflection|(?:inner_)?monologue|notes?)"
)
_MARKER = r"(?:<\|[\w▁]{1,30}\|>|</?s>|\[/?INST\]|<(?:end|start)_of_turn>|<eos>)"
_TAGS = lazy_pattern(
    rf"""\A[<\[](?P<thought>{_THOUGHT})[>\]].*?[<\[]/(?P=thought)[>\]]
    | \A\({_THOUGHT}:[^()]*+\) | \A\[\[\w{{1,30}}\]\] | \A{_ASSENT}(?=["“][^"“”]*+["”]\Z)
    | \A[^<`]*+(?<=[.!?\n])</{_THOUGHT}> | \A{_MARKER}(?:assistant(?:\n|{_MARKER}))?(?!\ [a-z])
    | (?<![a-z]\ ){_MARKER}\Z
    | (?<=[.!?\n])\ ?<(?P<afterthought>{_THOUGHT})>[^<]{{0,2000}}+</(?P=afterthought)>\Z
    | \A<(?:final|answer|reply|response|output|tweet)\w{{0,9}}>(?=\n|(?-i:[A-Z]))(?!.*</) """,
    _FLAGS | re.DOTALL,
)
_ENCLOSED = lazy_pattern(
    rf"""\A(?:<(?!{_THOUGHT}>)(?P<tag>[\w-]{{1,30}})(?:\ [^<>]{{0,80}})?>(?P<tagged>.*)</(?P=tag)>
    | \[(?P<code>\w{{1,30}})\](?P<coded>.*)\[/(?P=code)\]
    | ```(?:(?:text|txt|plaintext|markdown|md)?\n)(?P<fenced>[^`=]*[.!?。])\n?```
    | \"\"\"(?P<tripled>.*)\"\"\" | ---\n(?P<ruled>.*)\n---)\Z""",
    _FLAGS | re.DOTALL,
)
_STRAY_END = lazy_pattern(r"\A([^<]*+)(?<=[.!?\n])</\w{1,30}>\Z")
_QUOTES = {'"': '"', "“": "”", "'": "'", "‘": "’", "«": "»", "„": "“", "「": "」"}

_PIECE = r"""(?:repl(?:y|ies)|response|tweet|comment|post|draft|rewrite|article|output|final\ answer
    |respuesta|comentario|tuit|publicación|réponse|commentaire|antwort|kommentar|resposta|risposta)"""
_LABEL = rf"""\A{_ASSENT}{{0,3}}[*_\#\ \[]{{0,4}}(?:
      (?:(?:my|NAME['’]s|a|suggested|proposed|possible|draft|final|revised|rewritten|x)\ ){{0,3}}{_PIECE}
          (?:\ (?:1(?!.*\ 2:)|text|body|content|draft|(?:to|from|as|by)\ @?\w{{1,30}}))?
    | (?:as\ |@)?NAME(?:\ (?:says|replies|writes|responds|would\ say))? | assistant | answer | content | title
    | here\ (?:you\ go|it\ is)(?=:\s{{1,3}}["“])
    )(?:\ \([^()\n]{{1,60}}\))?[*_\]]{{0,2}}
    (?:\ ?:[*_]{{0,2}}(?=\s)(?!\ \d{{3}}\b)|：|(?<=reply)\ [—–-](?=\ )|(?<=\#\ response)\n
      |(?<=\])(?=\s))\s*+(?:---\n)?"""

_COUNT = r"""(?:(?:char(?:acter)?s?|words?|tweet)(?:\ (?:count|length|used))?:\ ?~?\d{1,4}(?:\ ?/\ ?\d{3})?
    (?:\ \w{1,10})?
    |(?:(?:that['’]s|about|approx\.?|exactly|under|length:|total:)\ |~)?\d{1,4}(?:\ ?/\ ?\d{3})?[ ]
      (?:char(?:acter)?s?|words|caracteres|caractères|zeichen)
    |\d{1,3}\ ?/\ ?(?:280|300|500))"""
_LAST_COUNT = lazy_pattern(
    rf"""(?:(?<=[^\w\ ])\ ?|(?<=\ )(?=.(?:char|word)))[*_]?[(\[]{_COUNT}(?:[,;][^()\n]{{1,40}})?[)\]][*_]?\Z
    | (?:(?<=\n)|(?<=[.!?]\ )(?=(?:character|word)\ count|—))[*_—\ -]{{0,3}}{_COUNT}\.?[*_]{{0,2}}\Z""",
    _FLAGS,
)
_JSON_TAIL = lazy_pattern(r"""(?<=[.!?。])"(?:,\s{0,9}"\w{1,30}":\ ?(?:"[^"]{0,300}"|[\w.]{1,20})){0,6}\s{0,9}\}\Z""")
_COURTESY = lazy_pattern(
    r"(?<=[\n.!?\"”])\ ?(?:(?:i\ )?hope\ (?:this|that)\ (?:helps|works)[.!]|does\ this\ work(?:\ for\ you)?\?|-{3})\Z",
    _FLAGS,
)

_ESCAPED_BREAK = lazy_pattern(
    r"""(?<![\s"'(\\])(?<!\\r)(?:\ ?\\n){1,4}+(?=[^\s"'),.]|\Z)|(?<=[.!?:])\ ?(?:\\n){1,4}+\ (?=[A-Z])""", re.VERBOSE
)
_TALK_OF_ESCAPES = lazy_pattern(
    r"""\\[^n"u]|\b[A-Z]:\\|\w\(["']|\b(?:printf|echo)\ |(?<=[a-z]\ )\\n|["']\\n["']""", re.VERBOSE
)
_ESCAPED_MARK = lazy_pattern(r'\\"(?=\w)([^"\\]{1,200})\\"|(?<=\w)\\u(20[12][0-9a-f]|00[c-f][0-9a-f])')


@cache
def _label(name: str) -> re.Pattern[str]:
    return re.compile(_LABEL.replace("NAME", re.escape(name)), _FLAGS | re.DOTALL)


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


def _without_opening(text: str, name: str) -> str:
    if not (found := _label(name).match(text)):
        rest = without_preamble(text, name)
        # Before a numbered list, a preamble is all that shows the items to be drafts.
        return text if rest.startswith(("1.", "1)")) else rest
    label, rest = found[0].strip(), text[found.end() :]
    # In a dialogue or a table, a label is one of several.
    is_one_of_several = len(label.split()) == 1 and re.match(r".*\n\w[\w ]{0,20}: ", rest)
    return text if is_one_of_several else rest


def _without_closing(text: str, name: str) -> str:
    if (shorter := _LAST_COUNT.sub("", text if "{" in text else _JSON_TAIL.sub("", text))) != text:
        return shorter
    return text if (shorter := without_sign_off(text, name)) == text else _COURTESY.sub("", shorter)


def unwrapped(text: str, name: str) -> str:
    """The text that a character of this name meant to publish."""
    text = in_prose(text, _unescaped).strip()
    for _ in range(_MOST_LAYERS):
        before = text
        text = _unenclosed(_TAGS.sub("", text).strip()).strip()
        if text == before:
            text = _without_opening(text, name).strip()
        if text == before:
            text = _without_closing(text, name).strip()
        if text == before:
            break
    return text
