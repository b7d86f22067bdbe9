"""Turns `provider:model` and the environment into a back end."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from string import punctuation
from typing import Annotated, Any
from urllib.parse import quote, urlsplit

from pydantic import BeforeValidator, Field

from greenroom.character.compatibility import foreign_keys
from greenroom.character.environment import Environment
from greenroom.character.validation import from_environment, suggestion
from greenroom.core.errors import GreenroomError
from greenroom.core.extras import missing_extra
from greenroom.core.http import Http, is_loopback, is_private
from greenroom.core.settings import Env, Settings, Words
from greenroom.models.addresses import server_url
from greenroom.models.anthropic import VERSION, Anthropic
from greenroom.models.backend import LOCAL_TEMPERATURE, Backend
from greenroom.models.chatbase import Chatbase
from greenroom.models.embedded.backend import DEFAULT_MODEL, Embedded
from greenroom.models.endpoint import Endpoint
from greenroom.models.first_available import FirstAvailable
from greenroom.models.habits import ROOM_TO_THINK, Habits
from greenroom.models.ollama import Ollama, always_thinks
from greenroom.models.openai_shaped import OpenAIShaped
from greenroom.models.sight import Sight
from greenroom.models.size import Size

Lookup = Callable[..., str | None]
PROXY_KEY = "OLLAMA_PROXY_API_KEY"


class ModelSettings(Settings):
    timeout_seconds: Annotated[float, Env("GREENROOM_MODEL_TIMEOUT")] = Field(default=300, gt=0)
    """How long one model call may take."""
    concurrency: Annotated[int | None, Env("GREENROOM_MODEL_CONCURRENCY")] = Field(default=None, ge=1)
    """Calls at once to one provider. Defaults to 1 for the embedded model and Ollama, else 8."""
    ollama_context: int = Field(default=8192, ge=256)
    """Ollama's context size in tokens."""
    ollama_keep_alive: Annotated[str, Env("OLLAMA_KEEP_ALIVE")] = "45m"
    """How long Ollama keeps the model loaded. The default spans the gap between sessions."""


def _json_list(value: Any) -> Any:
    if not (isinstance(value, str) and value.startswith("[")):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise ValueError('expected ["one/model", "another"], or names with commas between them') from None


class ProviderChoice(Settings):
    """Which provider serves a character that names no `model`, and how it is reached."""

    preferred: str | None = None
    refused: Words = ()
    free_models: Annotated[Words, BeforeValidator(_json_list), Env("FREE_MODELS")] = ()
    """OpenRouter models that are tried in turn, where no single one is named."""
    site_url: Annotated[str, Env("OPENROUTER_SITE_URL")] = ""
    """Sent to OpenRouter as `HTTP-Referer`."""
    app_name: Annotated[str, Env("OPENROUTER_APP_NAME")] = ""
    """Sent to OpenRouter as `X-Title`."""
    ollama_proxy: Annotated[bool, Env("USE_OLLAMA_PROXY")] = False
    """Reaches Ollama through `greenroom proxy`, with OLLAMA_PROXY_API_KEY."""
    proxy_url: Annotated[str, Env("OLLAMA_PROXY_URL")] = "http://localhost:8000"
    """Where that proxy listens."""


@dataclass(frozen=True)
class Provider:
    name: str
    base_url: str
    url_keys: tuple[str, ...]
    model_keys: tuple[str, ...]
    default_model: str | None
    api_key: str | None = None
    price_list: str | None = None

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.url_keys, *self.model_keys, *filter(None, [self.api_key]))

    def url(self, lookup: Lookup) -> str:
        return (lookup(*self.url_keys) or self.base_url).rstrip("/").removesuffix("/chat/completions")

    def is_configured(self, lookup: Lookup) -> bool:
        """Example files spell out the usual address, so only another one, such as a local server's, counts."""
        if not self.api_key:
            return bool(lookup(*self.model_keys))
        # Other programs set Anthropic's address for themselves.
        return bool(lookup(self.api_key)) or (self.name != "anthropic" and self.url(lookup) != self.base_url)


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
        _hosted("groq", "https://api.groq.com/openai/v1", "openai/gpt-oss-20b", "groq"),
        Provider(
            "ollama", "http://localhost:11434", ("OLLAMA_BASE_URL", "OLLAMA_HOST"), ("OLLAMA_MODEL",), "llama3.1:8b"
        ),
        _hosted("openai", "https://api.openai.com/v1", "gpt-6-luna", "openai"),
        _hosted("grok", "https://api.x.ai/v1", "grok-4.3", "x-ai", url="GROK_API_ENDPOINT"),
        _hosted(
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "gemini-3.5-flash-lite",
            "google",
            named="GEMINI_MODEL_NAME",
        ),
        _hosted("anthropic", "https://api.anthropic.com", "claude-haiku-5-5", "anthropic"),
        Provider("local", "", (), ("LOCAL_MODEL",), DEFAULT_MODEL),
    )
}


def provider_named(name: str) -> Provider:
    if not (provider := PROVIDERS.get(name.lower())):
        raise GreenroomError(
            f"`{name}` is not a provider.{suggestion(name, PROVIDERS)} "
            f"Write provider:model, with one of {', '.join(PROVIDERS)}."
        )
    return provider


@dataclass(frozen=True)
class Model:
    name: str
    backend: Backend
    queue: str
    """Models on one server share a queue."""
    concurrency: int = 8
    price_list: str | None = None
    """None where calls cost nothing, or the price cannot be known."""
    habits: Habits = field(default_factory=Habits, compare=False)
    is_paid: bool = False
    """Whether it takes a key on the open internet, so that a price which is not listed is still not nothing."""
    listing: Endpoint | None = None
    """Where the provider lists its models."""
    size: Size = field(default_factory=Size, compare=False)
    sight: Sight = field(default_factory=Sight, compare=False)


@dataclass(frozen=True)
class _Server:
    url: str
    url_key: str
    key_name: str | None
    has_key: bool
    headers: tuple[tuple[str, str], ...] = field(repr=False)


def _header(key_name: str | None, value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise GreenroomError(f"{key_name} holds a character that no key has. Copy it again.")
    return value


class Providers:
    """Characters with the same model, server and key share one back end."""

    def __init__(self, environment: Environment, http: Http, home: Path) -> None:
        self._environment = environment
        self._http = http
        self._home = home
        self._settings = from_environment(ModelSettings, environment)
        self._models: dict[tuple[str, tuple[str, ...], _Server], Model] = {}
        self._chosen: dict[tuple[str | None, str], tuple[Mapping[str, str], Model]] = {}
        """Each with the keys that it was chosen by, which are replaced when `.env` gains one."""

    def resolve(self, spec: str | None, character_id: str) -> Model:
        known, keys = self._chosen.get((spec, character_id)), self._environment.values
        if not known or known[0] is not keys:
            known = self._chosen[spec, character_id] = keys, self._choose(spec, character_id)
        return known[1]

    def _choose(self, spec: str | None, character_id: str) -> Model:
        lookup = partial(self._environment.get, character_id=character_id)
        implied = foreign_keys().implied_settings(self._environment, character_id)
        choice = from_environment(ProviderChoice, self._environment, character_id, implied)
        name, _, model = (part.strip() for part in (spec or self._default(choice, lookup)).partition(":"))
        provider = provider_named(name)
        model = model or lookup(*provider.model_keys) or ""
        listed = choice.free_models if provider.name == "openrouter" and not model else ()
        models = listed or (model or provider.default_model or "",)
        if not models[0]:
            raise GreenroomError(f"name a model, as `{name}:NAME`, or set {provider.model_keys[0]} in .env.")
        identity = (provider.name, models, server := self._server(provider, choice, lookup))
        if identity not in self._models:
            first, *others = (self._build(provider, each, server) for each in models)
            backends = [each.backend for each in (first, *others)]
            self._models[identity] = replace(first, backend=FirstAvailable(backends)) if others else first
        return self._models[identity]

    def _default(self, choice: ProviderChoice, lookup: Lookup) -> str:
        configured = (
            name
            for name, each in PROVIDERS.items()
            if name not in choice.refused and each.is_configured(lookup) and not self._awaits_key(each, lookup)
        )
        return choice.preferred or ("ollama" if choice.ollama_proxy else next(configured, "local"))

    def _awaits_key(self, provider: Provider, lookup: Lookup) -> bool:
        return provider.api_key in self._environment.placeholders and not lookup(provider.api_key)

    def _server(self, provider: Provider, choice: ProviderChoice, lookup: Lookup) -> _Server:
        if provider.name == "ollama" and choice.ollama_proxy:
            if not (key := lookup(PROXY_KEY)):
                raise GreenroomError(f"USE_OLLAMA_PROXY is on, so set {PROXY_KEY} in .env to the proxy's key.")
            proxy = server_url("OLLAMA_PROXY_URL", choice.proxy_url, has_key=True)
            return _Server(proxy, "OLLAMA_PROXY_URL", PROXY_KEY, True, (("X-API-Key", _header(PROXY_KEY, key)),))
        key = _header(provider.api_key, lookup(provider.api_key) or "") if provider.api_key else ""
        url = provider.url(lookup)
        if provider.api_key and not key and url == provider.base_url:
            raise GreenroomError(f"{provider.name} needs a key. Set {provider.api_key} in .env.")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        if provider.name == "anthropic":
            headers = {"anthropic-version": VERSION} | ({"x-api-key": key} if key else {})
        if provider.name == "openrouter":
            credits = {"HTTP-Referer": choice.site_url, "X-Title": choice.app_name}
            headers |= {name: quote(value, safe=f"{punctuation} ") for name, value in credits.items() if value}
        url_key = next((each for each in provider.url_keys if lookup(each)), next(iter(provider.url_keys), ""))
        url = url and server_url(url_key, url, has_key=bool(key), is_ollama=provider.name == "ollama")
        return _Server(url, url_key, provider.api_key, bool(key), tuple(headers.items()))

    def _build(self, provider: Provider, model: str, server: _Server) -> Model:
        name, settings, url = f"{provider.name}:{model}", self._settings, server.url
        if provider.name == "local":
            if problem := missing_extra("local", "xllamacpp", "the embedded one (not for Alpine or Windows on Arm)"):
                raise GreenroomError(f"name another model, since {problem}")
            return Model(
                name,
                Embedded(model, self._home),
                "local",
                settings.concurrency or 1,
                size=Size(model, presumed_small=True),
            )

        def endpoint(
            address: str, fix: str = "Check that it is running", fix_model: str = "Check the model's name and address."
        ) -> Endpoint:
            fixes = f"{fix}, or correct {server.url_key} in .env.", f"Check {server.key_name or 'the key'}.", fix_model
            return Endpoint(self._http, address, dict(server.headers), settings.timeout_seconds, name, *fixes)

        root, host, concurrency = url.removesuffix("/v1"), urlsplit(url).hostname or "", settings.concurrency or 8
        if provider.name == "ollama":
            command = "greenroom proxy" if server.key_name else "ollama serve"
            chat = endpoint(f"{root}/api/chat", f"Start it with `{command}`", f"Run `ollama pull {model}`.")
            ollama = Ollama(chat, model, settings.ollama_context, settings.ollama_keep_alive)
            habits = Habits(ROOM_TO_THINK if always_thinks(model) else 0)
            size = Size(model, description=endpoint(f"{root}/api/show"))
            return Model(
                name,
                ollama,
                url,
                settings.concurrency or 1,
                habits=habits,
                size=size,
                sight=Sight(model, size.description),
            )
        if provider.name == "chatbase":
            chat = endpoint(f"{url}/chat", fix_model="Check CHATBASE_CHATBOT_ID.")
            return Model(name, Chatbase(chat, model), url, concurrency)
        backend: Backend
        if provider.name == "anthropic":
            backend, listing = Anthropic(endpoint(f"{root}/v1/messages"), model), f"{root}/v1/models?limit=1000"
        else:
            # OpenAI's reasoning models refuse `max_tokens`, and most other servers know only that name.
            limit_field = "max_completion_tokens" if url == PROVIDERS["openai"].base_url else "max_tokens"
            # Ollama, given no temperature, uses 1.0, which is too high for a small model.
            temperature = LOCAL_TEMPERATURE if is_loopback(host) else None
            backend = OpenAIShaped(endpoint(f"{url}/chat/completions"), model, limit_field, temperature)
            listing = f"{url}/models"
        # A model on this machine may have a small context, so it gets room only once it is seen to think.
        habits, is_paid = Habits(0 if is_loopback(host) else ROOM_TO_THINK), server.has_key and not is_private(host)
        return Model(
            name,
            backend,
            url,
            concurrency,
            provider.price_list,
            habits,
            is_paid,
            endpoint(listing),
            Size(model),
            Sight(model),
        )
