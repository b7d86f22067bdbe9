"""Whether a model can be shown pictures."""

import re
from dataclasses import dataclass

from greenroom.core.patterns import lazy_pattern
from greenroom.models.endpoint import Endpoint, dig

_SEEING = lazy_pattern(
    r"claude|gemini|gpt-(?:4o|4\.\d|[5-9])|grok-[4-9]|llama-?4|gemma-?[34](?![-:]1b)|llava|pixtral|vision|vl\b", re.I
)


@dataclass
class Sight:
    name: str = ""
    """Empty for a back end that takes no pictures."""
    description: Endpoint | None = None
    """Where Ollama lists what it can do."""
    _is_listed: bool | None = None

    async def can_see(self, chosen: bool | None) -> bool:
        """`chosen` is the owner's word, which goes before the server's and before a guess from the name."""
        if not self.name or chosen is not None:
            return bool(self.name and chosen)
        if self._is_listed is None and self.description and (reply := await self.description.describe(self.name)):
            listed = dig(reply.json, "capabilities")
            self._is_listed = "vision" in listed if isinstance(listed, list) else None
        return bool(_SEEING.search(self.name)) if self._is_listed is None else self._is_listed
