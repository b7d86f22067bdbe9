"""Verifies OAuth 1.0a as RFC 5849 describes it. It shares no code with the client, so each checks the other."""

import base64
import hmac
import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, quote, unquote, urlsplit


def _encoded(text: str) -> str:
    return quote(text, safe="")


def oauth_parameters(header: str) -> dict[str, str]:
    pairs = re.findall(r'\b(oauth_\w+)="([^"]*)"', header) if header.startswith("OAuth ") else []
    return {name: unquote(value) for name, value in pairs}


def is_signed(method: str, url: str, oauth: Mapping[str, str], api_secret: str, token_secret: str) -> bool:
    parts = urlsplit(url)
    signed = [*parse_qsl(parts.query, keep_blank_values=True), *oauth.items()]
    pairs = sorted((_encoded(name), _encoded(value)) for name, value in signed if name != "oauth_signature")
    address = f"{parts.scheme}://{parts.netloc.lower()}{parts.path}"
    base = "&".join(map(_encoded, (method, address, "&".join(map("=".join, pairs)))))
    digest = hmac.digest(f"{_encoded(api_secret)}&{_encoded(token_secret)}".encode(), base.encode(), "sha1")
    matches = hmac.compare_digest(base64.b64encode(digest), oauth.get("oauth_signature", "").encode())
    return matches and oauth.get("oauth_signature_method") == "HMAC-SHA1"
