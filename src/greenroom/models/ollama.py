"""Ollama's native API, the only one on which the context size can be set and truncation refused."""

from pydantic import BaseModel

from greenroom.models.backend import (
    CUT_OFF,
    LOCAL_TEMPERATURE,
    Completion,
    Endpoint,
    ModelDown,
    Request,
    complaint,
)


class _Message(BaseModel):
    content: str = ""


class _Reply(BaseModel):
    message: _Message
    done: bool = True
    done_reason: str = "stop"
    prompt_eval_count: int = 0
    eval_count: int = 0


class Ollama:
    def __init__(self, endpoint: Endpoint, model: str, context_tokens: int, keep_alive: str) -> None:
        self._endpoint = endpoint
        self._model = model
        self._context_tokens = context_tokens
        self._keep_alive = int(keep_alive) if keep_alive.lstrip("-").isdecimal() else keep_alive

    async def complete(self, request: Request) -> Completion:
        temperature = LOCAL_TEMPERATURE if request.temperature is None else request.temperature
        options = {"num_ctx": self._context_tokens, "num_predict": request.max_tokens, "temperature": temperature}
        reply = await self._endpoint.post(
            {
                "model": self._model,
                "messages": request.messages,
                "format": request.schema,
                "options": options,
                "keep_alive": self._keep_alive,
                "think": "low" if "gpt-oss" in self._model else False,  # it cannot be turned off there
                "stream": False,
                "truncate": False,
                "shift": False,
            }
        )
        if reply.status == 400 and "context" in complaint(reply):
            raise ModelDown(
                f"the prompt does not fit the context of {self._context_tokens:,} tokens that "
                f"{self._endpoint.name} was given. Raise NUM_CTX_OLLAMA in .env, or shorten the persona."
            )
        answer = self._endpoint.parse(reply, _Reply, f"Run `ollama pull {self._model}`.")
        problem = CUT_OFF if answer.done_reason == "length" or not answer.done else None
        return Completion(answer.message.content, answer.prompt_eval_count, answer.eval_count, problem=problem)
