"""Which options a server takes, learnt from what it refuses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from greenroom.models.backend import Request


@dataclass(frozen=True)
class Form:
    """The options of a request. Of each list the first is in use, and the others are what is left to try."""

    efforts: tuple[str, ...]
    formats: tuple[str, ...]
    limit_field: str = "max_tokens"
    has_temperature: bool = True

    def without_named(self) -> Iterator[tuple[str, "Form"]]:
        """For each option, how a refusal would name it, and the form to use then."""
        yield "max_completion_tokens", replace(self, limit_field="max_completion_tokens")
        yield "temperature", replace(self, has_temperature=False)
        yield r"effort", replace(self, efforts=self.efforts[1:])
        yield r"schema|response.?format|json_object|structured|\.format", replace(self, formats=self.formats[1:])
        yield r"reasoning|thinking", replace(self, efforts=self.efforts[1:])

    def plainer(self) -> "Form":
        """With one option fewer, for a server that does not say what it objects to."""
        if self.efforts:
            return replace(self, efforts=())
        return replace(self, formats=self.formats[1:]) if self.formats else replace(self, has_temperature=False)


class Dialect:
    def __init__(self, form: Form) -> None:
        self.form = self._before_guessing = form
        self.is_proven = False
        """Whether the server has answered at all. From then on, nothing is guessed."""

    def adapt(self, sent: Form, request: Request, objection: str) -> bool:
        """Leaves out what the server objects to. False if the objection is not to an option."""
        if sent != self.form:
            return True
        prompt = " ".join(message["content"] for message in request.messages if message["role"] != "system")
        for name, form in sent.without_named():
            # An error may quote the prompt, and a stranger must not choose the options.
            named = [word for word in re.findall(name, objection.lower()) if word not in prompt.lower()]
            if form != sent and (named or (request.is_probe and re.search(name, objection, re.I))):
                self.form = self._before_guessing = form
                return True
        if self.is_proven or not request.is_probe:
            return False
        has_more = sent.plainer() != sent
        self.form = sent.plainer() if has_more else self._before_guessing
        return has_more
