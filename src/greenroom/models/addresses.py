"""Reads a model server's address as its owner means it."""

from urllib.parse import urlsplit

from greenroom.core.errors import GreenroomError
from greenroom.core.http import is_confidential, is_loopback, is_private

_OLLAMA_PORT = 11434
# These are addresses to listen on. Ollama's own client takes them for this machine.
_LOOPBACK_FOR = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "[::1]"}  # noqa: S104


def server_url(setting: str, address: str, *, has_key: bool, is_ollama: bool = False) -> str:
    """The whole URL. Raises if it is none, or if a key or password would travel in the clear."""
    try:
        parts = urlsplit(address if "://" in address else f"//{'[::]' if address == '::' else address}")
        host, port = parts.hostname or "", parts.port
    except ValueError:
        parts = None
    if not parts or parts.scheme not in ("", "http", "https"):
        raise GreenroomError(f"{setting} is not an address. Write it as https://HOST or http://HOST:PORT.")
    user, at, _ = parts.netloc.rpartition("@")
    written = _LOOPBACK_FOR.get(host) or (f"[{host}]" if ":" in host else host)
    has_key, host, scheme = has_key or bool(parts.password), written.strip("[]"), parts.scheme
    if not scheme:
        is_plain = is_loopback(host) or (not has_key and (is_ollama or is_private(host)))
        scheme, port = "http" if is_plain else "https", port or (_OLLAMA_PORT if is_ollama else None)
    url = f"{scheme}://{user}{at}{written}{f':{port}' if port else ''}{parts.path.rstrip('/')}"
    if has_key and not is_confidential(url):
        raise GreenroomError(f"{setting} would send a key to {host} in the clear. Begin it with https://.")
    return url
