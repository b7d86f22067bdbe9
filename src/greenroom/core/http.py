"""The one HTTP policy: no redirects or cookies, bounded replies, and failures sorted by what is safe next."""

import asyncio
import ipaddress
import re
import ssl
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from greenroom.core.addresses import Locate, public_address
from greenroom.core.errors import GreenroomError, NotSent, Uncertain, Unreadable
from greenroom.core.flaws import first_flaw
from greenroom.core.patterns import lazy_pattern
from greenroom.core.proxies import adopt_network_settings, network_settings_problem, proxy_key_for

if TYPE_CHECKING:
    import httpx2

ShapeT = TypeVar("ShapeT", bound=BaseModel)
MAX_REPLY_BYTES = 8_000_000
USER_AGENT = "Greenroom/0.2"
# The first group is what to keep: an escaped backslash, or a whole pair.
_HALF_A_PAIR = lazy_pattern(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE | re.ASCII)
_PRIVATE_NETWORKS = [
    ipaddress.ip_network(each)
    for each in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7", "fe80::/10")
]
# One label, as a container has, or an ending that is reserved for local use.
_PRIVATE_NAME = lazy_pattern(r"[a-z][\w-]*|[\w.-]+\.(?:localhost|local|lan|internal|home\.arpa)", re.ASCII)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: "httpx2.Headers"
    body: bytes

    @cached_property
    def json(self) -> Any:
        """None when the body is not JSON, or is nested more than 200 deep. A broken character becomes U+FFFD."""
        with suppress(ValueError):
            return from_json(self.body)
        with suppress(ValueError):
            return from_json(
                _HALF_A_PAIR.sub(lambda found: found[1] or "\ufffd", self.body.decode("utf-8-sig", "replace"))
            )
        return None

    def read_as(self, shape: type[ShapeT], service: str) -> ShapeT:
        try:
            return shape.model_validate(self.json)
        except ValidationError as error:
            kind = Uncertain if self.json is None else Unreadable  # what is not JSON may be anybody's error page
            raise kind(f"{service}'s reply lacks {first_flaw(error).field or 'the expected JSON'}") from None

    @property
    def retry_after(self) -> float | None:
        value = self.headers.get("retry-after", "")
        return float(value) if value.replace(".", "", 1).isdecimal() else None


class Http:
    def __init__(
        self, transport: "httpx2.AsyncBaseTransport | None" = None, *, environment: Mapping[str, str] | None = None
    ) -> None:
        """`environment` is a home's, whose proxy settings then hold for the whole process."""
        adopt_network_settings(environment or {})
        self._transport = transport
        self._clients: dict[bool, httpx2.AsyncClient] = {}

    def _client(self, is_direct: bool) -> "httpx2.AsyncClient":
        from http.cookiejar import CookieJar, DefaultCookiePolicy

        import httpx2

        if is_direct not in self._clients:
            if (problem := network_settings_problem()) and not is_direct:
                raise NotSent(problem)
            self._clients[is_direct] = httpx2.AsyncClient(
                transport=self._transport,
                trust_env=not is_direct,
                verify=bool(self._transport) or httpx2.create_ssl_context(trust_env=not problem),
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
                headers={"User-Agent": USER_AGENT},
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=50),
            )
        return self._clients[is_direct]

    async def request(
        self, method: str, url: str, *, seconds: float = 30.0, max_bytes: int = MAX_REPLY_BYTES, **options: Any
    ) -> Reply:
        """Returns a reply of any status. `options` are those of httpx2: headers, params, json, content."""
        import httpx2
        from socksio import SOCKSError

        parts = urlsplit(url)
        host, name = parts.netloc.rpartition("@")[2], parts.hostname or ""
        # A proxy would see the key in a request that has no TLS.
        is_direct = bool(self._transport) or is_loopback(name) or (parts.scheme == "http" and is_private(name))
        timeout = httpx2.Timeout(None, connect=min(10.0, seconds / 2))
        try:
            async with (
                asyncio.timeout(seconds),
                self._client(is_direct).stream(method, url, timeout=timeout, **options) as response,
            ):
                body = bytearray()
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > max_bytes:
                        raise Unreadable(f"{host} sent more than the limit of {max_bytes:,} bytes")
                return Reply(response.status_code, response.headers, bytes(body))
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError, SOCKSError) as error:
            way = f" through the proxy in {key}" if not is_direct and (key := proxy_key_for(url)) else ""
            raise NotSent(f"cannot connect to {host}{way} ({str(error) or 'timed out'})") from error
        except (httpx2.UnsupportedProtocol, httpx2.InvalidURL, httpx2.LocalProtocolError) as error:
            # The library's message can quote a header, and so a key.
            raise NotSent(f"cannot form a request to {host or url!r}; check the address and key") from error
        except TimeoutError as error:
            raise Uncertain(f"{host} did not answer within {seconds:g} s") from error
        except (httpx2.HTTPError, ssl.SSLError) as error:
            raise Uncertain(f"the connection to {host} broke ({type(error).__name__})") from error

    async def get_public(
        self, url: "httpx2.URL", headers: Mapping[str, str], locate: Locate | None = None, **limits: Any
    ) -> Reply:
        """Reads an address that a stranger may have chosen, at a public address only. `limits` are `request`'s."""
        host = url.raw_host.decode()
        # A transport that is handed in opens no socket, and no name server is asked for it.
        address = host if self._transport and not locate else await (locate or public_address)(host)
        # Connections are pooled by address, and one verified for this host must not serve another.
        headers = {**headers, "Host": url.netloc.decode(), "Connection": "close"}
        pinned = str(url.copy_with(host=address))
        return await self.request("GET", pinned, headers=headers, extensions={"sni_hostname": host}, **limits)

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def host_of(url: str) -> str:
    """Without `www.`."""
    return (urlsplit(url).hostname or "").removeprefix("www.")


def is_private(host: str) -> bool:
    """Whether a host is on this machine or the owner's own network: by its address, or by a name that is not public."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return bool(_PRIVATE_NAME.fullmatch(host))
    return address.is_loopback or any(address in network for network in _PRIVATE_NETWORKS)


def is_confidential(url: str) -> bool:
    """Whether a key may go to an address: over TLS, or with `http://` to a private host, which no proxy is told of."""
    parts = urlsplit(url)
    return bool(parts.hostname and (parts.scheme == "https" or (parts.scheme == "http" and is_private(parts.hostname))))


def check_key(name: str, key: str) -> None:
    if not re.fullmatch(r"[!-~]+", key):
        raise GreenroomError(f"{name} holds a space or another character that no key has. Copy it again.")


def keyed_url(url: str, hosts: Collection[str]) -> str:
    """Validates a base URL that will be sent a key: the service's own host over TLS, or loopback."""
    parts = urlsplit(url.strip())
    host = parts.hostname or ""
    if (parts.scheme == "https" and host in hosts) or (parts.scheme in ("http", "https") and is_loopback(host)):
        return url.strip().rstrip("/")
    raise ValueError(f"the key goes only to https://{min(hosts)}, or to a sandbox on this machine")
