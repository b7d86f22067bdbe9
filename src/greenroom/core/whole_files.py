"""Writes files so that no reader, and no crash, finds half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def _drafted(path: Path, content: bytes, *, private: bool) -> Iterator[Path]:
    """The content on the disk, under a passing name beside the path."""
    path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
    # Hugo, Jekyll and the search for characters all ignore names that start with a dot.
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def create_whole(path: Path, content: bytes, *, private: bool = False) -> bool:
    """False, with nothing changed, if the name is taken."""
    try:
        with _drafted(path, content, private=private) as draft:
            path.hardlink_to(draft)
    except FileExistsError:
        return False
    return True


def replace_whole(path: Path, before: bytes, content: bytes) -> bool:
    """False, with nothing changed, unless the file still holds `before`. Its mode, and any link to it, are kept."""
    path = path.resolve()
    with _drafted(path, content, private=True) as draft:
        shutil.copymode(path, draft)
        if is_unchanged := path.read_bytes() == before:
            draft.replace(path)
    return is_unchanged
