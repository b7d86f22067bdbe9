"""Pictures that go with a text: on a post that is read, on a draft, and as a service is given them."""

from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from greenroom.core.errors import Withheld

MediaType = Literal["image/jpeg", "image/png"]


@dataclass(frozen=True)
class PictureRules:
    """Which pictures a service takes with one text. Each is made a JPEG or a PNG within these limits when attached."""

    most: int = 4
    max_bytes: int = 1_000_000
    max_alt: int = 1000
    max_side: int = 2000


@dataclass(frozen=True)
class LinkedPicture:
    """A picture on somebody's post. Its address and its description are a stranger's."""

    url: str
    """That of a preview will do, since it is only shown to a model."""
    alt: str = ""


@dataclass(frozen=True)
class PictureFile:
    """A picture as it is sent. It holds pixels and nothing else."""

    data: bytes = field(repr=False)
    media_type: MediaType
    alt: str
    width: int
    height: int

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()


class Picture(BaseModel):
    """A picture that is attached to a draft, and approved with its text."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    """Of its file in the home's `data/media` folder: a hash of the content, so that a name always means one picture."""
    alt: str
    width: int
    height: int

    def read(self, data: Path) -> PictureFile:
        """A text never goes out without the pictures that it was approved with."""
        try:
            content = (data / "media" / self.name).read_bytes()
        except OSError as error:
            raise Withheld(f"its picture data/media/{self.name} cannot be read: {error.strerror}") from error
        media_type: MediaType = "image/png" if self.name.endswith(".png") else "image/jpeg"
        return PictureFile(content, media_type, self.alt, self.width, self.height)
