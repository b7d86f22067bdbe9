"""The `research` section."""

import re
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from greenroom.core.settings import Section, Words

_DOMAIN = re.compile(r"(?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]+")


def _domain(entry: str) -> str:
    name = re.sub(r"^https?://|^\*\.", "", entry.strip().lower()).rstrip("/").encode("idna").decode()
    if not _DOMAIN.fullmatch(name):
        raise ValueError(f"`{entry}` is not a domain. Write it as example.org, and list single pages under `pages`")
    return name


def _address(entry: str) -> str:
    url = entry.strip() if "://" in entry else f"https://{entry.strip()}"
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or "@" in parts.netloc:
        raise ValueError("expected an address such as https://example.org/notes, without a user name")
    return url


def on_domains(host: str, domains: tuple[str, ...]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


class ResearchSettings(Section):
    enabled: bool = False
    """Research needs no key, so it is on only when the character names this section."""
    wiki_url: Annotated[str, AfterValidator(_address)] = "https://en.wikipedia.org/w/api.php"
    """The API of a Wikipedia in any language, or of another MediaWiki with TextExtracts."""
    contact: str = Field(default="", pattern=r"^[ -~]{0,200}$")
    """An e-mail or web address for the User-Agent. Wikimedia may throttle or block clients without one."""
    domains: Annotated[Words, AfterValidator(lambda names: tuple(map(_domain, names)))] = ()
    """Domains whose pages may be read, subdomains included."""
    pages: Annotated[Words, AfterValidator(lambda urls: tuple(map(_address, urls)))] = ()
    """Where reading starts on those domains. Defaults to their front pages."""
    reports_per_day: int = Field(default=4, ge=0, le=48)
    """The most pieces of research completed in any 24 hours."""
    searches_per_day: int = Field(default=12, ge=0, le=200)
    """The most searches in any 24 hours, and the most pages read on your domains."""
    timeout_seconds: float = Field(default=20, gt=0)
    """How long a search or a page may take, redirects included."""
    max_page_bytes: int = Field(default=2_000_000, ge=1000, le=8_000_000)
    """A larger page is refused."""

    @model_validator(mode="after")
    def _pages_are_allowed(self) -> Self:
        for page in self.pages:
            host = (urlsplit(page).hostname or "").encode("idna").decode()
            if not on_domains(host, self.domains):
                raise ValueError(f"`pages` lists {page}, so add {host} to `domains`")
        return self
