"""Creates files so that no reader, and no crash, finds half of one."""

import os
from pathlib import Path
from uuid import uuid4


def create_whole(path: Path, content: bytes, *, private: bool = False) -> bool:
    """False, with nothing changed, if the name is taken."""
    path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
    # Hugo, Jekyll and the search for characters all ignore names that start with a dot.
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        path.hardlink_to(draft)
    except FileExistsError:
        return False
    finally:
        draft.unlink(missing_ok=True)
    return True
