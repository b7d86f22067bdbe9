"""Puppet Engine's characters: its JSON files, and its fields wherever they are written."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from greenroom.character.unvalidated import RawCharacter
from greenroom.character.validation import suggestion, validate
from greenroom.compat.commented_json import read_commented_json
from greenroom.compat.puppet.fields import Bond, PuppetFields
from greenroom.compat.puppet.persona import described
from greenroom.compat.puppet.trading import trading, unread_trading
from greenroom.core.errors import GreenroomError

_ID = re.compile(r"[^\W_][\w.-]{0,63}")
_HEDGE = re.compile(
    r"\b(?:mostly|mainly|usually|often|occasional\w*|sometimes|rare\w*|except|emphasis|mix\w*|random\w*|never|not"
    r"|but|with|for|or|avoid\w*)\b"
)


def read_puppet(path: Path, known: Collection[str]) -> RawCharacter:
    """Reads a JSON character. `known` are Greenroom's own settings, which may stand beside Puppet Engine's."""
    fields = read_commented_json(path)
    if not isinstance(fields, dict):
        raise GreenroomError(f'{path}: expected one object, such as {{"id": "ada", "name": "Ada"}}')
    character_id = fields.pop("id", None)
    if character_id is None:
        raise GreenroomError(f'{path}: id: missing. Add a line such as "id": "{path.stem}".')
    if not isinstance(character_id, str | int) or not _ID.fullmatch(str(character_id)):
        raise GreenroomError(f"{path}: id: use up to 64 letters, digits, dots, hyphens and underscores.")
    known = {*known, *PuppetFields.model_fields}
    notices = [f"`{name}` has no effect.{suggestion(name, known)}" for name in fields if name not in known]
    # Such a character lives on X and has random events, unless it says otherwise.
    usual = {"x": {}, "events": {"random": True}}
    settings = overlaid(usual, {name: value for name, value in fields.items() if name in known})
    persona = f"You are {fields.get('name') or character_id}. {fields.get('description') or ''}".strip()
    return RawCharacter(
        str(character_id), "" if fields.get("custom_system_prompt") else persona, settings, notices=notices
    )


def translated(raw: RawCharacter, path: Path) -> RawCharacter:
    """Turns Puppet Engine's fields into a persona, settings and secrets. Our own names outrank them."""
    theirs = {name: value for name, value in raw.settings.items() if name in PuppetFields.model_fields}
    if not theirs:
        return raw
    fields = validate(PuppetFields, theirs, where=path)
    ours = {name: value for name, value in raw.settings.items() if name not in theirs}
    trading_settings, trading_secrets = trading(fields)
    keys = fields.twitter_credentials
    secrets = {f"TWITTER_{name.upper()}": getattr(keys, name) for name in type(keys).model_fields}
    voice = fields.custom_system_prompt or described(fields.personality, fields.style_guide)
    return replace(
        raw,
        persona="\n".join(filter(None, (raw.persona, voice))),
        settings=overlaid(_given(_settings(fields)) | dict(trading_settings), ours),
        secrets={name: value for name, value in {**secrets, **trading_secrets}.items() if value},
        notices=[*raw.notices, *fields.unread(), *unread_trading(fields)],
    )


def _settings(fields: PuppetFields) -> dict[str, Any]:
    guide, memory, behavior = fields.style_guide, fields.initial_memory, fields.behavior
    timing, chances, content = behavior.post_frequency, behavior.interaction_patterns, behavior.content_preferences
    return {
        "model": fields.llm_provider,
        "interests": fields.personality.interests,
        "style": {
            "hashtags": guide.formatting.uses_hashtags,
            "emoji": guide.formatting.uses_emojis,
            "capitalization": _letter_case(guide.formatting.capitalization),
            "hyphens": False if guide.formatting.avoid_hyphens else None,
            "max_length": content.max_post_length,
            "avoid_topics": guide.topics_to_avoid,
            "avoid_words": guide.vocabulary.avoid_terms,
            "rotating_prompts": fields.rotating_system_prompts,
        },
        "memory": {"core": memory.core_memories, "events": memory.recent_events},
        "relationships": {
            "initial": {re.sub("^@", "x:", person): _bond(bond) for person, bond in memory.relationships.items()}
        },
        "posting": {
            "min_hours": timing.min_hours_between_posts,
            "max_hours": timing.max_hours_between_posts,
            "peak_hours": timing.peak_posting_hours,
        },
        "x": {
            "reply_probability": chances.reply_probability,
            "quote_probability": chances.quote_tweet_probability,
            "like_probability": chances.like_probability,
            "max_thread_length": None if content.max_thread_length is None else max(content.max_thread_length, 1),
            "typical_post_length": content.typical_post_length,
            "link_probability": content.link_sharing_frequency,
        },
    }


def _bond(bond: Bond) -> dict[str, Any]:
    notes = (*bond.description, *bond.notes, *bond.shared, *bond.recent)
    return {"sentiment": bond.sentiment, "familiarity": bond.familiarity, "trust": bond.trust, "notes": notes}


def _letter_case(description: str) -> str | None:
    """The rule that a description of case gives if it leaves no room. The others are left to the model."""
    text = description.casefold()
    if _HEDGE.search(text):
        return None
    if re.search(r"lower[ -]?case|no cap(?:s|ital)", text):
        return "lower"
    return "upper" if re.search(r"upper[ -]?case|all[ -]cap(?:s|ital)", text) else None


def _given(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings without what was left out. 0 and false are kept."""
    pruned = {name: _given(value) if isinstance(value, Mapping) else value for name, value in settings.items()}
    return {name: value for name, value in pruned.items() if value not in (None, "", (), {})}


def overlaid(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in changes.items():
        if not isinstance(merged.get(name), Mapping):
            merged[name] = merged.get(name) if value is None else value
        elif isinstance(value, Mapping):
            merged[name] = overlaid(merged[name], value)
        elif value is not None and value is not True:
            merged[name] = value
    return merged
