"""Reads a Puppet Engine persona by what its author meant, since that program never checked one."""

import difflib
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import AliasChoices, ValidationError

from greenroom.character.validation import nested_model, suggestion
from greenroom.compat import loose
from greenroom.compat.puppet.fields import Block, Bond, InitialMemory, PuppetFields
from greenroom.core.flaws import first_flaw
from greenroom.core.text import one_line

Place = tuple[str, ...]
_ABOUT = frozenset(
    """about age appearance background backstory behaviors beliefs bio biography catchphrases character dislikes
    expertise fears flaws gender goals guidelines habits history hobbies humor humour identity instructions interests
    knowledge likes location lore mannerisms mission mood motivation motivations occupation opinions origin persona
    personality philosophy phrases profession pronouns purpose quirks role rules skills speech story style tagline
    themes tone topics traits values voice worldview""".split()
)
"""A field describes the character if its name holds one of these. Another may hold what is private."""
_NOT_ABOUT = frozenset("owner admin internal private creator wallet trading id url file path".split())
_DESCRIBING = ("personality", "style_guide")
_CHARACTERS_A_WORD = {"typical_post_length": 6, "max_post_length": 8}
_FEWEST_CHARACTERS = {"typical_post_length": 20, "max_post_length": 30}
_MOST_WORDS = 50
_LENGTHS, _FORMATTING = ("behavior", "content_preferences"), ("style_guide", "formatting")
_GAPS = ("min_hours_between_posts", "max_hours_between_posts")
_PERSON = ("target_agent_id", "agent_id", "id", "agent", "handle", "name", "target")
_READERS: Mapping[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("reply_probability", "quote_tweet_probability", "like_probability"), loose.share),
    **dict.fromkeys(("sentiment", "familiarity", "trust"), loose.standing),
    **dict.fromkeys(_GAPS, loose.hours),
    "link_sharing_frequency": loose.share,
    "peak_posting_hours": loose.hours_of_day,
    "max_thread_length": lambda value: min(int(max(numbers)), 25) if (numbers := loose.numbers_in(value)) else None,
    **dict.fromkeys(("uses_hashtags", "uses_emojis"), lambda value: False if loose.share(value) == 0 else None),
}


@cache
def _names(shape: type[Block]) -> Mapping[str, str]:
    """Each field, by every name that it goes by."""
    aliases = {name: each.validation_alias for name, each in shape.model_fields.items()}
    others = {
        loose.snake_case(other): name
        for name, alias in aliases.items()
        for other in (alias.choices if isinstance(alias, AliasChoices) else ())
    }
    return others | {name: name for name in aliases}


def _places(shape: type[Block], place: Place = ()) -> Iterator[tuple[str, tuple[Place, type[Block]]]]:
    for written, name in _names(shape).items():
        yield written, (place, shape)
        if (inner := nested_model(shape, name)) and issubclass(inner, Block) and name != "twitter_credentials":
            yield from _places(inner, (*place, name))


@cache
def _homes() -> Mapping[str, tuple[Place, type[Block]]]:
    """The block in which each field belongs."""
    return dict(_places(PuppetFields))


def _shown(value: Any) -> str:
    return one_line(json.dumps(value, ensure_ascii=False, default=str), 80)


def _describes(place: Place, name: str, value: Any) -> bool:
    if not _NOT_ABOUT.isdisjoint(name.split("_")):
        return False
    if place[:1] == ("behavior",):
        return isinstance(value, str | list) and not loose.numbers_in(value)
    return place[0] in _DESCRIBING if place else not _ABOUT.isdisjoint(name.split("_"))


def _objection(shape: type[Block], name: str, value: Any) -> str | None:
    try:
        shape.model_validate({name: value})
    except ValidationError as failure:
        return first_flaw(failure).problem
    return None


@dataclass
class Interpretation:
    siblings: Collection[str] = ()
    """Other names that may stand at the top of the file."""
    prose: list[tuple[str, str]] = field(default_factory=list)
    """What no setting can hold, as labels and texts for the persona."""
    notices: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """The paths of the fields that have no effect."""
    faults: list[str] = field(default_factory=list)
    """What is wrong with each of those whose value could not be understood."""
    _blocks: dict[Place, dict[str, Any]] = field(default_factory=dict)

    def read(self, written: Mapping[str, Any]) -> PuppetFields:
        self._block(PuppetFields, (), written, "")
        self._lengths(self._blocks.get(_LENGTHS, {}))
        timing = self._blocks.get(("behavior", "post_frequency"), {})
        if all(name in timing for name in _GAPS) and float(timing[_GAPS[0]]) > float(timing[_GAPS[1]]):
            timing |= {name: timing[other] for name, other in zip(_GAPS, _GAPS[::-1], strict=True)}
            self.notices.append(f"`{_GAPS[0]}` is above `{_GAPS[1]}`, so the two were swapped.")
        nested: dict[str, Any] = {}
        for place, values in self._blocks.items():
            holder = nested
            for name in place:
                holder = holder.setdefault(name, {})
            holder |= values
        return PuppetFields.model_validate(nested)

    def _pass_over(self, path: str, why: str = "") -> None:
        self.unread.append(path)
        self.notices.append(f"`{path}` has no effect.{why}")

    def _tell(self, path: str, value: Any, label: str = "") -> None:
        if text := loose.as_text(value):
            self.prose.append((label or loose.label_of(path.rpartition(".")[2]), text))
            self.notices.append(f"`{path}` was read as description, and is in the persona.")

    def _block(self, shape: type[Block], place: Place, written: Mapping[str, Any], prefix: str) -> None:
        given = {key: value for key, value in written.items() if value not in (None, "", [], {})}
        # A field in its proper place outranks a stray one.
        for key in sorted(given, key=lambda key: loose.snake_case(key) not in _names(shape)):
            name, value, path = loose.snake_case(key), given[key], f"{prefix}{key}"
            home, owner = _homes().get(name, ((), None))
            if name in _names(shape):
                self._field(shape, place, _names(shape)[name], value, path)
            elif place == ("twitter_credentials",) or loose.is_private(name):
                self._pass_over(path, suggestion(name, shape.model_fields))
            elif owner and _names(owner)[name] not in self._blocks.get(home, {}):
                self.notices.append(f"`{path}` was read as `{'.'.join((*home, _names(owner)[name]))}`.")
                self._field(owner, home, _names(owner)[name], value, path)
            elif difflib.get_close_matches(name, shape.model_fields, cutoff=0.88):
                self._pass_over(path, suggestion(name, shape.model_fields))
            elif place == ("initial_memory",) and isinstance(value, list | str):
                self._field(shape, place, "recent_events", value, path)
                self.notices.append(f"`{path}` was read as memories.")
            elif _describes(place, name, value):
                self._tell(path, value)
            else:
                self._pass_over(path, suggestion(name, [*shape.model_fields, *(() if place else self.siblings)]))

    def _field(self, shape: type[Block], place: Place, name: str, value: Any, path: str) -> None:
        values = self._blocks.setdefault(place, {})
        if (inner := nested_model(shape, name)) and issubclass(inner, Block):
            self._inner(inner, (*place, name), value, path)
        elif name == "relationships":
            values[name] = {person: self._bond(bond, f"{path}.{person}") for person, bond in self._people(value, path)}
        elif name in _CHARACTERS_A_WORD:
            values[name] = path, value
        elif name in ("core_memories", "recent_events"):
            values.setdefault(name, []).append(value)
        elif (meant := self._meant(shape, name, value, path)) is not None:
            values[name] = meant
        elif place == _FORMATTING:
            self._tell(path, value, loose.label_of(name.removeprefix("uses_")))

    def _meant(self, shape: type[Block], name: str, value: Any, path: str) -> Any:
        if name == "timezone":
            meant, objection = loose.time_zone(value), "not a time zone. Use a name such as Europe/Paris"
        elif found := _objection(shape, name, value):
            meant, objection = _READERS[name](value) if name in _READERS else None, found
        else:
            return value
        if meant is not None and not _objection(shape, name, meant):
            if meant != value:
                self.notices.append(f"`{path}`: {_shown(value)} was read as {_shown(meant)}.")
            return meant
        if _homes().get(name, ((),))[0] != _FORMATTING:
            self._pass_over(path, f" {objection[0].upper()}{objection[1:]}.")
            self.faults.append(f"{path}: {objection}.")
        return None

    def _inner(self, shape: type[Block], place: Place, value: Any, path: str) -> None:
        if isinstance(value, Mapping):
            self._block(shape, place, value, f"{path}.")
        elif place == ("initial_memory",):
            for item in value if isinstance(value, list) else [value]:
                kind = str(item.get("type", "core") if isinstance(item, Mapping) else "core").casefold()
                self._field(shape, place, "core_memories" if "core" in kind else "recent_events", item, path)
            self.notices.append(f"`{path}` was read as a list of memories, which are core unless their `type` differs.")
        elif place[0] in _DESCRIBING or place == ("behavior",):
            self._tell(path, value)
        else:
            self._pass_over(path, f" It should hold fields such as `{next(iter(shape.model_fields))}`.")

    def _people(self, value: Any, path: str) -> Iterator[tuple[str, Any]]:
        if isinstance(value, Mapping):
            yield from ((str(person), bond) for person, bond in value.items())
            return
        for item in value if isinstance(value, list) else [value]:
            named = {loose.snake_case(key): each for key, each in item.items()} if isinstance(item, Mapping) else {}
            if person := next((named[key] for key in _PERSON if named.get(key)), None):
                yield str(person), item
            else:
                self._field(InitialMemory, ("initial_memory",), "core_memories", item, path)
                self.notices.append(f"`{path}`: an entry without an `id` was read as a memory.")

    def _bond(self, written: Any, path: str) -> dict[str, Any]:
        """Whatever is not one of the three figures is a note on the person."""
        bond: dict[str, Any] = {"notes": []}
        for key, value in (written if isinstance(written, Mapping) else {"notes": written}).items():
            name = loose.snake_case(key)
            if name in _READERS and (loose.numbers_in(value) or loose.share(value) is not None):
                bond[name] = self._meant(Bond, name, value, f"{path}.{key}")
            elif name in ("notes", "description", "shared_experiences", "recent_interactions"):
                bond["notes"].append(value)
            elif name not in (*_PERSON, "last_interaction_date"):
                bond["notes"].append({key: value})
        return bond

    def _lengths(self, values: dict[str, Any]) -> None:
        """Turns lengths into characters. One that is too small for a post counts words, and so does one near it."""
        written = {name: values.pop(name) for name in _CHARACTERS_A_WORD if name in values}
        numbers = {name: max(loose.numbers_in(value), default=0) for name, (_, value) in written.items()}
        counts_words = any(0 < number < _FEWEST_CHARACTERS[name] for name, number in numbers.items())
        for name, (path, value) in written.items():
            number, unit = round(numbers[name]), loose.as_text(value).casefold()
            if number <= 0 or re.search("sentence|line|paragraph", unit):
                self._tell(path, value if re.search(r"[^\W\d]", unit) else None)
            elif "word" in unit or (counts_words and number <= _MOST_WORDS):
                values[name] = max(number * _CHARACTERS_A_WORD[name], _FEWEST_CHARACTERS[name])
                self.prose.append((loose.label_of(name), f"{number} words"))
                self.notices.append(f"`{path}`: {_shown(value)} was read as words, or {values[name]} characters.")
            else:
                values[name] = max(number, _FEWEST_CHARACTERS[name])
                if values[name] not in (value, numbers[name]):
                    self.notices.append(f"`{path}`: {_shown(value)} was read as {values[name]} characters.")
