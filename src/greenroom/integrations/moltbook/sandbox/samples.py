"""Reads the files of posts and comments that the residents draw on."""

from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from greenroom.core.errors import GreenroomError
from greenroom.integrations.moltbook.shapes import Name, Shape, Time

_MAX_BYTES = 200_000_000


class Sample(Shape):
    id: str | None = None
    content: str = ""
    author: Name = ""
    upvotes: int = 0


class SamplePost(Sample):
    title: str
    submolt: Name = ""


class SampleComment(Sample):
    post_id: str
    parent_id: str | None = None
    created_at: Time = None


SampleT = TypeVar("SampleT", bound=Sample)


def read_samples(path: Path, kind: type[SampleT]) -> list[SampleT]:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise GreenroomError(f"{path} is larger than the limit of {_MAX_BYTES:,} bytes")
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise GreenroomError(f"{path} cannot be read as UTF-8 text: {error}") from error
    samples = []
    for number, line in enumerate(lines, 1):
        try:
            samples += [kind.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            problem = error.errors()[0]
            field = "".join(f"{part}: " for part in problem["loc"])
            raise GreenroomError(
                f"{path}, line {number}: {field}{problem['msg']}. Each line must be one JSON object."
            ) from None
    if not samples:
        raise GreenroomError(f"{path} is empty")
    return samples
