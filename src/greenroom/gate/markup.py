"""Tells code and quotations from prose, and removes the markup that a network would show as typed."""

import html
import re
from collections.abc import Callable

from greenroom.core.links import replace_links
from greenroom.core.patterns import lazy_pattern

_CODE = lazy_pattern(r"(```[^`]*+(?:`[^`]++){0,40}```|``[^\n]{1,300}?``|`[^`\n]{1,300}`)")
_QUOTATION = lazy_pattern(
    r"""(?<!\w)"[^"]{1,600}"|“[^“”]{1,600}”|„[^„“]{1,600}“|«[^«»]{1,600}»|「[^「」]{1,600}」|^>.*
    | (?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300}+['’]""",
    re.MULTILINE | re.VERBOSE,
)
_HELD = "\0"
_OPENS = r"""(?=[^\W_]|["“'‘(¿¡#@$\0])"""
_MARKS = (
    (r"(?m)^ {0,3}(?:-{3,}+|\*{3,}+|_{3,}+) *+\n", ""),
    (r"(?m)^ {0,3}#{1,6} ++(?=\S)", ""),
    (r"(?m)^( {0,8})\* (?=\S)", r"\1- "),
    (r"(?<![\w\]])!?\[([^\[\]\n]{1,200})\]\(\0\)", "\\1 (\0)"),
    (rf"(?<![A-Za-z0-9*)])(\*{{2,3}}){_OPENS}([^\n]{{1,300}}?)(?<![\s*,(])\1(?![A-Za-z0-9*])", r"\2"),
    # *sighs* is how people write a gesture there.
    (
        rf"(?<![\w*)/])\*(?![a-z]{{2,12}}[^\Wsuia]s\b[^*\n]{{0,40}}\*(?:\s[A-Z]|$)){_OPENS}([^*\n]{{1,300}})(?<![\s(/])\*(?![\w*])",
        r"\1",
    ),
    (r"(?<![\w/.@#])_(?=[^\W_])([^_\n]{1,300})(?<!\s)_(?!\w)", r"\1"),
    (r"(?<!\w)__([^\W_]{1,40}[ :][^_\n]{0,300})__(?!\w)", r"\1"),
    (r"~~(?=\S)([^~\n]{1,300})~~", r"\1"),
    (r"(?<=\S)(?:<br ?/?>|</p>\s{0,2}<p>)(?=[\w<\n])", "\n"),
    (r"<(b|i|em|strong|p)>(?=\S)([^<>]{1,600})(?<! )</\1>", r"\2"),
)
_MARKUP = tuple((lazy_pattern(pattern), plain) for pattern, plain in _MARKS)
_ENTITY = lazy_pattern(r"(?<=\w)&(?:#\d{2,4}|#x27|apos|rsquo);(?=\w)|(?<=\w )(?<!\bas )(?<!\bto )&amp;(?= \w)")
_FENCE = lazy_pattern(r"\A```(?:[\w+-]{0,20}\n)?|\n?```\Z")
_AT_IN_CODE = lazy_pattern(r"(?<!\w)@(?=\w)")
_DECORATOR = lazy_pattern(r"(?<!\w)@(?=[\w.]{1,40}(?:\(| (?:decorator|annotation|directive)))")


def without_code(text: str) -> str:
    return _CODE.sub("``", text)


def code_in(text: str) -> list[str]:
    """Each stretch of code, without its backticks."""
    return [_unmarked(code) for code in _CODE.findall(text)]


def _unmarked(code: str) -> str:
    return _FENCE.sub("", code) if code.startswith("```") else code.strip("`")


def own_prose(text: str) -> str:
    """What a text says itself: without its code, and without what it quotes."""
    return _QUOTATION.sub("“”", without_code(text)).replace("’", "'")


def blanked(text: str) -> str:
    """As `own_prose`, but with every word in its place."""

    def blank(found: re.Match[str]) -> str:
        return "“".ljust(len(found[0]) - 2, "_") + (".”" if found[0][-2:-1] in ".!?" else "_”")[: len(found[0]) - 1]

    return _QUOTATION.sub(blank, _CODE.sub(blank, text))


def in_prose(text: str, change: Callable[[str], str], change_code: Callable[[str], str] = str) -> str:
    """Changes a text with its code and links held aside. `change` must keep their stand-ins, in order."""
    held: list[str] = []

    def hold(part: str) -> str:
        held.append(part)
        return _HELD

    parts = enumerate(_CODE.split(text.replace(_HELD, "")))
    masked = "".join(hold(change_code(part)) if place % 2 else replace_links(part, hold) for place, part in parts)
    return "".join(prose + part for prose, part in zip(change(masked).split(_HELD), [*held, ""], strict=True))


def _without_marks(prose: str) -> str:
    for pattern, plain in _MARKUP:
        prose = pattern.sub(plain, prose)
    return _DECORATOR.sub("@ ", _ENTITY.sub(lambda entity: html.unescape(entity[0]), prose))


def _bare_code(code: str) -> str:
    """Code without its backticks. A space keeps `@name` from calling whoever has that handle."""
    return _AT_IN_CODE.sub("@ ", _unmarked(code))


def plain_text(text: str) -> str:
    """Without Markdown or HTML marks. Dashes before items and `>` before quotations read well as typed, and stay."""
    return in_prose(text, _without_marks, _bare_code).strip()
