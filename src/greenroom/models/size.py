"""Whether a model is small, and so needs a guided prompt."""

import re
from dataclasses import dataclass

from greenroom.core.patterns import lazy_pattern
from greenroom.models.endpoint import Endpoint, dig

_SMALL_BILLIONS = 4.9
_SIZE = lazy_pattern(r"(?<![\d.])(?:(\d{1,3})x)?(\d{1,4}(?:\.\d{1,3})?)([bm])(?![a-z])", re.IGNORECASE)


def _billions_in(name: str) -> float | None:
    """The largest that a name gives, as in `qwen3:30b-a3b`, `SmolLM2-135M` or `mixtral-8x7b`."""
    sizes = (int(times or 1) * float(size) / (1000 if unit in "mM" else 1) for times, size, unit in _SIZE.findall(name))
    # `1m` is a context's length.
    return max((size for size in sizes if size > 0.02), default=None)


@dataclass
class Size:
    name: str = ""
    presumed_small: bool = False
    """For a model whose size cannot be told."""
    description: Endpoint | None = None
    """Where Ollama describes it."""
    _billions: float | None = None

    async def is_small(self) -> bool:
        self._billions = self._billions or _billions_in(self.name) or await self._ask()
        return self._billions <= _SMALL_BILLIONS if self._billions else self.presumed_small

    async def _ask(self) -> float | None:
        if not (self.description and (reply := await self.description.describe(self.name))):
            return None
        self.description = None
        return _billions_in(str(dig(reply.json, "details", "parameter_size")))
