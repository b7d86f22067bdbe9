"""Fetches pages on the owner's domains. Every hop is checked, and size and time are bounded."""

import asyncio
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlsplit

from httpx2 import URL, InvalidURL

from greenroom.core.addresses import Locate
from greenroom.core.errors import Refused, Uncertain
from greenroom.core.http import Http, Reply
from greenroom.core.text import one_line
from greenroom.core.threads import in_own_thread
from greenroom.integrations.research.records import Lead, Page
from greenroom.integrations.research.settings import ResearchSettings, on_domains
from greenroom.integrations.research.wikipedia import user_agent

_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 5
_LONGEST_ADDRESS = 500


def _extract(url: str, reply: Reply) -> Page:
    """Extracts a page's text. The slow import is in here to keep it off the event loop."""
    from greenroom.integrations.research.extraction import extract

    try:
        return extract(url, reply)
    except Refused:
        raise
    except Exception as error:  # parsers fail in many ways, and none may cost more than the page
        raise Refused(f"{url} is too malformed to read ({type(error).__name__})") from error


@dataclass(frozen=True)
class Pages:
    http: Http
    settings: ResearchSettings
    locate: Locate

    @property
    def starts(self) -> list[Lead]:
        urls = self.settings.pages or [f"https://{domain}/" for domain in self.settings.domains]
        return [Lead(title=url.partition("://")[2].rstrip("/"), url=url) for url in urls]

    def allowed(self, address: str, base: URL | None = None) -> URL | None:
        """The address as it will be requested, if the owner allows it."""
        try:
            url = (base.join(address) if base else URL(address)).copy_with(fragment=None)
        except (InvalidURL, ValueError):
            return None
        host = url.raw_host.decode()
        named_ports = {urlsplit(page).port for page in self.settings.pages if urlsplit(page).hostname == host}
        plain = url.scheme in ("http", "https") and not url.userinfo and len(str(url)) <= _LONGEST_ADDRESS
        return url if plain and on_domains(host, self.settings.domains) and url.port in (None, *named_ports) else None

    async def read(self, address: str) -> Page:
        try:
            async with asyncio.timeout(self.settings.timeout_seconds):
                url, reply = await self._follow(address)
                page = await in_own_thread(partial(_extract, str(url), reply))
        except TimeoutError:
            raise Uncertain(f"{address} took longer than {self.settings.timeout_seconds:g} s") from None
        targets = ((link, self.allowed(link.url, url)) for link in page.links)
        links = {str(target): link.title for link, target in targets if target and target != url}
        return page.but(links=tuple(Lead(title=title, url=target) for target, title in links.items()))

    async def _follow(self, address: str) -> tuple[URL, Reply]:
        url = None
        for _ in range(_MOST_REDIRECTS + 1):
            if not (url := self.allowed(address, url)):
                raise Refused(f"{one_line(address, 100)} is not on a domain in research.domains")
            reply = await self._get(url)
            if reply.status == 200:
                return url, reply
            if reply.status not in _REDIRECTS or not (address := reply.headers.get("location", "")):
                raise Refused(f"{url} answered {reply.status}")
        raise Refused(f"{url} is more than {_MOST_REDIRECTS} redirects away")

    async def _get(self, url: URL) -> Reply:
        settings = self.settings
        headers = {"User-Agent": user_agent(settings), "Accept": "text/html, text/plain"}
        return await self.http.get_public(
            url, headers, self.locate, seconds=settings.timeout_seconds, max_bytes=settings.max_page_bytes
        )
