"""A network's rules for texts, and what follows from them: handles, likeness, and the parts of a thread."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from greenroom.core.links import links_in, replace_links
from greenroom.core.pictures import PictureRules
from greenroom.core.sentences import sentence_ends
from greenroom.core.text import printable, words
from greenroom.core.tool import Limit

_PICTURE = "[\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001f1e5\U0001f200-\U0001faff]"
_ADORNED = f"{_PICTURE}[\U0001f3fb-\U0001f3ff]?\ufe0f?[\U000e0020-\U000e007f]{{0,7}}"
EMOJI = re.compile(f"[\U0001f1e6-\U0001f1ff]{{2}}|[0-9#*]\ufe0f?\u20e3|{_ADORNED}(?:\u200d{_ADORNED}){{0,3}}")
ADDRESS = re.compile(r"\A(?:https?://)?[a-z0-9.-]++(?::\d+)?(?:[/?][!#-'*-;=?-Z_a-z~]*[\w/=#&+-]|/)?", re.I | re.A)
"""The part of a link that any network takes for one."""
_BREAKS = (re.compile(r"\s+"), re.compile(f"{EMOJI.pattern}|.(?![\u0300-\u036f])"))
_LONGEST_WARNING = 100
_MOST_CHARACTERS_TO_A_UNIT = 9
"""Only long links and joined emoji make a post longer than its measure."""


@dataclass(frozen=True, kw_only=True)
class Rules:
    name: str
    """The integration's, with which its tools and keys begin."""
    title: str
    post_url: Callable[[str], str]
    max_length: int
    measure: Callable[[str], int] = len
    handle: str = r"[A-Za-z0-9_]+"
    """The pattern of what follows the @."""
    domains_are_handles: bool = False
    """A domain after an @ names an account, and is never made a link."""
    post_id: str = r"\S+"
    """The pattern of an id."""
    markup: Literal["markdown", "plain"] = "plain"
    links_bare_domains: bool = True
    punishes_repeats: bool = False
    """These three are handed on to `TextRules`."""
    objection: Callable[[str], str | None] = lambda text: None
    """What else the network would refuse one post for."""
    limits: Mapping[str, Limit]
    """For the classes `post` (with replies and quotes), `like`, `follow` and `delete`."""
    pictures: PictureRules | None = None
    """None where the network takes no pictures."""
    shop: Mapping[str, str] = field(default_factory=dict)
    """Shop entries shared with other networks, for `post`, `reply` and `like`. By default each has its own."""
    has_private_posts: bool = False
    """Gives it the tool `NAME_private_reply`."""
    names_addressee: bool = False
    """`publish` opens an answer with its addressee's handle, which counts towards the length."""
    mentions_listed: int | None = None
    must_erase: bool = False
    """Whether a post that is deleted there must be erased here within a day. Needs `LooksUp`."""
    notice: str = ""
    """What the network asks of the owner."""

    def handles_in(self, text: str) -> list[str]:
        visible = replace_links(text, lambda link: ADDRESS.sub(" ", link) if "://" in link else link)
        mention = rf"(?:(?<![A-Za-z0-9_!#$%&*@＠])|(?<=\b[Rr][Tt]))[@＠]({self.handle})"
        return [handle.casefold() for handle in re.findall(mention, visible)]

    def without_addressees(self, text: str) -> str:
        """Drops the run of handles with which a reply opens."""
        return re.sub(rf"\A\s*(?:[@＠]{self.handle}[\s,:]*)+", "", text)

    def with_short_handles(self, text: str) -> str:
        """Drops the domain of each handle, whose dots would be taken for the ends of sentences."""
        return re.sub(f"[@＠]({self.handle})", lambda found: "@" + re.split("[.@]", found[1])[0], text)

    def warning_to_repeat(self, warning: str) -> str:
        """A stranger's content warning goes out under the account's name only if it is a mere label."""
        label = " ".join(printable(warning).split())
        is_label = self.measure(label) <= min(_LONGEST_WARNING, self.max_length // 4) and not links_in(label)
        return label if is_label and not re.search(r"[@＠<]\w", label) else "content warning"

    def gist(self, text: str) -> list[str]:
        """What survives posting: a network may shorten links, escape `&` and put handles in front of a reply."""
        return words(replace_links(self.without_addressees(html.unescape(text)), lambda link: " ", any_ending=True))

    def split(self, text: str, wanted: int = 1) -> list[str]:
        """As few posts as hold the text, or `wanted` of them if it has that many sentences."""
        parts = self._fill(text.strip())
        while len(parts) < wanted:
            if not (divisible := [index for index, part in enumerate(parts) if len(self._halves(part)) > 1]):
                break
            longest = max(divisible, key=lambda index: len(parts[index]))
            parts[longest : longest + 1] = self._halves(parts[longest])
        return parts

    def _cut(self, text: str, breaks: Iterable[int]) -> int:
        """The last break before which the text fits, or 0."""
        ends = [0, *breaks]
        return ends[bisect_right(ends, self.max_length, key=lambda end: self.measure(text[:end].rstrip())) - 1]

    def _is_worth_a_post(self, text: str, cut: int) -> bool:
        """A very early break wastes a post, unless it keeps the next sentence whole."""
        rest = text[cut:]
        following = rest[: next(sentence_ends(rest), len(rest))].rstrip()
        return self.measure(text[:cut]) >= self.max_length // 3 or (
            cut > 0 and self.measure(following) <= self.max_length
        )

    def _fill(self, text: str) -> list[str]:
        parts, room = [], self.max_length
        while (head := text[: _MOST_CHARACTERS_TO_A_UNIT * room]) != text or self.measure(text) > room:
            kinds = (sentence_ends(head), *(map(re.Match.end, each.finditer(head)) for each in _BREAKS))
            cuts = (self._cut(text, breaks) for breaks in kinds)
            cut = next((cut for cut in cuts if self._is_worth_a_post(head, cut)), room // 2)
            parts.append(text[:cut].rstrip())
            text = text[cut:].lstrip()
        return [*parts, text]

    def _halves(self, part: str) -> list[str]:
        if not (ends := [end for end in sentence_ends(part) if self.gist(part[end:])]):
            return [part]
        cut = min(ends, key=lambda end: abs(end - len(part) / 2))
        return [part[:cut].rstrip(), part[cut:]]
