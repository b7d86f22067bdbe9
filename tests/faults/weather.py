"""Seeded bad luck, and the wrappers that bring it to HTTP, mail, the model and the database."""

import json
import re
from collections import Counter
from dataclasses import dataclass

import httpx2

from greenroom.core.clock import HOUR, MINUTE, SimulatedClock
from greenroom.core.errors import NotSent, Uncertain
from greenroom.rehearsal.throwaway import Throwaway

MOST_SKEW = MINUTE
# A trade takes a dozen requests in a row, Moltbook is read often, and research seldom.
_CHANCE = {"solana": 0.1, "moltbook": 0.15, "research": 0.5}
_BEFORE_ARRIVAL = ("refused", "lost request", "429", "5xx", "crash", "error page", "bug")
_AFTER_ARRIVAL = ("lost reply", "5xx after", "malformed body", "crash after", "clock jump", "half emoji", "bug after")
_TEXT = re.compile(rb'"(?:content|text|title)": ?"[^"\\]{12}')


class Crash(BaseException):
    """The process has died. Nothing in the engine may catch this."""


@dataclass
class OwnClock:
    """The engine's clock, which can fall behind that of the servers."""

    true: SimulatedClock
    behind: float = 0.0

    def now(self):
        return self.true.time - self.behind

    time = property(now, lambda self, at: setattr(self.true, "time", at + self.behind))


class Weather:
    def __init__(self, random):
        self.random, self.clock = random, None
        self.calm = False
        self.faults = Counter()
        """By (where, kind)."""
        self.unconfirmed_mails = 0
        """So many mails arrive and are not confirmed, whatever is drawn."""

    def draw(self, where, chance, kinds):
        if self.calm or self.random.random() >= chance:
            return None
        self.faults[where, kind := self.random.choice(kinds)] += 1
        return kind

    def strike(self, kind):
        if kind in ("crash", "crash after"):
            raise Crash
        if kind in ("bug", "bug after"):
            raise KeyError("planted")
        if kind == "clock jump" and not self.clock.behind and self.random.random() < 0.5:
            self.clock.behind = self.random.randint(1, int(MOST_SKEW))  # whole seconds add without rounding
        elif kind == "clock jump":  # the machine slept, and set its clock on waking
            self.clock.true.time += self.random.choice((2 * MINUTE, 10 * MINUTE, HOUR))
            self.clock.behind = 0.0


def _misshapen(value, random):
    """The same JSON, with one part of another type."""
    if value and isinstance(value, dict | list) and random.random() < 0.8:
        key = random.choice([*value] if isinstance(value, dict) else range(len(value)))
        value[key] = _misshapen(value[key], random)
        return value
    return random.choice([other for other in (None, 7, "x\0", [], {}) if type(other) is not type(value)])


def malformed(body, random):
    if body.startswith(b"{") and random.random() < 0.5:
        return json.dumps(_misshapen(json.loads(body), random)).encode()
    return random.choice([b"", b"<html>Just a moment</html>", body[: len(body) // 2], random.randbytes(40)])


class StormyTransport(httpx2.AsyncBaseTransport):
    def __init__(self, inner, weather, services, on_write):
        self._inner, self._weather, self._services, self._on_write = inner, weather, services, on_write
        self._halved = set()
        """The openings of the texts that hold half an emoji from here on."""
        self.garbled = []
        """The replies, as they were meant, that arrived in another shape."""

    async def _with_half_emoji(self, response, is_new):
        body = await response.aread()
        if is_new and (texts := _TEXT.findall(body)):
            self._halved.add(self._weather.random.choice(texts))
        body = _TEXT.sub(lambda text: text[0] + b"\\ud83d" * (text[0] in self._halved), body)
        headers = {name: value for name, value in response.headers.items() if name != "content-length"}
        return httpx2.Response(response.status_code, content=body, headers=headers)

    async def handle_async_request(self, request):
        weather, writes = self._weather, request.method != "GET"
        service = self._services[request.url.host]
        kind = weather.draw(service, _CHANCE.get(service, 0.3), _BEFORE_ARRIVAL + _AFTER_ARRIVAL)
        if kind not in _BEFORE_ARRIVAL:
            response = await self._inner.handle_async_request(request)
            if writes:
                self._on_write()
            elif service in ("moltbook", "x"):
                response = await self._with_half_emoji(response, kind == "half emoji")
        weather.strike(kind)
        match kind:
            case "refused":
                raise httpx2.ConnectError("refused", request=request)
            case "lost request" | "lost reply":
                raise httpx2.ReadError("reset", request=request)
            case "429":
                return httpx2.Response(429, headers={"Retry-After": "20"}, json={"message": "Too many requests"})
            case "5xx" | "5xx after":
                return httpx2.Response(weather.random.choice((500, 502, 503, 504)), text="upstream error")
            case "error page":
                return httpx2.Response(weather.random.choice((400, 403, 404, 410)), html="<h1>Access denied</h1>")
            case "malformed body":
                self.garbled.append(await response.aread())
                body = malformed(await response.aread(), weather.random)
                return httpx2.Response(response.status_code, content=body, headers={"Content-Type": "application/json"})
        return response


class StormyOffice:
    """Mail servers whose every call can fail, before or after it has had its effect."""

    def __init__(self, inner, weather, on_write):
        self._inner, self._weather, self._on_write = inner, weather, on_write

    def mailbox(self, server):
        return StormyOffice(self._inner.mailbox(server), self._weather, self._on_write)

    def courier(self, server):
        return StormyOffice(self._inner.courier(server), self._weather, self._on_write)

    def __getattr__(self, name):
        writes = name in ("send", "flag", "move", "keep_sent")
        kinds = ("refused", "crash", "crash after", "clock jump", *(("lost reply",) * 2 if writes else ()))

        async def call(*arguments, **options):
            kind = self._weather.draw("mail", 0.3, kinds)
            if name == "send" and self._weather.unconfirmed_mails:
                self._weather.unconfirmed_mails -= 1
                kind = "lost reply"
            if kind == "refused":
                raise NotSent("the mail server cannot be reached")
            if kind != "crash":
                result = await getattr(self._inner, name)(*arguments, **options)
                if writes:
                    self._on_write()
            self._weather.strike(kind)
            if kind == "lost reply":
                raise Uncertain("the mail server did not confirm")
            return result

        return call


class StormyDatabase(Throwaway):
    """The process can die, or its machine sleep, on either side of any commit."""

    def __init__(self, place, weather):
        super().__init__(place)
        self._weather = weather

    async def write(self, work, *scope, **named):
        kind = self._weather.draw("engine", 0.01, ("crash", "crash after", "clock jump"))
        result = None if kind == "crash" else await super().write(work, *scope, **named)
        self._weather.strike(kind)
        return result
