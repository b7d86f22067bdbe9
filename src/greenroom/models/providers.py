"""Turns `provider:model` and the environment into a back end."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from greenroom.character.environment import Environment
from greenroom.character.validation import suggestion, validate
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http, is_loopback
from greenroom.core.settings import Env, Settings
from greenroom.models.backend import Backend, Endpoint
from greenroom.models.chatbase import Chatbase
from greenroom.models.embedded import DEFAULT_MODEL, Embedded
from greenroom.models.ollama import Ollama
from greenroom.models.openai_shaped import REASONING_ALLOWANCE, OpenAIShaped

Lookup = Callable[..., str | None]


class ModelSettings(Settings):
    timeout_seconds: Annotated[float, Env("GREENROOM_MODEL_TIMEOUT")] = Field(default=300, gt=0)
    """How long one model call may take."""
    concurrency: Annotated[int | None, Env("GREENROOM_MODEL_CONCURRENCY")] = Field(default=None, ge=1)
    """Calls at once to one provider. Defaults to 1 for the embedded model and Ollama, else 8."""
    ollama_context: Annotated[int, Env("NUM_CTX_OLLAMA")] = Field(default=8192, ge=256)
    """Ollama's context size in tokens."""
    ollama_keep_alive: Annotated[str, Env("OLLAMA_KEEP_ALIVE")] = "45m"
    """How long Ollama keeps the model loaded. The default spans the gap between sessions."""


@dataclass(frozen=True)
class Provider:
    name: str
    base_url: str
    url_keys: tuple[str, ...]
    model_keys: tuple[str, ...]
    default_model: str | None
    api_key: str | None = None
    price_list: str | None = None

    def is_configured(self, lookup: Lookup) -> bool:
        return bool(lookup(self.api_key, *self.url_keys) if self.api_key else lookup(*self.model_keys))


def _hosted(name: str, base_url: str, model: str, price_list: str, *, url: str = "", named: str = "") -> Provider:
    prefix = name.upper()
    url_keys = tuple(filter(None, (f"{prefix}_BASE_URL", url)))
    model_keys = tuple(filter(None, (f"{prefix}_MODEL", named)))
    return Provider(name, base_url, url_keys, model_keys, model, f"{prefix}_API_KEY", price_list)


# With no `model`, the first that is configured is used.
PROVIDERS: Mapping[str, Provider] = {
    provider.name: provider
    for provider in (
        Provider(
            "chatbase",
            "https://www.chatbase.co/api/v1",
            ("CHATBASE_BASE_URL",),
            ("CHATBASE_CHATBOT_ID", "CHATBASE_AGENT_ID"),
            None,
            "CHATBASE_API_KEY",
        ),
        _hosted("openrouter", "https://openrouter.ai/api/v1", "meta-llama/llama-3.1-8b-instruct", "openrouter"),
        _hosted("groq", "https://api.groq.com/openai/v1", "llama-3.1-8b-instant", "groq"),
        Provider("ollama", "http://localhost:11434", ("OLLAMA_BASE_URL", "OLLAMA_HOST"), ("OLLAMA_MODEL",), None),
        _hosted("openai", "https://api.openai.com/v1", "gpt-4o-mini", "openai"),
        _hosted("grok", "https://api.x.ai/v1", "grok-4.3", "x-ai", url="GROK_API_ENDPOINT"),
        _hosted(
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "gemini-2.5-flash",
            "google",
            named="GEMINI_MODEL_NAME",
        ),
        Provider("local", "", (), ("LOCAL_MODEL",), DEFAULT_MODEL),
    )
}


@dataclass(frozen=True)
class Model:
    name: str
    backend: Backend
    queue: str
    """Models on one server share a queue."""
    concurrency: int = 8
    price_list: str | None = None
    """None where calls cost nothing, or the price cannot be known."""
    extra_tokens: int = 0


class Providers:
    """Characters with the same model, server and key share one back end."""

    def __init__(self, environment: Environment, http: Http, home: Path) -> None:
        self._environment = environment
        self._http = http
        self._home = home
        self._settings = validate(ModelSettings, {}, where=".env", environment=environment)
        self._models: dict[tuple[str, str, str, str | None], Model] = {}

    def resolve(self, spec: str | None, character_id: str) -> Model:
        def lookup(*keys: str) -> str | None:
            return self._environment.get(*keys, character_id=character_id)

        spec = spec or next((name for name, each in PROVIDERS.items() if each.is_configured(lookup)), "local")
        name, _, model = (part.strip() for part in spec.partition(":"))
        if not (provider := PROVIDERS.get(name.lower())):
            raise GreenroomError(
                f"`{name}` is not a provider.{suggestion(name, PROVIDERS)} "
                f"Write provider:model, with one of {', '.join(PROVIDERS)}."
            )
        model = model or lookup(*provider.model_keys) or provider.default_model or ""
        if not model:
            raise GreenroomError(f"name a model, as `{name}:NAME`, or set {provider.model_keys[0]} in .env.")
        key = lookup(provider.api_key) if provider.api_key else None
        url = lookup(*provider.url_keys) or provider.base_url
        if provider.api_key and not key and url == provider.base_url:
            raise GreenroomError(f"{provider.name} needs a key. Set {provider.api_key} in .env.")
        identity = (provider.name, model, url, key)
        if identity not in self._models:
            self._models[identity] = self._build(provider, model, url, key)
        return self._models[identity]

    def _build(self, provider: Provider, model: str, url: str, key: str | None) -> Model:
        name, settings = f"{provider.name}:{model}", self._settings
        if provider.name == "local":
            return Model(name, Embedded(model, self._home), "local", settings.concurrency or 1)
        if key and not (key.isascii() and key.isprintable()):
            raise GreenroomError(f"{provider.api_key} holds a character that no key has. Copy it again.")
        if "://" not in url:
            url = f"http://{url}" if ":" in url or provider.name != "ollama" else f"http://{url}:11434"
        url = url.rstrip("/").removesuffix("/chat/completions")

        def endpoint(address: str, fix: str = "Check that it is running") -> Endpoint:
            headers = {"Authorization": f"Bearer {key}"} if key else {}
            fixes = f"{fix}, or correct {provider.url_keys[0]} in .env.", f"Check {provider.api_key or 'the key'}."
            return Endpoint(self._http, address, headers, settings.timeout_seconds, name, *fixes)

        if provider.name == "ollama":
            chat = endpoint(f"{url.removesuffix('/v1')}/api/chat", "Start it with `ollama serve`")
            ollama = Ollama(chat, model, settings.ollama_context, settings.ollama_keep_alive)
            return Model(name, ollama, url, settings.concurrency or 1)
        concurrency = settings.concurrency or 8
        if provider.name == "chatbase":
            return Model(name, Chatbase(endpoint(f"{url}/chat"), model), url, concurrency)
        # OpenAI's reasoning models refuse `max_tokens`, and most other servers know only that name.
        limit_field = "max_completion_tokens" if url == PROVIDERS["openai"].base_url else "max_tokens"
        backend = OpenAIShaped(endpoint(f"{url}/chat/completions"), model, limit_field)
        extra_tokens = 0 if is_loopback(urlsplit(url).hostname or "") else REASONING_ALLOWANCE
        return Model(name, backend, url, concurrency, provider.price_list, extra_tokens)
