"""Puppet Engine's characters: its JSON files, and its fields wherever they are written."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from greenroom.character.environment import is_placeholder
from greenroom.character.unvalidated import RawCharacter
from greenroom.compat.commented_json import read_commented_json, repeat_notices
from greenroom.compat.loose import as_examples, as_text
from greenroom.compat.puppet.fields import PuppetFields
from greenroom.compat.puppet.interpreting import Interpretation
from greenroom.compat.puppet.persona import described, labelled
from greenroom.compat.puppet.trading import trading, unread_trading
from greenroom.core.errors import GreenroomError
from greenroom.features.memory.settings import MemorySettings
from greenroom.features.mood.moods import MoodSettings
from greenroom.features.relationships.records import RelationshipSettings
from greenroom.features.style.settings import StyleSettings

_ID = re.compile(r"[^\W_][\w.-]{0,63}")
_HEDGE = re.compile(
    r"\b(?:mostly|mainly|usually|often|occasional\w*|sometimes|rare\w*|except|emphasis|mix\w*|random\w*|never|not"
    r"|but|with|for|or|avoid\w*)\b"
)
_VOICE_SECTIONS: Mapping[str, type[BaseModel]] = {
    "style": StyleSettings,
    "mood": MoodSettings,
    "memory": MemorySettings,
    "relationships": RelationshipSettings,
}


@dataclass(frozen=True)
class Translation:
    character: RawCharacter
    unread: Sequence[str] = ()
    """The paths of the fields that have no effect."""
    faults: Sequence[str] = ()


def is_id(value: object) -> bool:
    return isinstance(value, str | int) and bool(_ID.fullmatch(str(value).strip()))


def _is_ours(name: str, value: Any, known: Collection[str]) -> bool:
    """Whether a field is one of our settings, rather than prose under the same name, such as `"mood": "sunny"`."""
    if (section := _VOICE_SECTIONS.get(name)) and value and value is not True:
        return isinstance(value, Mapping) and not section.model_fields.keys().isdisjoint(value)
    if name in ("examples", "interests") and value and not isinstance(value, str):
        return isinstance(value, list) and all(isinstance(each, str) and each for each in value)
    return name in known


def read_puppet(path: Path, known: Collection[str]) -> RawCharacter:
    """Reads a JSON character. `known` are Greenroom's own settings, which may stand beside Puppet Engine's."""
    repeated: list[str] = []
    fields = read_commented_json(path, repeated=repeated)
    if not isinstance(fields, dict):
        raise GreenroomError(f'{path}: expected one object, such as {{"id": "ada", "name": "Ada"}}')
    for name in (name for name in repeated if name in known and name in fields):
        raise GreenroomError(f"{path}: `{name}` is set twice")
    if fields.get("id") is None:
        raise GreenroomError(
            f'{path}: id: missing. Add a line such as "id": "{path.stem}", '
            "or bring in another program's file with `greenroom import`."
        )
    if not is_id(fields["id"]):
        raise GreenroomError(f"{path}: id: use up to 64 letters, digits, dots, hyphens and underscores.")
    raw = from_fields(fields, known).character
    return replace(raw, notices=[*repeat_notices(repeated), *raw.notices])


def from_fields(fields: Mapping[str, Any], known: Collection[str]) -> Translation:
    given = {name: value for name, value in fields.items() if name != "id"}
    given |= {name: as_text(given[name]) for name in ("name", "description") if name in given}
    ours = {name: value for name, value in given.items() if _is_ours(name, value, known)}
    # Such a character lives on X and has random events, unless it says otherwise.
    raw = RawCharacter(str(fields["id"]).strip(), "", overlaid({"x": {}, "events": {"random": True}}, ours))
    introduction = f"You are {given.get('name') or raw.id}. {given.get('description') or ''}".strip()
    return _translate(raw, {name: value for name, value in given.items() if name not in ours}, introduction, known)


def translated(raw: RawCharacter) -> RawCharacter:
    """A character whose front matter may hold Puppet Engine's fields."""
    theirs = {name: value for name, value in raw.settings.items() if name in PuppetFields.model_fields}
    ours = {name: value for name, value in raw.settings.items() if name not in theirs}
    return _translate(replace(raw, settings=ours), theirs).character if theirs else raw


def _translate(
    raw: RawCharacter, theirs: Mapping[str, Any], introduction: str = "", known: Collection[str] = ()
) -> Translation:
    """Turns Puppet Engine's fields into a persona, settings and secrets. Our own names outrank them."""
    reading = Interpretation(known)
    fields = reading.read(theirs)
    trading_settings, trading_secrets = trading(fields)
    secrets = {f"TWITTER_{name.upper()}": value for name, value in fields.twitter_credentials} | dict(trading_secrets)
    voice, notices = described(fields.personality, fields.style_guide), [*raw.notices, *reading.notices]
    if fields.custom_system_prompt:
        if voice:
            notices.append("`custom_system_prompt` takes the place of the words in `personality` and `style_guide`.")
        introduction, voice = "", fields.custom_system_prompt
    more = labelled([("Background", fields.background), ("Quirks", fields.quirks), *reading.prose])
    character = replace(
        raw,
        persona="\n".join(filter(None, (raw.persona, introduction, voice, more))),
        settings=overlaid(_given(_settings(fields)) | dict(trading_settings), raw.settings),
        secrets={name: value for name, value in secrets.items() if value and not is_placeholder(value)},
        notices=[*dict.fromkeys([*notices, *unread_trading(fields)])],
    )
    return Translation(character, reading.unread, reading.faults)


def _settings(fields: PuppetFields) -> dict[str, Any]:
    guide, memory, behavior = fields.style_guide, fields.initial_memory, fields.behavior
    timing, chances, content = behavior.post_frequency, behavior.interaction_patterns, behavior.content_preferences
    return {
        "model": fields.llm_provider if ":" in fields.llm_provider else fields.llm_provider.casefold(),
        "examples": as_examples(fields.example_posts),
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
            "initial": {re.sub("^@", "x:", person): dict(bond) for person, bond in memory.relationships.items()}
        },
        "posting": {
            "min_hours": timing.min_hours_between_posts,
            "max_hours": timing.max_hours_between_posts,
            "peak_hours": timing.peak_posting_hours,
            "time_zone": fields.timezone,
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
