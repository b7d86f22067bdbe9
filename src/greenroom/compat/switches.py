"""The predecessors' keys that choose between other keys, or give a setting in another form."""

import json
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from greenroom.character.environment import Environment
from greenroom.character.validation import Implied, from_environment
from greenroom.core.errors import GreenroomError
from greenroom.core.settings import Env, Settings, Words

ProviderName = Literal["auto", "chatbase", "openrouter", "groq", "ollama", "openai", "grok", "gemini", "local"]
_MOCK = "MOCK_MOLTBOOK_BASE_URL"


def _json_list(value: Any) -> Any:
    if not (isinstance(value, str) and value.startswith("[")):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise ValueError('expected ["one/model", "another"], or names with commas between them') from None


class Switches(Settings):
    provider: Annotated[ProviderName, BeforeValidator(str.lower), Env("MOLTBOOK_LLM_PROVIDER")] = "auto"
    """The provider of a character that names no `model`."""
    gemini: Annotated[bool | None, Env("USE_GEMINI")] = None
    """True chooses Gemini. False passes it over though its key is set."""
    openrouter: Annotated[bool | None, Env("USE_OPENROUTER")] = None
    """The same for OpenRouter, which comes second."""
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
    openai_fallback: Annotated[bool, Env("MOLTBOOK_LLM_AUTO_FALLBACK_TO_OPENAI")] = False
    """Makes OpenAI the `fallback_model`, if its key is set."""
    test_mode: Annotated[bool, Env("IS_TEST_MOLTBOOK_MODE")] = False
    """Uses the mock address in place of Moltbook's."""
    mock_url: Annotated[str, Env(_MOCK)] = ""
    """That address, which must be on this machine."""
    mention_milliseconds: Annotated[float | None, Env("MENTION_POLLING_INTERVAL")] = Field(default=None, ge=1000)
    """Gives `x.poll_seconds`, in milliseconds."""

    @classmethod
    def read(cls, environment: Environment, character_id: str) -> "Switches":
        return from_environment(cls, environment, character_id)

    @property
    def chosen(self) -> str | None:
        if self.provider != "auto":
            return self.provider
        asked = {"gemini": self.gemini, "openrouter": self.openrouter, "ollama": self.ollama_proxy}
        return next((name for name, is_on in asked.items() if is_on), None)

    @property
    def refused(self) -> set[str]:
        return {name for name, is_on in (("gemini", self.gemini), ("openrouter", self.openrouter)) if is_on is False}


def reports_are_an_example(environment: Environment) -> bool:
    """moltbook-local-agent's example file turns reports on, to a made-up address."""
    return "EMAIL_TO" in environment.placeholders and not environment.get("EMAIL_TO", "EMAIL_MOLTBOOK_AGENT_OWNER")


def implied_settings(environment: Environment, character_id: str) -> dict[str, list[Implied]]:
    """By section, with the character's own settings under the empty name."""
    switches, implied = Switches.read(environment, character_id), {}
    if switches.test_mode:
        if not switches.mock_url:
            raise GreenroomError(f"IS_TEST_MOLTBOOK_MODE is on, so set {_MOCK} in .env, or turn it off to go live.")
        implied["moltbook"] = [Implied(("base_url",), switches.mock_url, _MOCK)]
    if switches.mention_milliseconds and not environment.get("X_POLL_SECONDS", character_id=character_id):
        implied["x"] = [Implied(("poll_seconds",), switches.mention_milliseconds / 1000, "MENTION_POLLING_INTERVAL")]
    if switches.openai_fallback and environment.get("OPENAI_API_KEY", character_id=character_id):
        implied[""] = [Implied(("fallback_model",), "openai", "MOLTBOOK_LLM_AUTO_FALLBACK_TO_OPENAI")]
    if reports_are_an_example(environment):
        implied["mail"] = [Implied(("reports",), False, "EMAIL_TO")]
    return implied
