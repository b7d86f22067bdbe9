"""Puts a real server behind a sandbox's request log and faults, so that the same tests run against both."""

import os
import time
from functools import cache

import httpx2
import pytest
from starlette.responses import Response

from greenroom.app.installed import FEATURES
from greenroom.loop.catalogue import Catalogue

_OF_ONE_HOP = ("host", "connection", "keep-alive", "content-length", "content-encoding", "transfer-encoding")


@cache
def http():
    """Without keep-alive, which some servers end without warning."""
    return httpx2.Client(trust_env=False, timeout=60, limits=httpx2.Limits(max_keepalive_connections=0))


def _end_to_end(headers):
    return {name: value for name, value in headers.items() if name.lower() not in _OF_ONE_HOP}


class Relay:
    """Goes before a sandbox's class. Set `url`, and have `enrol` open an account on the real server."""

    url: str
    added_headers = {}

    def admit(self, request, body):
        def forward():
            url = f"{self.url}{request.url.path}?{request.url.query}"
            reply = http().request(
                request.method, url, content=body, headers=_end_to_end(request.headers) | self.added_headers
            )
            self.settle(request, reply)
            return Response(reply.content, reply.status_code, _end_to_end(reply.headers))

        return forward

    def settle(self, request, reply):
        """Waits until a write shows in the server's listings, since simulated time does not."""


def relayed(integration_class, relay_class):
    """The options of a `Theatre` whose only network is relayed. Its clock starts at the server's time."""

    class Relayed(integration_class):
        def sandbox(self, stage):
            return relay_class(stage, integration_class())

    return {"catalogue": Catalogue([Relayed()], FEATURES), "start": time.time()}


def where_running(adapter, variable, script):
    """An entry of `ADAPTERS` that needs the server which `script` starts."""
    reason = f'{variable} is not set; eval "$({script})" starts a server'
    return pytest.param(
        adapter, id=f"real-{adapter.name}", marks=pytest.mark.skipif(not os.getenv(variable), reason=reason)
    )
