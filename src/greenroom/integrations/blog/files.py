import os
from pathlib import Path
from uuid import uuid4


def create(path: Path, content: bytes) -> bool:
    """Makes a file appear whole or not at all. False, with nothing changed, if the name is taken."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Hugo and Jekyll ignore names that start with a dot.
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        path.hardlink_to(draft)
    except FileExistsError:
        return False
    finally:
        draft.unlink(missing_ok=True)
    return True
