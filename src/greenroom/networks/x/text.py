"""Text as X sees it: weighted length, handles, cashtags, and the parts of a thread."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable

from greenroom.core import links
from greenroom.core.sentences import sentence_ends
from greenroom.core.text import normalized, words
from greenroom.networks.x.settings import POST_LENGTH

_LINK_LENGTH = 23
_LONGEST_PART = 2500
"""Characters. Only long links and joined emoji make a post longer than its weight."""
_LIGHT = re.compile("[\x00-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")
_PICTURE = "[\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001f1e5\U0001f200-\U0001faff]"
_ADORNED = f"{_PICTURE}[\U0001f3fb-\U0001f3ff]?\ufe0f?[\U000e0020-\U000e007f]{{0,7}}"
_EMOJI = re.compile(f"[\U0001f1e6-\U0001f1ff]{{2}}|[0-9#*]\ufe0f?\u20e3|{_ADORNED}(?:\u200d{_ADORNED}){{0,3}}")
_SHORTENED = re.compile(r"(?:https?://)?[a-z0-9.-]++(?::\d+)?(?:[/?][!#-'*-;=?-Z_a-z~]*[\w/=#&+-]|/)?", re.I | re.A)
"""The part of a link that X is sure to shorten."""
_HANDLE = re.compile(r"(?:(?<![A-Za-z0-9_!#$%&*@＠])|(?<=\b[Rr][Tt]))[@＠]([A-Za-z0-9_]+)")
_ADDRESSEES = re.compile(r"\A\s*(?:[@＠][A-Za-z0-9_]+[\s,:]*)+")
_CASHTAG = re.compile(r"(?<![\w$])\$[A-Za-z]\w*")
_BREAKS = (re.compile(r"\s+"), re.compile(f"{_EMOJI.pattern}|.(?![\u0300-\u036f])"))


def _weight(text: str) -> int:
    rest, emoji = _EMOJI.subn("", text)
    return 2 * emoji + 2 * len(rest) - len(_LIGHT.findall(rest))


def weighted_length(text: str) -> int:
    """Errs high where X's own count cannot be known, as with a bare word that may be a domain."""
    text = normalized("NFC", text)
    length = _weight(text)
    for link in links.find_links(text, any_ending=True):
        extra = _LINK_LENGTH - (len(part[0]) if (part := _SHORTENED.match(link[0])) else 0)
        length += extra if link[0].lower().startswith(("http://", "https://")) else max(extra, 0)
    return length


def has_link(text: str) -> bool:
    return any(links.find_links(text, any_ending=True))


def replace_links(text: str, replacement: str) -> str:
    return links.replace_links(text, lambda link: replacement, any_ending=True)


def handles_in(text: str) -> list[str]:
    visible = links.replace_links(text, lambda link: _SHORTENED.sub(" ", link, count=1) if "://" in link else link)
    return [handle.casefold() for handle in _HANDLE.findall(visible)]


def cashtags_in(text: str) -> list[str]:
    return _CASHTAG.findall(text)


def without_addressees(text: str) -> str:
    """Drops the run of handles with which a reply opens."""
    return _ADDRESSEES.sub("", text)


def gist(text: str) -> list[str]:
    """What survives posting: X shortens links, escapes `&` and puts handles in front of a reply."""
    return words(replace_links(without_addressees(html.unescape(text)), " "))


def _cut(text: str, breaks: Iterable[int], room: int) -> int:
    """The last break before which the text fits, or 0."""
    ends = [0, *breaks]
    return ends[bisect_right(ends, room, key=lambda end: weighted_length(text[:end].rstrip())) - 1]


def _fill(text: str) -> list[str]:
    parts = []
    while len(text) > _LONGEST_PART or weighted_length(text) > POST_LENGTH:
        head = text[:_LONGEST_PART]
        kinds = (sentence_ends(head), *(map(re.Match.end, each.finditer(head)) for each in _BREAKS))
        cuts = (_cut(text, breaks, POST_LENGTH) for breaks in kinds)
        # A very early break would waste a post, so a worse kind of break is taken instead.
        cut = next((cut for cut in cuts if weighted_length(text[:cut]) >= POST_LENGTH // 3), POST_LENGTH // 2)
        parts.append(text[:cut].rstrip())
        text = text[cut:].lstrip()
    return [*parts, text]


def _halves(part: str) -> list[str]:
    ends = [end for end in sentence_ends(part) if gist(part[end:])]
    if not ends:
        return [part]
    cut = min(ends, key=lambda end: abs(end - len(part) / 2))
    return [part[:cut].rstrip(), part[cut:]]


def split_thread(text: str, wanted: int = 1) -> list[str]:
    """As few posts as hold the text, or `wanted` of them if it has that many sentences."""
    parts = _fill(text.strip())
    while len(parts) < wanted:
        divisible = [index for index, part in enumerate(parts) if len(_halves(part)) > 1]
        if not divisible:
            break
        longest = max(divisible, key=lambda index: len(parts[index]))
        parts[longest : longest + 1] = _halves(parts[longest])
    return parts
