"""Reads the files of posts and comments that the residents draw on."""

from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from greenroom.core.errors import GreenroomError
from greenroom.core.flaws import first_flaw
from greenroom.core.text_files import numbered_records
from greenroom.networks.moltbook.shapes import Name, Shape, Time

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
    samples = []
    for number, line in numbered_records(path, _MAX_BYTES):
        try:
            samples.append(kind.model_validate_json(line))
        except ValidationError as error:
            flaw = first_flaw(error)
            form = "" if flaw.location else " Each line must be one JSON object."
            raise GreenroomError(f"{path}, line {number}: {flaw}.{form}") from None
    if not samples:
        raise GreenroomError(f"{path} is empty")
    return samples
