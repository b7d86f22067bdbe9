"""Carries a rehearsal's requests to its sandboxes. It opens no socket, so it cannot reach a live service."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import httpx2


class SandboxTransport(httpx2.AsyncBaseTransport):
    def __init__(self, apps: Mapping[str, Any]) -> None:
        self._hosts = {host: httpx2.ASGITransport(app) for host, app in apps.items()}
        self.requests: Counter[str] = Counter()
        """How many each application has been sent, by its key in `apps`."""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        host = request.url.host if request.url.host in self._hosts else "*"
        if not (transport := self._hosts.get(host)):
            raise httpx2.ConnectError("a rehearsal reaches only its sandboxes", request=request)
        self.requests[host] += 1
        return await transport.handle_async_request(request)
