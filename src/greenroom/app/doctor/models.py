"""Asks each model what a step, or a review, would ask it."""

import asyncio
from pathlib import Path
from typing import Any

from greenroom.app.doctor.findings import Finding, explained, fail, note, ok
from greenroom.character.actor import Actor
from greenroom.core.errors import GreenroomError, ServiceError
from greenroom.core.observation import Kind, Observation
from greenroom.core.tool import PASS
from greenroom.loop.offers import Offer
from greenroom.loop.prompting.gathering import is_open_for
from greenroom.loop.prompting.prompt import Prompt, Setting
from greenroom.loop.reviewing.reviewer import question_about, reviewer_warnings
from greenroom.loop.runtime import Runtime
from greenroom.models import embeddings
from greenroom.models.asking import Question
from greenroom.models.backend import ModelDown
from greenroom.models.budget import UNLISTED_PRICES, Usage, listed_price
from greenroom.models.embedded.backend import SPELLINGS, Embedded
from greenroom.models.endpoint import dig
from greenroom.models.providers import Model

_ANOTHER = "Name another model with `{}:`."
_SAMPLE = Observation(
    key="doctor:sample",
    kind=Kind.FIND,
    tools=(),
    heading="Post by ada",
    author="ada",
    text="What is one habit that has served you well?",
)


def _check_embedded(about: str, name: str, home: Path) -> Finding:
    """Checks the embedded model without loading or fetching it, which would take gigabytes."""
    from greenroom.models.embedded.files import place_of
    from greenroom.models.embedded.layout import Layout, Unsupported

    path = home / Path(source := name.partition(":")[2]).expanduser()
    try:
        is_ready = place_of(source, home).exists()
        if path.is_dir():
            Layout(path)
    except (OSError, ValueError, Unsupported) as error:
        return fail(about, f"{error}.", SPELLINGS)
    if path.exists():
        return ok(about, f"{name} is on the disk.")
    state = "is downloaded" if is_ready else "is not ready yet, and its first use downloads it and converts it"
    return note(about, f"{name} {state}.", "For a live account, name an 8B or hosted model with `model:`.")


async def _question(actor: Actor, model: Model, now: float, setting: str) -> Question[Any]:
    """What a step or a review asks about a sample post, with the first of the character's tools that writes a text."""
    tools = (tool for tool in actor.tools.values() if tool.text and not tool.chosen)
    prompt = Prompt(
        actor.character,
        _SAMPLE,
        [Offer(next(tools, PASS), {})],
        Setting(now, await is_open_for(actor.character, model)),
    )
    if setting == "reviewer":
        return question_about(prompt, prompt.offers[0].tool)
    return Question("doctor", prompt.messages(), prompt.schema, prompt.parse, prompt.label, prompt.max_tokens)


async def _is_delisted(model: Model) -> bool:
    """Whether the provider has a list that lacks the model. An alias is listed under a longer name."""
    if not (listing := model.listing):
        return False
    try:
        entries = dig((await listing.http.request("GET", listing.url, headers=listing.headers)).json, "data")
    except ServiceError:
        return False
    if not (entries and isinstance(entries, list)):
        return False
    name = model.name.partition(":")[2].removesuffix("-latest")
    listed = (str(dig(entry, "id")).removeprefix("models/") for entry in entries)
    return not any(each == name or each.startswith((f"{name}-2", f"{name}:")) for each in listed)


async def _check(runtime: Runtime, about: str, actor: Actor, model: Model, setting: str = "model") -> list[Finding]:
    another = _ANOTHER.format(setting)
    if isinstance(model.backend, Embedded):
        return [_check_embedded(about, model.name, runtime.surroundings.home)]
    try:
        answer = await runtime.models.ask(
            actor.character, await _question(actor, model, runtime.clock.now(), setting), only=model
        )
        problem = answer.problem and f"{model.name} gave no usable answer: {answer.problem}"
        found = explained(about, problem, another) if problem else ok(about, f"{model.name} answers.")
    except ModelDown as error:
        found = explained(about, error, f"Try again later, or name another model with `{setting}:`.")
    if await _is_delisted(model):
        gone = f"{model.name} is not among the models that the provider lists, so it may be retired or misspelt."
        if found.status == "fail":
            return [fail(about, f"{gone} {found.message}", another)]
        return [found, note(about, gone, another)]
    has_own_price = actor.character.settings.budget.dollars_per_million_tokens is not None
    if model.is_paid and not has_own_price and listed_price(model, Usage(1)) is None:
        guess = "{} has no known price, so a million tokens count as ${} read and ${} written."
        return [
            found,
            note(about, guess.format(model.name, *UNLISTED_PRICES), "Set budget.dollars_per_million_tokens."),
        ]
    return [found]


async def check_models(runtime: Runtime) -> list[Finding]:
    """Tries each model once for each temperature, for the character with the longest persona."""
    users: dict[tuple[int, str, float | None], tuple[Model, list[Actor]]] = {}
    found = []
    for actor in runtime.cast.values():
        character = actor.character
        try:
            models = [("model", model) for model in runtime.models.of(character)]
            models += [("reviewer", runtime.models.reviewer_of(character))] if character.is_reviewed else []
        except GreenroomError:
            continue  # told as the character's hindrance
        found += [note(actor.id, warning) for warning in await reviewer_warnings(runtime.models, character)]
        for setting, model in models:
            users.setdefault((id(model), setting, character.settings.temperature), (model, []))[1].append(actor)
    checks = []
    for (_, setting, _), (model, actors) in users.items():
        about = f"{setting} of {', '.join(actor.id for actor in actors)}"
        checks.append(
            _check(runtime, about, max(actors, key=lambda actor: len(actor.character.persona)), model, setting)
        )
    found += [finding for findings in await asyncio.gather(*checks) for finding in findings]
    return found + await _check_embeddings(runtime)


async def _check_embeddings(runtime: Runtime) -> list[Finding]:
    found = []
    if runtime.cast and await (standard := embeddings.MiniLM()).embed(["Hello."]) is None:
        found.append(note("embeddings", standard.problem or "", embeddings.FIX))
    elif not embeddings.is_accelerated():
        slower = "ONNX Runtime is not installed, so they are made in NumPy, which is several times slower."
        found.append(note("embeddings", slower, "The extra `local` brings it, where it has a build."))
    if (chosen := runtime.embedder) is not chosen.standard and await chosen.embed(["Hello."]) is None:
        found.append(note("embeddings", chosen.problem or "", "Check GREENROOM_EMBEDDING_MODEL in .env."))
    return found
