"""Finds links in a draft, however they are written, and matches them against an allowlist."""

import re
import unicodedata
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from greenroom.core.text import normalized

# Endings that are also file types or words (.py, .md, .sh, .is) count only when a path follows.
_BARE_ENDINGS = (
    "com|org|net|io|ai|co|dev|app|xyz|fun|gg|me|ly|tv|info|biz|site|online|top|link|click|club|shop|store|tech"
    "|cloud|live|finance|money|edu|gov|ru|cn|de|uk|fr|eu|us|cc|tk|onion|example|test"
    "|vip|pro|bot|nl|ca|jp|br|ws|su|pw|icu|win|lol|cash|page|website|space|network|exchange|wtf|buzz"
    r"|to(?!\()"
)
_REST = r"[^\s<>\"()\[\]]"
_LINK = re.compile(
    rf"""\b(?:[a-z][a-z0-9+]{{1,15}}://|(?:https?|mailto|javascript|data):(?=\S)|www\.){_REST}+
    | (?<=\]\()//{_REST}+
    | (?<![\w-])(?<![\w-]\.)(?:[\w-]{{1,63}}\.){{1,8}}
      (?:(?:{_BARE_ENDINGS})(?![^\W_]|-|_+[^\W_])(?:[./:@?\\]{_REST}+)?|(?!js/)[a-z]{{2,24}}/{_REST}+)
    | \b\d{{1,3}}(?:\.\d{{1,3}}){{3}}[:/]{_REST}+""",
    re.IGNORECASE | re.VERBOSE,
)
_DISGUISED_DOT = re.compile(r"\s?[\[({](?:\.|dot)[\])}]\s?|\\\.|&#46;|&period;|(?<=[a-z])。(?=[a-z])", re.IGNORECASE)


_SPOKEN_DOT = re.compile(
    r"(?<=\w)(?<!\bthe)(?<!\ba)(?<!\bof) dot (?=(?:com|org|io|xyz)\b(?! (?:bubble|boom|crash|bust|era)))", re.IGNORECASE
)
_NUMBERED_HOST = re.compile(r"(?<![\w.])(?<!version )\d{1,3}(?:\.\d{1,3}){3}(?!\w|[.:/]\S)", re.IGNORECASE)


def _is_on_the_internet(host: str) -> bool:
    try:
        return ip_address(host).is_global
    except ValueError:
        return False


def links_in(text: str) -> list[str]:
    visible = "".join(c for c in normalized("NFKC", text) if unicodedata.category(c) != "Cf")
    found = _LINK.findall(_SPOKEN_DOT.sub(".", _DISGUISED_DOT.sub(".", visible)))
    found += filter(_is_on_the_internet, _NUMBERED_HOST.findall(visible))
    # Markdown reads an escaped dot as a dot, but a browser ends the host there, so both readings must be allowed.
    found += [link for link in _LINK.findall(visible) if "://" in link and "\\." in link]
    return [link.rstrip(".,;:!?'*`") for link in found]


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
