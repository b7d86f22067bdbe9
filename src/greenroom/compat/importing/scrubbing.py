"""Takes keys out of imported text. Owners keep them in Markdown, under any name."""

import re
from collections.abc import Mapping
from typing import Any

from greenroom.character.secrets import REDACTED, Redactor
from greenroom.core.text import map_strings, printable

_SEPARATOR = r"""[\w-]{0,30}[*`"']{0,3}\ ?[:=][*`"'\ \t]{0,8}"""
_KEYS = re.compile(
    rf"""(?P<label>
        (?:api[\ _-]?key|private[\ _-]?key|secret|token){_SEPARATOR}(?=[^\s`"'*]{{0,200}}\d|[^\s`"'*]{{24}})
        | pass(?:word|wd|phrase){_SEPARATOR}
        | bearer\ (?=\S{{0,200}}\d)
    )(?!\[secret\])[^\s`"'*]{{8,}}
    | \bmoltbook_[A-Za-z0-9]{{20,}} | \b[1-9A-HJ-NP-Za-km-z]{{86,88}}\b""",
    re.VERBOSE | re.IGNORECASE,
)


class Scrubber:
    def __init__(self, secrets: Mapping[str, str]) -> None:
        self._redactor = Redactor(secrets)
        self.found = 0

    def known(self, text: str) -> str:
        """Removes only known secrets, for the names of fields, which may speak of one without holding it."""
        return self._redactor.scrub(printable(text))

    def _text(self, text: str) -> str:
        scrubbed = _KEYS.sub(lambda found: (found["label"] or "") + REDACTED, self.known(text))
        self.found += scrubbed.count(REDACTED) - text.count(REDACTED)
        return scrubbed

    def clean(self, value: Any) -> Any:
        return map_strings(value, self._text)
