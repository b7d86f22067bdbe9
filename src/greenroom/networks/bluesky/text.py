"""Bluesky's texts: their length, their addresses, and the spans that become links, mentions and tags."""

import re
from collections.abc import Callable, Iterator

from greenroom.core.links import find_links

HANDLE = r"[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)*+"
POSTS = "app.bsky.feed.post"
POST_URI = rf"at://did:[\w:.%-]+/{re.escape(POSTS)}/[\w:.~-]+"
_MENTION = re.compile(rf"(?<![\w/@])@({HANDLE})")
_TAG = r"(?<!\S)[#＃](?![\d\ufe0f])(\w{1,64})(?!\w)"
_FAR_TOO_LONG = 100_000


def length(text: str) -> int:
    """Graphemes, or tens of bytes if those are more: a post holds 300 of the one and 3,000 of the other."""
    import regex

    size = len(text.encode(errors="replace"))
    return len(text) if size > _FAR_TOO_LONG else max(len(regex.findall(r"\X", text)), -(-size // 10))


def plain_handle(typed: str) -> str:
    """Without the invisible marks that come along when a handle is copied from the app."""
    return re.sub(r"[^!-~]", "", typed).lstrip("@").lower()


def author_of(uri: str) -> str:
    return uri.removeprefix("at://").partition("/")[0]


def post_url(uri: str) -> str:
    return f"https://bsky.app/profile/{author_of(uri)}/post/{uri.rpartition('/')[2]}"


def record_key(key: str) -> str:
    """The TID for one of the kit's keys, so that a post has the same name even after a backup is restored."""
    microseconds, action, part = map(int, key.split("-"))
    number = (microseconds + part) << 10 | action % 1024
    return "".join("234567abcdefghijklmnopqrstuvwxyz"[number >> shift & 31] for shift in range(60, -1, -5))


def spans(text: str, may_link: Callable[[str], bool]) -> Iterator[tuple[dict[str, int], str, str]]:
    """Each facet's place in bytes, with its kind and value. A bare domain is linked only if the owner allows it."""
    import regex

    found = [(*each.span(), "mention", each[1]) for each in _MENTION.finditer(text)]
    found += [(*each.span(), "tag", each[1]) for each in regex.finditer(_TAG, text)]
    for link in find_links(text):
        if (is_whole := link[0].lower().startswith(("http://", "https://"))) or may_link(link[0]):
            found.append((*link.span(), "link", link[0] if is_whole else f"https://{link[0]}"))
    reached = 0
    for start, end, kind, value in sorted(found):
        if start >= reached:
            reached = end
            yield {"byteStart": len(text[:start].encode()), "byteEnd": len(text[:end].encode())}, kind, value
