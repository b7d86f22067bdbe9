"""What a take is asked for: an answer to a post, given or a sample, or an original post."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random

from pydantic import ConfigDict, Field, ValidationError

from greenroom.core.errors import GreenroomError
from greenroom.core.flaws import first_flaw
from greenroom.core.settings import Settings
from greenroom.core.text_files import numbered_records
from greenroom.loop.admission import LONGEST_TEXT

_MAX_FILE_BYTES = 20_000_000


class Cue(Settings):
    model_config = ConfigDict(defer_build=False, use_attribute_docstrings=True, str_strip_whitespace=True)

    text: str = Field(default="", max_length=LONGEST_TEXT)
    """The post to answer. Without it, or a topic, a sample is answered."""
    title: str = Field(default="", max_length=300)
    author: str = Field(default="someone", min_length=1, max_length=100)
    """The character recalls what it knows of this handle."""
    reply: bool = False
    """The post is addressed to the character, rather than found in a feed."""
    topic: str | None = Field(default=None, max_length=500)
    """Asks for an original post. If it is empty, the character chooses as it would when live."""
    network: str | None = Field(default=None, max_length=200)
    """Defaults to the first that the character is on."""
    sample: int | None = Field(default=None, ge=0, le=10**9)
    """Which sample is answered. Defaults to any."""

    @property
    def is_sample(self) -> bool:
        return self.topic is None and not (self.text or self.title)

    def drawn(self, random: Random) -> "Cue":
        """With its sample settled, so that several takes answer the same one."""
        return self.model_copy(update={"sample": random.randrange(len(_samples()))}) if self.sample is None else self

    def filled(self, interests: Sequence[str]) -> "Cue":
        """With the text of its sample, where it needs one."""
        if self.topic is not None and (self.text or self.title):
            raise GreenroomError("give a post to answer or a topic to write on, and not both.")
        if not self.is_sample:
            return self.model_copy(update={"sample": None})
        number = self.sample or 0
        topic = interests[number % len(interests)] if interests else "learning a language"
        title, _, text = _samples()[number % len(_samples())].replace("{topic}", topic).partition(" | ")
        return self.model_copy(update={"title": title, "text": text, "sample": number})


@cache
def _samples() -> list[str]:
    return Path(__file__).with_name("samples.txt").read_text(encoding="utf-8").splitlines()


def checked_cue(where: str = "", /, **fields: object) -> Cue:
    try:
        return Cue.model_validate({name: value for name, value in fields.items() if value is not None})
    except ValidationError as failure:
        raise GreenroomError(f"{where}{first_flaw(failure)}.") from None


def read_cues(path: Path, most: int, **shared: object) -> list[Cue]:
    """The first posts of a file, one to a line: plain text, or a JSON object with `content`."""
    cues = []
    for number, line in islice(numbered_records(path, _MAX_FILE_BYTES), most):
        where = f"{path}, line {number}: "
        try:
            post = json.loads(line) if line.lstrip().startswith("{") else {"content": line}
        except (ValueError, RecursionError):
            raise GreenroomError(f"{where}not a JSON object.") from None
        text = post.get("content", post.get("text"))
        cue = checked_cue(where, text=text, title=post.get("title"), author=post.get("author") or None, **shared)
        if cue.is_sample:
            raise GreenroomError(f"{where}it has no `content`.")
        cues.append(cue)
    if not cues:
        raise GreenroomError(f"{path} is empty.")
    return cues
