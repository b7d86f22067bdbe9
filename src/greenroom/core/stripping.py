"""Makes a picture fit to pass on. Only its pixels are kept: no place, date, camera, comment or thumbnail."""

import io
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING

from greenroom.core.errors import GreenroomError
from greenroom.core.pictures import MediaType, PictureFile, PictureRules

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_BYTES = 30_000_000
_MOST_PIXELS = 64_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")


def stripped(file: bytes, rules: PictureRules, alt: str = "", *, most_pixels: int = _MOST_PIXELS) -> PictureFile:
    """A JPEG or PNG within the rules, the right way up. Of an animation, it is the first frame."""
    from PIL import Image, UnidentifiedImageError

    if len(file) > MOST_BYTES:
        raise GreenroomError(f"the picture is larger than {MOST_BYTES // 10**6} MB.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(file), formats=_FORMATS) as opened:
            if opened.width * opened.height > most_pixels:
                raise Image.DecompressionBombError
            is_lossless = opened.format in ("PNG", "GIF")
            picture = _pixels(opened, rules.max_side)
    except Image.DecompressionBombError:
        raise GreenroomError(f"the picture has more than {most_pixels // 10**6} million pixels.") from None
    except UnidentifiedImageError:
        raise GreenroomError("that is not a JPEG, PNG, WebP, GIF or AVIF picture. Export it as one.") from None
    except Exception as error:  # decoders fail in many ways
        raise GreenroomError("the picture is damaged, and cannot be read.") from error
    media_type: MediaType = "image/png"
    if not (is_lossless or picture.mode == "RGBA") or len(data := _encoded(picture, "PNG")) > rules.max_bytes:
        media_type, picture = "image/jpeg", _on_white(picture)
        while len(data := _encoded(picture, "JPEG")) > rules.max_bytes:
            if max(picture.size) < 100:
                raise GreenroomError(f"the picture cannot be made to fit in {rules.max_bytes} bytes.")
            picture.thumbnail((max(picture.size) * 4 // 5,) * 2)
    return PictureFile(data, media_type, alt, *picture.size)


def _pixels(opened: "Image", longest_side: int) -> "Image":
    from PIL import ImageCms, ImageOps

    opened.draft(None, (longest_side, longest_side))
    picture = ImageOps.exif_transpose(opened)
    if picture.mode.startswith("I"):  # 16 bits, which a plain conversion would clip to white
        picture = picture.point(lambda level: level / 256)
    mode = "RGBA" if picture.has_transparency_data else "RGB"
    if profile := opened.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError):  # the profile goes too, so the colours are put into the usual one
            usual = ImageCms.createProfile("sRGB")
            picture = ImageCms.profileToProfile(picture, io.BytesIO(profile), usual, outputMode=mode) or picture
    picture = picture.convert(mode)
    picture.thumbnail((longest_side, longest_side))
    picture.info.clear()
    return picture


def _on_white(picture: "Image") -> "Image":
    from PIL import Image

    flat = Image.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return flat


def _encoded(picture: "Image", kind: str) -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, quality=88)
    return file.getvalue()
