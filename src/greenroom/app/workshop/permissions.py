"""What the page may change in a character: its voice freely, and its permissions only downwards.

Two loaded characters are compared, never two texts, so a spelling, an alias or a value from `.env` makes no
difference. A setting that is not known to be harmless stays as it is, a new integration's included.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from greenroom.character.model import Character
from greenroom.core.errors import GreenroomError
from greenroom.core.settings import Leeway
from greenroom.core.tool import Approval
from greenroom.loop.catalogue import Catalogue
from greenroom.models.providers import provider_named

_VOICE = """name description temperature sees_pictures prompting examples language requests interests angles posting
quiet_hours sessions.background_tokens style mood plan relationships topics ranking reflection notes.passages
notes.tokens learning.examples memory.enabled memory.core memory.events memory.recall events.stories events.random
events.post_probability focus.every""".split()
_CEILINGS = """links budget.tokens budget.dollars posting.enabled queue sessions.steps trace_days
notes.enabled notes.files events.enabled events.feeds backstage.enabled""".split()
_FLOORS = "approval_seconds notes.strict disabled_tools sessions.minutes economy.enabled".split()
_MODELS = ("model", "fallback_model")
_BY_STRICTNESS = (Approval.AUTO, Approval.REVIEWED, Approval.MANUAL)
_LEEWAY: Mapping[str, Leeway] = {
    **dict.fromkeys(_VOICE, Leeway.ANY),
    **dict.fromkeys(_CEILINGS, Leeway.LESS),
    **dict.fromkeys(_FLOORS, Leeway.MORE),
    **dict.fromkeys((*_MODELS, "approval", "tool_approval"), Leeway.ANY),  # these have rules of their own
}


class NotFromThePage(GreenroomError):
    pass


def _values(settings: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings:
        yield from _values(value, f"{prefix}{name}.") if isinstance(value, BaseModel) else [(prefix + name, value)]


def settings_of(character: Character) -> dict[str, Any]:
    """Every value, by its dotted path."""
    of_sections = (each for name, section in character.sections.items() for each in _values(section, f"{name}."))
    return dict((*_values(character.settings), *of_sections))


def _is_at_most(value: Any, limit: Any) -> bool:
    if isinstance(value, tuple):
        return set(value) <= set(limit)
    return value is not None and limit is not None and bool(value <= limit)


def _keeps_within(leeway: Leeway | None, before: Any, after: Any) -> bool:
    if leeway is Leeway.LESS:
        return _is_at_most(after, before)
    return leeway is Leeway.ANY or (leeway is Leeway.MORE and _is_at_most(before, after))


def _settings(saved: Character, wanted: Character, catalogue: Catalogue) -> Iterator[tuple[str, str]]:
    leeways, dropped = dict(_LEEWAY), dict[str, Any]()
    for each in catalogue.integrations:
        leeways |= {f"{each.name}.{name}": leeway for name, leeway in {**each.leeway, "enabled": Leeway.LESS}.items()}
        if not wanted.sections[each.name].enabled:  # `name: false` in place of a block takes its settings with it
            dropped |= _values(each.section.model_construct(), f"{each.name}.")
    before = settings_of(saved)
    for path, after in settings_of(wanted).items():
        leeway = leeways.get(path) or leeways.get(path.partition(".")[0])
        is_changed = after not in (before.get(path), dropped.get(path, ...))
        if is_changed and not _keeps_within(leeway, before.get(path), after):
            yield path, "this would permit more" if leeway else "this is no part of the voice"


def _approvals(saved: Character, wanted: Character, catalogue: Catalogue) -> Iterator[tuple[str, str]]:
    rank = _BY_STRICTNESS.index
    if rank(wanted.settings.approval) < rank(saved.settings.approval):
        yield "approval", "this would let more go out unread"
        return
    for tool in catalogue.tools.values():
        if rank(wanted.approval_for(tool)) < rank(saved.approval_for(tool)):
            yield f"tool_approval.{tool.name}", "this would let more go out unread"


def _against_model(saved: Character, spec: str | None) -> str | None:
    if not spec or spec in (saved.settings.model, saved.settings.fallback_model):
        return None
    provider, _, name = (part.strip() for part in spec.partition(":"))
    if not provider_named(provider).base_url and name:
        return "this would load files from the disk or the internet"
    if saved.settings.budget.dollars_per_million_tokens is not None:
        return "another model would be charged at the price that `budget` gives for this one"
    return None


def check_model(saved: Character, spec: str) -> None:
    """For a model that is only tried."""
    if reason := _against_model(saved, spec):
        raise NotFromThePage(f"{spec}: {reason}, so it can be tried only with `greenroom compare`.")


def _models(saved: Character, wanted: Character) -> Iterator[tuple[str, str]]:
    for setting in _MODELS:
        if (spec := getattr(wanted.settings, setting)) == getattr(saved.settings, setting):
            continue
        try:
            reason = _against_model(saved, spec)
        except GreenroomError as error:
            raise GreenroomError(f"{wanted.path.name}: {setting}: {error}") from None
        if reason:
            yield setting, reason
        elif setting == "model" and wanted.is_reviewed and not wanted.settings.reviewer:
            yield "model", "without a `reviewer`, this would also change who approves its texts"


def raised_permissions(saved: Character, wanted: Character, catalogue: Catalogue) -> dict[str, str]:
    """Each change that only the file's owner may make: the setting, and why."""
    identity = [("id", "this would give it another's keys")] if wanted.id != saved.id else []
    keys = [("keys", "these belong in .env")] if wanted.secrets != saved.secrets else []
    rules = (*_approvals(saved, wanted, catalogue), *_settings(saved, wanted, catalogue), *_models(saved, wanted))
    return dict((*identity, *keys, *rules))


def check_permissions(saved: Character, wanted: Character, catalogue: Catalogue) -> None:
    for setting, reason in raised_permissions(saved, wanted, catalogue).items():
        raise NotFromThePage(f"{saved.path.name}: {setting}: {reason}. Change it on the disk, not from the page.")
