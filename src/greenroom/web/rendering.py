"""Fills the templates. Every value is escaped, and loses any secret and any character that reorders text."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from greenroom.app.journal import written
from greenroom.core.clock import NEVER, iso, span
from greenroom.core.look_ups import looked_up_in
from greenroom.core.text import one_line
from greenroom.features.notes.quotes import quoted_in
from greenroom.web.drawing import dollars

STATIC = Path(__file__).parent / "static"
_HUES = 6
_BUTTONS = {"resume": "Resume", "unfreeze": "Lift the freeze", r"review resend \d+": "Send again"}
_TERMINAL_HINT = re.compile(r" `greenroom (?:review list|memory search)` shows [\w ]+\.")
_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(?::[\d.]{2,12})?(?:Z|\+00:00)")


def _link(url: str | None) -> str | None:
    """Addresses come from strangers, and `javascript:` is an address."""
    return url if url and re.match(r"https?://", url, re.IGNORECASE) else None


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _indented(answer: str) -> str:
    try:
        return json.dumps(json.loads(answer), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        return answer


def _told(message: str) -> Markup:
    """A message as the page shows it: a button's name for its command, code as code, and readable times."""
    for command, button in _BUTTONS.items():
        message = re.sub(rf"(run )?`greenroom {command}`", rf"\1“{button}”", message).replace("run “", "press “")
    message = _ISO_TIME.sub(r"\1 at \2 UTC", _TERMINAL_HINT.sub("", message))
    opens_with_a_word = re.match(r"[^\W_]+(?:[ ,]|$)", message)  # and not with a file's or an account's name
    pieces = (_capitalised(message) if opens_with_a_word else message).split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["`".join(pieces[-2:])]
    return Markup().join(Markup("<code>%s</code>") % each if at % 2 else each for at, each in enumerate(pieces))


def _query(**values: object) -> str:
    return urlencode({name: value for name, value in values.items() if value})


class Templates:
    def __init__(self, clean: Callable[[Any], Any]) -> None:
        def finalize(value: object) -> object:
            return value if isinstance(value, Markup | int | float) else clean(str(value))

        self._environment = Environment(
            loader=FileSystemLoader(Path(__file__).parent / "templates"),
            autoescape=True,
            undefined=StrictUndefined,
            finalize=finalize,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.globals |= {"query": _query, "never": NEVER}
        self._environment.filters |= {
            "span": span,
            "iso": iso,
            "utc": lambda at: f"{datetime.fromtimestamp(at, UTC):%a %d %b %Y, %H:%M:%S} UTC",
            "link": _link,
            "dollars": dollars,
            "number": "{:,.0f}".format,
            "segment": lambda text: quote(text, safe=""),
            "hue": lambda name: sum(name.encode(errors="replace")) % _HUES,
            # These scrub first, since a secret that was cut or altered would not be recognised.
            "line": lambda text, length: one_line(clean(text), length),
            "spoken": lambda name: clean(name).replace("_", " "),
            "sentence": lambda text: _capitalised(clean(text)),
            "told": lambda message: _told(clean(message)),
            "written": written,
            "passages": quoted_in,
            "looked_up": looked_up_in,
            "without_passages": lambda all_: [each for each in all_ if not (quoted_in([each]) or looked_up_in([each]))],
            "indented": lambda answer: _indented(clean(answer)),
        }

    def render(self, name: str, /, **values: object) -> str:
        return self._environment.get_template(f"{name}.html").render(values)
