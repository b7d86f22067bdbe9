"""What Pydantic found wrong, in words for a message."""

from typing import NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from greenroom.core.patterns import lazy_pattern

_WORDING = {
    "missing": "it is missing",
    "extra_forbidden": "there is no such field",
    "invalid_key": "a name must be text, so put quotes around it",
    "greater_than": "it must be above {gt}",
    "greater_than_equal": "it must be {ge} or more",
    "less_than": "it must be below {lt}",
    "less_than_equal": "it must be {le} or less",
    "string_too_short": "it is too short: the fewest characters are {min_length}",
    "string_too_long": "it is too long: the most characters are {max_length}",
    "too_short": "it needs {min_length} or more entries",
    "too_long": "it has more entries than the limit of {max_length}",
    "string_pattern_mismatch": "it is not in the form that the manual shows",
    "json_invalid": "not JSON",
    **dict.fromkeys(("enum", "literal_error"), "expected {expected}"),
}
_EXPECTED = {
    "bool": "true or false",
    "int": "a whole number in plain digits, such as 1500",
    **dict.fromkeys(("float", "decimal", "finite"), "a number in plain digits, such as 2 or 0.5"),
    "string": "text",
    "path": "the name of a file",
    **dict.fromkeys(("list", "tuple", "set"), 'a list, such as ["one", "two"]'),
    **dict.fromkeys(("dict", "mapping", "model"), 'names with their values, such as {"name": "value"}'),
}
"""By the first word of Pydantic's name for the error."""
_BRANCH = lazy_pattern(r"constrained-\w+|[\w-]*\[.*\]|str|int|float|bool")
"""How Pydantic names the member of a union that it tried."""


class Flaw(NamedTuple):
    location: tuple[str, ...]
    problem: str
    kind: str

    @property
    def field(self) -> str:
        return ".".join(self.location)

    def __str__(self) -> str:
        return f"{self.field}: {self.problem}" if self.location else self.problem


def _problem(error: ErrorDetails) -> str:
    kind, facts = error["type"], error.get("ctx", {})
    if wording := _WORDING.get(kind):
        return wording.format_map(
            {name: f"{v:,.10g}" if isinstance(v, int | float) else v for name, v in facts.items()}
        )
    if not kind.endswith("_error") and (expected := _EXPECTED.get(kind.partition("_")[0])):
        return f"expected {expected}"
    return error["msg"].removeprefix("Value error, ").replace("Input should be", "expected")


def all_flaws(failure: ValidationError) -> list[Flaw]:
    """Unlike the error's own text, they do not quote the input, which may be a secret."""
    flaws: dict[tuple[str, ...], Flaw] = {}
    enclosing: set[tuple[str, ...]] = set()
    for error in failure.errors(include_url=False, include_input=False):
        location = tuple(part for part in map(str, error["loc"]) if not _BRANCH.fullmatch(part))
        # A list seems too short once its faulty items are taken out.
        if location not in enclosing:
            flaws.setdefault(location, Flaw(location, _problem(error), error["type"]))
        enclosing.update(location[:length] for length in range(len(location)))
    return [*flaws.values()]


def first_flaw(failure: ValidationError) -> Flaw:
    return all_flaws(failure)[0]
