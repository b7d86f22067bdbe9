"""Signed requests to X. Every call returns a typed reply or raises a `ServiceError`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from greenroom.core.errors import RateLimited
from greenroom.core.http import ShapeT
from greenroom.core.integration import Context
from greenroom.networks.x.credentials import Credentials, Method
from greenroom.networks.x.failures import AppProblem, closed_for, failure_in
from greenroom.networks.x.settings import XSettings
from greenroom.social.reading import MAX_REPLY_BYTES, pruned


@dataclass
class App:
    """What this process knows of one developer app, whose credit and bill all its accounts share."""

    problem: str = ""
    stopped_until: float = 0.0
    closed_until: dict[tuple[str, str], float] = field(default_factory=dict, repr=False)
    """By access token and endpoint."""
    billing_day: int = 0
    billed: set[str] = field(default_factory=set)
    """What has been paid for on that day, since X bills an item once a day."""
    doubted: set[str] = field(default_factory=set)
    """The reads whose replies were lost on that day, and which have been counted."""


@dataclass(frozen=True)
class Client:
    context: Context[XSettings]
    credentials: Credentials
    app: App

    async def call(
        self,
        method: Method,
        path: str,
        shape: type[ShapeT],
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        **form: Any,
    ) -> ShapeT:
        """`form` is the `data` and `files` of an upload."""
        app, settings, now = self.app, self.context.settings, self.context.clock.now()
        endpoint = (self.credentials.token, f"{method} {re.sub('[0-9]+', '', path)}")
        if now < app.stopped_until:
            raise AppProblem(app.problem, app.stopped_until - now)
        if now < (opens_at := app.closed_until.get(endpoint, 0)):
            raise RateLimited("X's rate limit", opens_at - now)
        url = f"{settings.base_url}/2{path}" + (f"?{urlencode(query, quote_via=quote)}" if query else "")
        headers = {"Authorization": self.credentials.authorization(method, url, now)}
        reply = await self.context.http.request(
            method, url, headers=headers, json=body, seconds=settings.timeout_seconds, max_bytes=MAX_REPLY_BYTES, **form
        )
        reply = pruned(reply)
        now = self.context.clock.now()
        failure = failure_in(reply, now, is_write=method != "GET")
        if isinstance(failure, AppProblem):
            app.problem, app.stopped_until = str(failure), now + failure.retry_after
        elif wait := failure.retry_after if isinstance(failure, RateLimited) else closed_for(reply, now):
            app.closed_until[endpoint] = now + wait
        if failure:
            raise failure
        return reply.read_as(shape, "X")
