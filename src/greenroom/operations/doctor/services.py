"""Asks each model one trivial question, and each service who the account is."""

import asyncio
from pathlib import Path

from pydantic import BaseModel

from greenroom.character.actor import Link
from greenroom.core.errors import AccountProblem, GreenroomError, RateLimited, Suspended
from greenroom.models.backend import ModelDown, Request
from greenroom.models.embedded import Embedded
from greenroom.models.providers import Model
from greenroom.models.schema import strict_schema
from greenroom.operations.doctor.findings import Finding, explained, fail, note, ok

_MODEL_SECONDS = 120
_ANSWER_TOKENS = 20


class _Ready(BaseModel):
    ready: bool


def _check_embedded(about: str, name: str, home: Path) -> Finding:
    """It is neither loaded nor fetched, which would take gigabytes."""
    path = home / Path(source := name.partition(":")[2]).expanduser()
    if path.is_file() or (path / "config.json").is_file():
        return ok(about, f"{name} is on the disk.")
    from huggingface_hub import try_to_load_from_cache

    is_hub_id = source.count("/") == 1 and source[0].isalnum() and not (path.exists() or path.suffix == ".gguf")
    try:
        config = try_to_load_from_cache(source, "config.json") if is_hub_id else None
    except ValueError:
        is_hub_id = False
    if not is_hub_id:
        return fail(
            about, f"there is no model at {path}.", "`local:` takes a Hugging Face id, a folder or a GGUF file."
        )
    is_here = isinstance(config, str) and any(Path(config).parent.glob("*.safetensors"))
    state = "is downloaded" if is_here else "is not here yet, and its first use downloads it"
    return note(about, f"{name} {state}.", "For a live account, name an 8B or hosted model with `model:`.")


async def check_model(about: str, model: Model, home: Path) -> Finding:
    if isinstance(model.backend, Embedded):
        return _check_embedded(about, model.name, home)
    question = 'Answer with this JSON: {"ready": true}'
    request = Request(
        [{"role": "user", "content": question}], strict_schema(_Ready), _ANSWER_TOKENS + model.extra_tokens
    )
    try:
        async with asyncio.timeout(_MODEL_SECONDS):
            await model.backend.complete(request)
    except TimeoutError:
        return fail(about, f"{model.name} gave no answer in {_MODEL_SECONDS} s.", "Choose a smaller or hosted model.")
    except ModelDown as error:
        return explained(about, error, "Try again later, or name another model with `model:`.")
    return ok(about, f"{model.name} answers.")


async def check_account(link: Link) -> Finding:
    try:
        standing = await link.connection.check()
    except Suspended as error:
        return fail(link.account, error, "Settle it with the service, then run `greenroom unfreeze`.")
    except RateLimited as error:
        return note(link.account, f"not checked: {error}", "Try again later.")
    except AccountProblem as error:
        return explained(link.account, error, f"Check the account at the service, and its {link.name} keys in .env.")
    except GreenroomError as error:
        return fail(link.account, error, f"Check the network and the {link.name} address, or try again later.")
    return ok(link.account, f"signed in as {standing.handle}." if standing.handle else "ready.")
