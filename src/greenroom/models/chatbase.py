"""Chatbase. It has no schema mode, so the schema goes into the prompt, and it reports no usage."""

from typing import Any

from greenroom.models.backend import Completion, Fault, Request
from greenroom.models.endpoint import Endpoint, dig
from greenroom.models.schema import with_schema_in_prompt


def _read(reply: Any) -> Completion:
    text = next((dig(reply, key) for key in ("text", "message", "data") if isinstance(dig(reply, key), str)), None)
    return Completion("", None, None, fault=Fault.UNCLEAR) if text is None else Completion(text)


class Chatbase:
    def __init__(self, endpoint: Endpoint, chatbot_id: str) -> None:
        self._endpoint = endpoint
        self._chatbot_id = chatbot_id

    async def complete(self, request: Request) -> Completion:
        # A chatbot's own instructions take the system role.
        messages = [
            {"role": "assistant" if message["role"] == "assistant" else "user", "content": message["content"]}
            for message in with_schema_in_prompt(request)
        ]
        body = {"chatbotId": self._chatbot_id, "messages": messages, "stream": False}
        temperature = {} if request.temperature is None else {"temperature": min(request.temperature, 1.0)}
        return await self._endpoint.call(body | temperature, _read)
