"""The variables that say how the internet is reached. httpx2 and the model hub's client read them themselves."""

import os
import re
import ssl
from collections.abc import Mapping
from urllib.parse import urlsplit

_PROXIES = ("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")
NETWORK_KEYS = (*_PROXIES, "no_proxy", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR")


def adopt_network_settings(values: Mapping[str, str]) -> None:
    """Puts those among `values` into the process's environment, where every library looks for them."""
    for key in NETWORK_KEYS:
        if value := values.get(key) or os.environ.get(key):
            # Desktops write `socks://`, which the libraries know only by its full name.
            os.environ[key] = re.sub(r"(?i)^socks://", "socks5h://", value)


def proxy_key_for(url: str) -> str | None:
    """The variable whose proxy a request goes through."""
    from urllib.request import proxy_bypass

    parts = urlsplit(url)
    keys = (key for key in _PROXIES if key.lower() in (f"{parts.scheme}_proxy", "all_proxy") and os.environ.get(key))
    return None if proxy_bypass(parts.hostname or "") else next(keys, None)


def _is_proxy(value: str) -> bool:
    import httpx2

    try:
        url = httpx2.Proxy(value if "://" in value else f"http://{value}").url
    except (ValueError, httpx2.InvalidURL):
        return False
    return bool(url.host) and "%" not in url.host and 0 < (url.port or 1) < 65536


def network_settings_problem() -> str | None:
    """Names the variable that cannot be used, never its value, which may hold a password."""
    for key in _PROXIES:
        if os.environ.get(key) and not _is_proxy(os.environ[key]):
            return f"{key} is not a proxy's address, such as http://HOST:PORT or socks5://HOST:PORT"
    if certificates := os.environ.get("SSL_CERT_FILE"):
        try:
            ssl.create_default_context(cafile=certificates)
        except OSError:
            return f"SSL_CERT_FILE names {certificates}, which is missing or holds no certificates"
    return None
