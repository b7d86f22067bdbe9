"""Carries a rehearsal's requests to its sandboxes. It opens no socket, so it cannot reach a live service."""

from collections.abc import Mapping
from typing import Any

import httpx2


class SandboxTransport(httpx2.AsyncBaseTransport):
    def __init__(self, apps: Mapping[str, Any]) -> None:
        self._hosts = {host: httpx2.ASGITransport(app) for host, app in apps.items()}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if not (transport := self._hosts.get(request.url.host) or self._hosts.get("*")):
            raise httpx2.ConnectError("a rehearsal reaches only its sandboxes", request=request)
        return await transport.handle_async_request(request)
