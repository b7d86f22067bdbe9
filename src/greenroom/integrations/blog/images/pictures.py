"""Pictures as files: one format and a bounded size, whatever a painter sent."""

import base64
import colorsys
import io
from random import Random
from typing import TYPE_CHECKING

from greenroom.core.errors import Refused

if TYPE_CHECKING:
    from PIL.Image import Image

WIDTH, HEIGHT = 1024, 576
_MOST_PIXELS = 4096 * 4096


def encoded(picture: "Image", kind: str = "JPEG") -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, quality=88)
    return file.getvalue()


def as_header(file: bytes) -> bytes:
    """A picture as a header image. Only its pixels are kept, so nothing else in the file is published."""
    from PIL import Image

    with Image.open(io.BytesIO(file), formats=("PNG", "JPEG", "WEBP")) as opened:
        if opened.width * opened.height > _MOST_PIXELS:
            raise Refused(f"the image is too large ({opened.width} by {opened.height})")
        picture = opened.convert("RGB")
    picture.info.clear()
    picture.thumbnail((2 * WIDTH, 2 * WIDTH))
    if not picture.getbbox():
        raise Refused("the image is black, as those that a safety filter stops are")
    return encoded(picture)


def plain(seed: str) -> bytes:
    """Draws ridges in shades of one colour, the same for the same seed."""
    from PIL import Image, ImageDraw

    random = Random(seed)
    hue, ridges = random.random(), 5

    def shade(depth: int) -> tuple[int, ...]:
        return tuple(round(255 * part) for part in colorsys.hls_to_rgb(hue, 0.85 - 0.13 * depth, 0.35))

    picture = Image.new("RGB", (2 * WIDTH, 2 * HEIGHT), shade(0))
    for depth in range(1, ridges + 1):
        level = picture.height * depth // (ridges + 1)
        peaks = [(picture.width * step // 7, level + random.randint(-110, 110)) for step in range(8)]
        ImageDraw.Draw(picture).polygon([*peaks, picture.size, (0, picture.height)], fill=shade(depth))
    return encoded(picture.reduce(2))


def data_uri(file: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(file).decode()}"


def from_data_uri(uri: str) -> bytes:
    return base64.b64decode(uri.partition(",")[2])
