"""Chatbase. It has no schema mode, so the schema goes into the prompt, and it reports no usage."""

from pydantic import AliasChoices, BaseModel, Field

from greenroom.models.backend import Completion, Endpoint, Request
from greenroom.models.schema import with_schema_in_prompt


class _Reply(BaseModel):
    text: str = Field(validation_alias=AliasChoices("text", "message", "data"))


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
        reply = await self._endpoint.post(body | temperature)
        return Completion(self._endpoint.parse(reply, _Reply, "Check CHATBASE_CHATBOT_ID.").text)
