"""Regular expressions that are compiled at their first use. Compiling all would take a fifth of a short command."""

import re
from functools import cached_property
from typing import Any, cast


class LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    def __getattr__(self, name: str) -> Any:
        """Runs once for each name, so that later calls go straight to the compiled pattern."""
        setattr(self, name, found := getattr(self.compiled, name))
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For a module's constant. Call its own methods: the functions of `re` do not take it."""
    return cast(re.Pattern[str], LazyPattern(pattern, flags))
