"""ZerePy's agent files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from greenroom.compat.folders import as_id
from greenroom.compat.history.reading import Row, parsed_as
from greenroom.compat.importing.contents import ImportedCharacter, SourceContents, listed, paragraphs
from greenroom.compat.loose import Text, Texts, as_examples, numbers_in
from greenroom.core.clock import DAY, MINUTE
from greenroom.core.text import one_line

KIND = "ZerePy agent"
_FATES = {"name": "name", "bio": "the persona", "traits": "the persona", "examples": "examples"}
_LOSSES = {
    "example_accounts": "other people's posts are not fetched. Put some that you like under `examples`",
    "loop_delay": "`sessions.minutes` sets the time between sessions",
    "config": "a network is on once its keys are in .env, and `model` chooses the model",
    "tasks": "the character chooses what to do, within its limits",
    **dict.fromkeys(("use_time_based_weights", "time_based_multipliers"), "see `posting.peak_hours` and `quiet_hours`"),
}
_OWN_FIELDS = ("example_accounts", "loop_delay", "tasks", "use_time_based_weights", "time_based_multipliers")


class _Agent(Row):
    name: Text = ""
    bio: Texts = ()
    traits: Texts = ()
    examples: Texts = ()
    config: Any = None


def is_zerepy(fields: Mapping[str, Any]) -> bool:
    has_voice = "bio" in fields or "traits" in fields
    return has_voice and (any(name in fields for name in _OWN_FIELDS) or {"bio", "traits"} <= fields.keys())


def read_zerepy(fields: Mapping[str, Any], path: Path, contents: SourceContents) -> ImportedCharacter:
    agent = parsed_as(_Agent, fields, path)
    contents.account_for(fields, _FATES, _LOSSES)
    name = agent.name or path.stem
    settings: dict[str, Any] = {
        "name": name,
        "description": one_line(next(iter(agent.bio), ""), 200),
        "examples": as_examples(agent.examples),
    }
    for connection in agent.config if isinstance(agent.config, list) else ():
        if isinstance(connection, Mapping) and connection.get("name") == "twitter":
            settings["x"], contents.mapped["config: twitter"] = {"enabled": True}, "x"
            for seconds in (each for each in numbers_in(connection.get("tweet_interval")) if MINUTE <= each < 99 * DAY):
                settings["posting"] = {"interval": f"{seconds / MINUTE:g}m"}
                contents.mapped["config: tweet_interval"] = "posting.interval"
    return ImportedCharacter(
        as_id(name),
        paragraphs(f"You are {name}.", "\n".join(agent.bio), listed("Your traits", agent.traits)),
        {key: value for key, value in settings.items() if value},
        written=fields,
    )
