"""A hosted model in bad weather, and a feature with bugs. Both keep their own record of each subject."""

import json
from collections import Counter, defaultdict

import httpx2

from greenroom.core.clock import DAY, MINUTE
from greenroom.core.http import Http
from greenroom.core.observation import Kind
from greenroom.loop.feature import Feature
from greenroom.models.backend import Request
from greenroom.models.endpoint import Endpoint
from greenroom.models.openai_shaped import OpenAIShaped
from greenroom.models.providers import Model
from tests.faults.weather import malformed

_REFUSALS = (
    (400, {"error": {"code": "invalid_prompt", "message": "Not this one."}}),
    (403, {"error": {"message": "Words that nobody has seen before."}}),
    (200, {"choices": [{"finish_reason": "content_filter: OTHER"}]}),
    (500, {"error": {"message": "The worker died."}}),
)
_CURSES = ("refused prompt", "refused prompt", "never readable", "bug before the call", "bug after the call")
_MISHAPS = ("dead model", "malformed body", "billed but unreadable", "billed but unreadable", "crash after")


class Subjects:
    """What has befallen each subject that came to a step, by character and key."""

    def __init__(self, weather):
        self._weather = weather
        self.in_hand = {}
        self.curses = {}
        """What goes wrong at every try. None for a healthy subject."""
        self.calls, self.mishaps = Counter(), Counter()

    def meet(self, character, subject):
        # A screen's key comes back whenever the screen looks the same, so each showing is a subject of its own.
        name = (character, len(self.curses) if subject.kind is Kind.FREE else subject.key)
        if name not in self.curses:
            self.curses[name] = self._weather.draw("subject", 0.15, _CURSES)
        self.in_hand[character] = name

    def curse_on(self, character):
        return self.curses[self.in_hand[character]]


def buggy_feature(subjects, weather):
    class Bugs(Feature):
        name = "bugs"

        def persona(self, actor, subject, persona):
            subjects.meet(actor.id, subject)
            if subjects.curse_on(actor.id) == "bug before the call":
                raise KeyError("planted")
            return persona

        def polish(self, actor, draft, tool):
            if subjects.curse_on(actor.id) == "bug after the call":
                raise KeyError("planted")
            return draft

        def record(self, tx, actor, action, change):
            if weather.draw("engine", 0.02, ("bug in learning",)):
                raise KeyError("planted")

        async def end_session(self, actor, session):
            if weather.draw("engine", 0.05, ("bug at a session's end",)):
                raise KeyError("planted")

    return Bugs


class Provider(httpx2.AsyncBaseTransport):
    """One character's account with the model's provider, which keeps the bill."""

    def __init__(self, character, writer, subjects, weather):
        self._character, self._writer, self._subjects, self._weather = character, writer, subjects, weather
        self._dead_until = 0
        self._refusals = defaultdict(lambda: weather.random.choice(_REFUSALS))
        self.tokens_by_day = Counter()

    def model(self):
        headers = {"Authorization": "Bearer key"}
        endpoint = Endpoint(Http(self), "https://model.example/v1", headers, 60, "the model", "", "", "")
        return Model("scripted", OpenAIShaped(endpoint, "scripted", "max_tokens", None), "scripted")

    async def handle_async_request(self, request):
        weather, subjects, now = self._weather, self._subjects, self._weather.clock.now()
        body = json.loads(await request.aread())
        asked = Request(body["messages"], body["response_format"]["json_schema"]["schema"], body["max_tokens"])
        subject = subjects.in_hand[self._character] if "action" in asked.schema["properties"] else None
        mishap, curse = weather.draw("model", 0.08, _MISHAPS), subject and subjects.curses[subject]
        if mishap == "dead model":
            self._dead_until = now + weather.random.uniform(0, 20 * MINUTE)
        if now <= self._dead_until:
            raise httpx2.ConnectError("refused", request=request)
        subjects.calls[subject] += subject is not None
        subjects.mishaps[subject] += mishap is not None
        if curse == "refused prompt":
            status, refusal = self._refusals[subject]
            return httpx2.Response(status, json=refusal)
        answer = await self._writer.complete(asked)
        self.tokens_by_day[now // DAY] += answer.prompt_tokens + answer.answer_tokens
        weather.strike(mishap)
        usage, text = {"prompt_tokens": answer.prompt_tokens, "completion_tokens": answer.answer_tokens}, answer.text
        if mishap == "billed but unreadable" or curse == "never readable":
            return self._unreadable(request, usage)
        if mishap == "malformed body":
            text = malformed(text.encode(), weather.random).decode(errors="replace")
        return httpx2.Response(200, json={"choices": [{"message": {"content": text}}], "usage": usage})

    def _unreadable(self, request, usage):
        replies = (
            {"choices": [{"message": {"content": [{"type": "image"}]}}], "usage": usage},
            {"choices": [{"message": {"content": "…"}}], "usage": {**usage, "completion_tokens": None}},
            {"choices": [{"message": {"content": 7}}]},
            {"usage": "unknown"},
            None,
        )
        if reply := self._weather.random.choice(replies):
            return httpx2.Response(200, json=reply)
        raise httpx2.ReadTimeout("no answer", request=request)
