import json
import sys

from tests.mcp import almanac
from tests.support.models import Puppet, offered, prompt_of

TIDES = {"description": "today's tides in a harbour", "query": "harbour", "arguments": {"units": "metres"}}


def served(tools=None, **more):
    """The settings of the almanac."""
    settings = {"command": sys.executable, "args": ["-IS", almanac.__file__], "tools": tools or {"tides": TIDES}}
    return json.loads(json.dumps(settings | more))  # with nothing shared, which YAML would write as an alias


def calls_in(home):
    path = home / "calls.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def is_choosing(request):
    return "look_ups" in request.schema["properties"]


class Curious(Puppet):
    """Asks for `wanted` whatever it is offered, as a model that obeys a stranger would. `write` gets the prompt."""

    def __init__(self, *wanted, write=None):
        super().__init__(self._decide)
        self.wanted, self.write = wanted, write

    def _decide(self, request):
        if is_choosing(request):
            return {"look_ups": [*self.wanted]}
        return {"content": self.write(prompt_of(request))} if self.write and offered(request) else None

    @property
    def choosings(self):
        return [*map(prompt_of, filter(is_choosing, self.requests))]

    @property
    def writings(self):
        return [*map(prompt_of, filter(offered, self.requests))]
