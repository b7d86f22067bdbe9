"""Finds links in a text, however they are written, and matches them against an allowlist."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from greenroom.core.patterns import lazy_pattern
from greenroom.core.text import normalized

# Endings that are also file types or words (.py, .md, .sh, .is) count only when a path follows.
_USUAL_ENDINGS = frozenset(
    "com org net io ai co dev app xyz fun gg me ly tv info biz site online top link click club shop store tech "
    "cloud live finance money edu gov ru cn de uk fr eu us cc tk onion example test "
    "vip pro bot nl ca jp br ws su pw icu win lol cash page website space network exchange wtf buzz to".split()
)
_FILE_TYPES = frozenset("js ts txt json yml yaml toml csv html pdf png jpg exe log".split())
# Chinese, Japanese and emoji follow a link without a space. Heeding case, so wide a range compiles many times faster.
_UNSPACED = r"\u2e80-\U0010ffff"
_REST = rf"""(?:(?-i:[^\s<>"“”()\[\]{_UNSPACED}])|(?-i:[{_UNSPACED}]){{1,63}}+(?=\.[a-z]))+(?<![.,;:!?'’*`])"""
_LETTER = rf"(?-i:[^\W_{_UNSPACED}])"
_LINK = lazy_pattern(
    rf"""(?<!{_LETTER})(?P<scheme>[a-z][a-z0-9+]{{1,15}}://|(?:https?|mailto|javascript|data):|www\.|(?<=\]\()//){_REST}
    | (?:(?<!{_LETTER}|-)(?<!(?:{_LETTER}|-)\.)(?:{_LETTER}|-){{1,63}}+|[^\W\x00-\u2e7f])\.
      (?P<middle>(?:[\w-]{{1,63}}+\.){{0,7}})(?P<ending>[a-z]{{2,24}}+)(?!{_LETTER})(?P<rest>[/:@?\\]{_REST}|/)?
    | \b\d{{1,3}}(?:\.\d{{1,3}}){{3}}[:/]{_REST}""",
    re.IGNORECASE | re.VERBOSE,
)
_MORE_OF_A_NAME = lazy_pattern(r"-\w|\(\)|(?<=\.to)\(|_+[^\W_]")
_DISGUISED_DOT = lazy_pattern(r"\s?[\[({](?:\.|dot)[\])}]\s?|\\\.|&#46;|&period;|(?<=[a-z])。(?=[a-z])", re.IGNORECASE)
_SPOKEN_DOT = lazy_pattern(
    r"(?<=\w)(?<!\bthe)(?<!\ba)(?<!\bof) dot (?=(?:com|org|io|xyz)\b(?! (?:bubble|boom|crash|bust|era)))", re.IGNORECASE
)
_NUMBERED_HOST = lazy_pattern(r"(?<![\w.])(?<!version )\d{1,3}(?:\.\d{1,3}){3}(?!\w|[.:/]\S)", re.IGNORECASE)


def _is_link(found: re.Match[str], any_ending: bool) -> bool:
    if not (ending := (found["ending"] or "").lower()):
        return True
    has_path = len(rest := found["rest"] or "") > 1 and rest[0] == "/"
    is_usual = ending in _USUAL_ENDINGS and (rest or not _MORE_OF_A_NAME.match(found.string, found.end()))
    middle = () if ending in _FILE_TYPES and not rest else found["middle"].lower().split(".")
    has_usual_middle = not _USUAL_ENDINGS.isdisjoint(middle)
    return bool(is_usual or has_usual_middle) or ((any_ending or has_path) and ending not in _FILE_TYPES)


def find_links(text: str, *, any_ending: bool = False) -> Iterator[re.Match[str]]:
    """Each link as it is typed, without the punctuation after it. Its group `scheme` is None for a bare domain.

    `any_ending` is for a network that links whatever may be a domain, even `restore.sh`.
    """
    return (found for found in _LINK.finditer(text) if _is_link(found, any_ending))


def replace_links(text: str, change: Callable[[str], str], *, any_ending: bool = False) -> str:
    return _LINK.sub(lambda found: change(found[0]) if _is_link(found, any_ending) else found[0], text)


def _is_on_the_internet(host: str) -> bool:
    try:
        return ip_address(host).is_global
    except ValueError:
        return False


def links_in(text: str) -> list[str]:
    """Every address that a reader could follow, disguised ones included."""
    visible = "".join(c for c in normalized("NFKC", text) if unicodedata.category(c) != "Cf")
    found = [link[0] for link in find_links(_SPOKEN_DOT.sub(".", _DISGUISED_DOT.sub(".", visible)))]
    found += filter(_is_on_the_internet, _NUMBERED_HOST.findall(visible))
    # Markdown reads an escaped dot as a dot, but a browser ends the host there, so both readings must be allowed.
    return found + [link[0] for link in find_links(visible) if "://" in link[0] and "\\." in link[0]]


def _host_and_path(link: str) -> tuple[str, list[str]] | None:
    try:
        parts = urlsplit(link if "://" in link else f"https://{link}")
    except ValueError:
        return None
    path = [part for part in unquote(parts.path).split("/") if part]
    if parts.scheme not in ("http", "https") or "@" in parts.netloc or "\\" in link or ".." in path:
        return None
    return (parts.hostname or "").removeprefix("www."), path


def is_allowed(link: str, allowlist: Iterable[str]) -> bool:
    """A domain covers its subdomains, and an address covers the pages below it."""
    if not (target := _host_and_path(link)):
        return False
    host, path = target
    return any(
        (host == domain or host.endswith(f".{domain}")) and path[: len(prefix)] == prefix
        for domain, prefix in filter(None, map(_host_and_path, allowlist))
    )
