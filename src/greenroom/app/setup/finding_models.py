"""Which models a new character could use."""

from functools import partial

from pydantic import BaseModel, ValidationError

from greenroom.character.home import Home
from greenroom.core.errors import ServiceError
from greenroom.core.http import Http
from greenroom.models.providers import PROVIDERS, Providers

_PATIENCE_SECONDS = 2.0


class _Details(BaseModel):
    family: str = ""


class _Tag(BaseModel):
    name: str
    details: _Details = _Details()
    remote_host: str = ""

    @property
    def writes_here(self) -> bool:
        """Whether it is neither an embedding model, nor one that sends every prompt to Ollama's cloud."""
        return not ("embed" in self.name or "bert" in self.details.family or self.remote_host)


class _Tags(BaseModel):
    models: list[_Tag]


def has_provider(home: Home, character_id: str) -> bool:
    lookup = partial(home.environment.get, character_id=character_id)
    return any(provider.is_configured(lookup) for provider in PROVIDERS.values())


async def ollama_models(home: Home, character_id: str) -> list[str] | None:
    """Ollama's models as `ollama:NAME`, newest first. None if nothing answers at the address that a run uses."""
    http = Http(environment=home.environment.values)
    try:
        server = Providers(home.environment, http, home.path).resolve("ollama:any", character_id).queue
        reply = await http.request("GET", f"{server.removesuffix('/v1')}/api/tags", seconds=_PATIENCE_SECONDS)
        return [f"ollama:{tag.name}" for tag in _Tags.model_validate(reply.json).models if tag.writes_here]
    except (ServiceError, ValidationError):
        return None
    finally:
        await http.close()
