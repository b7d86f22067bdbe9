"""Reads the small text files that owners write."""

from collections.abc import Iterator
from pathlib import Path

from greenroom.core.errors import GreenroomError

MAX_FILE_BYTES = 256_000


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise GreenroomError(f"{path}: larger than the limit of {max_bytes:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise GreenroomError(f"{path}: not UTF-8 text. Save it again with the UTF-8 encoding.") from error
    except OSError as error:
        raise GreenroomError(f"{path}: {error.strerror}") from error
    if "\0" in text:
        raise GreenroomError(f"{path}: not UTF-8 text. Save it again with the UTF-8 encoding.")
    return text


def numbered_lines(path: Path, max_bytes: int) -> Iterator[tuple[int, str]]:
    """Those that are not blank. Only a line feed ends one, since JSON may hold the other line breaks."""
    lines = enumerate(read_text(path, max_bytes).split("\n"), 1)
    return ((number, line) for number, line in lines if line.strip())
