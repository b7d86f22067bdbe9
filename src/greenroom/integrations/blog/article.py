"""An approved draft, in the form in which every target takes it."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Protocol
from urllib.parse import quote, unquote

from greenroom.core.action import Action, Receipt
from greenroom.core.saved import Refs
from greenroom.core.text import normalized, words
from greenroom.integrations.blog.markup import excerpt


class ArticleRefs(Refs):
    sources: str | None = None
    """The addresses that it rests on, parted by spaces."""
    url: str | None = None
    """Its address, for the post that shares it."""


def slug_of(title: str) -> str:
    """A title in lower-case ASCII letters, digits and hyphens. Empty if it has none."""
    unaccented = "".join(sign for sign in normalized("NFKD", title) if not unicodedata.combining(sign))
    return re.sub(r"[^a-z0-9]+", "-", re.sub("['’]", "", unaccented.casefold())).strip("-")


def _source_line(url: str) -> str:
    name = re.sub(r"[\[\]\s]+", " ", unquote(url.partition("://")[2]))[:150].replace("_", r"\_")
    return f"- [{name}]({quote(url, safe=':/?=&%#+')})"


@dataclass(frozen=True)
class Article:
    title: str
    excerpt: str
    markdown: str
    """As it was written. Each target makes it safe in its own way."""
    written_at: datetime
    image: bytes

    @classmethod
    def of(cls, action: Action, image: bytes) -> "Article":
        first, _, rest = action.content.partition("\n")
        # Models like to repeat the title, which the blog prints already.
        text = rest.strip() if rest.strip() and words(first) == words(action.title) else action.content
        sources = "\n".join(map(_source_line, (ArticleRefs.of(action).sources or "").split()))
        markdown = f"{text}\n\n## Sources\n\n{sources}" if sources else text
        title, written_at = " ".join(action.title.split()), datetime.fromtimestamp(int(action.created_at), UTC)
        return cls(title, excerpt(text), markdown, written_at, image)


class Target(Protocol):
    """Where articles are published."""

    async def check(self) -> None: ...

    async def publish(self, article: Article) -> Receipt: ...

    async def find(self, article: Article) -> Receipt | None: ...
