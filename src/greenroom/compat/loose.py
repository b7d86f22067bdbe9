"""Values as people write them in files that no program checks. Each reader gives None where it cannot tell."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Annotated, Any
from zoneinfo import available_timezones

from pydantic import BeforeValidator

from greenroom.core.text import clip
from greenroom.core.times import time_of_day

_LONGEST_EXAMPLE = 1999
_ROOM_FOR_EXAMPLES = 150_000
_TEXT_FIELDS = ("content", "text", "memory", "description", "event", "prompt")
_PRIVATE_NAME = re.compile(
    r"(?:^|_)(?:(?:api|private)?key|secrets?|token|password|passphrase|credentials|mnemonic|seed(?:_phrase)?)"
    r"$|^_"
)
_NUMBER = re.compile(r"(?<![\d.])-?(?:\d{1,9}(?:[.,]\d{1,9})?|\.\d{1,9})(?!\d)")
_HOW_OFTEN = {
    "never|none|no|false|off|zero|disabled": 0.0,
    "almost never|hardly ever|very (?:low|rarely)": 0.05,
    "rare(?:ly)?|seldom|sparing(?:ly)?|minimal(?:ly)?|low|infrequent(?:ly)?": 0.1,
    "occasional(?:ly)?|sometimes": 0.3,
    "medium|moderate(?:ly)?|normal": 0.5,
    "often|frequent(?:ly)?|high|usually": 0.7,
    "very (?:often|high|frequently)|almost always": 0.9,
    "always|yes|true": 1.0,
}
_HOURS_IN = {"s": 1 / 3600, "m": 1 / 60, "h": 1, "d": 24, "w": 168}
_UNIT = re.compile(r"\d ?(?:(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?|(d)(?:ays?)?|(w)(?:eeks?)?)")
_ZONES = {
    "America/New_York": "est edt et eastern",
    "America/Chicago": "cst cdt ct central",
    "America/Denver": "mst mdt mt mountain",
    "America/Los_Angeles": "pst pdt pt pacific",
    "Europe/London": "bst",
    "Europe/Paris": "cest",
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst",
    "Australia/Sydney": "aest aedt",
}


def snake_case(name: object) -> str:
    return re.sub(r"[\s-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name).strip())).lower()


def is_private(name: object) -> bool:
    """Whether a field's name says that it holds a secret, or a comment."""
    return bool(_PRIVATE_NAME.search(snake_case(name)))


def label_of(name: object) -> str:
    return snake_case(name).replace("_", " ").strip().capitalize()


def texts_in(value: Any) -> Iterator[str]:
    """The texts of any JSON. A record gives its text, and other names are kept as labels."""
    if isinstance(value, Mapping):
        if field := next((name for name in _TEXT_FIELDS if value.get(name)), None):
            yield from texts_in(value[field])
        else:
            public = ((name, as_text(item)) for name, item in value.items() if not is_private(name))
            yield from (f"{label_of(name)}: {text}" for name, text in public if text)
    elif isinstance(value, list | tuple):
        yield from (text for item in value for text in texts_in(item))
    elif isinstance(value, bool):
        yield "yes" if value else "no"
    elif value is not None and str(value).strip(". …\n\t"):
        yield str(value).strip()


def as_text(value: Any) -> str:
    *first, last = [*texts_in(value)] or [""]
    return "".join(f"{text} " if text[-1] in ".!?" else f"{text}; " for text in first) + last


Texts = Annotated[tuple[str, ...], BeforeValidator(lambda value: tuple(texts_in(value or None)))]
Text = Annotated[str, BeforeValidator(lambda value: as_text(value or None))]


def as_examples(texts: Iterable[str]) -> tuple[str, ...]:
    """Sample posts, as many and as long as a character's file has room for."""
    samples = [*dict.fromkeys(clip(text.strip(), _LONGEST_EXAMPLE) for text in texts if text.strip())]
    sizes = accumulate(len(text.encode(errors="replace")) + 10 for text in samples)
    return tuple(text for text, size in zip(samples, sizes, strict=True) if size <= _ROOM_FOR_EXAMPLES)


def numbers_in(value: Any) -> list[float]:
    written = re.sub(r"(?<=\d)[-–](?=\d)", " ", as_text(value)[:200])
    return [float(number.replace(",", ".")) for number in _NUMBER.findall(written)]


def share(value: Any) -> float | None:
    """From `70%`, `70`, `1 in 4` or `often`."""
    text, numbers = as_text(value).casefold(), numbers_in(value)
    if len(numbers) == 2 and re.search(r"/| in | out of ", text) and numbers[1]:
        return numbers[0] / numbers[1]
    if len(numbers) == 1:
        return numbers[0] / 100 if "%" in text or abs(numbers[0]) > 1 else numbers[0]
    return next((chance for words, chance in _HOW_OFTEN.items() if re.fullmatch(words, text)), None)


def standing(value: Any) -> float | None:
    """A mark out of 10 or 100, as a share."""
    is_out_of_ten = isinstance(value, int | float) and 1 < abs(value) <= 10
    return value / 10 if is_out_of_ten else share(value)


def hours(value: Any) -> float | None:
    if len(numbers := numbers_in(value)) != 1 or not (unit := _UNIT.search(text := as_text(value).casefold())):
        return numbers[0] if len(numbers) == 1 and _NUMBER.fullmatch(as_text(value)) else None
    return numbers[0] * _HOURS_IN[unit[unit.lastindex or 0]] if unit.end() == len(text) else None


def hours_of_day(value: Any) -> list[int] | None:
    """From `9am`, `09:00` or `18-22`."""
    found = []
    for part in re.split("[,;]", as_text(value)):
        ends = [clock.hour if (clock := time_of_day(end)) else -1 for end in re.split("[-–]| to ", part)]
        if -1 in ends:
            return None
        found += [(ends[0] + later) % 24 for later in range((ends[-1] - ends[0]) % 24 or 1)]
    return found


def time_zone(value: Any) -> str | None:
    """From a zone's name in any case, a city, a well-known abbreviation, or `UTC+2`."""
    text = re.sub(r" (?:standard |daylight )?time$", "", as_text(value).casefold()).replace(" ", "_")
    if offset := re.fullmatch(r"(?:utc|gmt)?_?([+-])_?(\d\d?)(?::?00)?", text):
        text = f"etc/gmt{'-' if offset[1] == '+' else '+'}{int(offset[2])}"  # these names have the sign reversed
    known = sorted(available_timezones())
    abbreviated = (zone for zone, names in _ZONES.items() if text in names.split())
    named = (zone for zone in known if zone.casefold() == text)
    return next(iter([*abbreviated, *named, *(zone for zone in known if zone.casefold().endswith(f"/{text}"))]), None)
