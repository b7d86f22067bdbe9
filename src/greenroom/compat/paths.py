"""Finds the files that another program's settings name, on whichever machine those were written."""

from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from greenroom.core.errors import GreenroomError

# Within double quotes, `.env` reads the `\n` of `agents\nova.md` as a line break.
_UNESCAPED = str.maketrans(dict(zip("\a\b\f\n\r\t\v", (f"\\{letter}" for letter in "abfnrtv"), strict=True)))


def _descend(folder: Path, parts: Sequence[str]) -> Path | None:
    """Follows a path whatever its case, since a name that worked on Windows may differ from the file's."""
    for part in parts:
        exact = folder / part
        siblings = () if exact.exists() or not folder.is_dir() else sorted(folder.iterdir())
        folder = next((path for path in siblings if path.name.casefold() == part.casefold()), exact)
    return folder if folder.exists() else None


def is_within(folder: Path, path: Path) -> bool:
    """Whether a path is inside a folder once links are followed."""
    return path.resolve().is_relative_to(folder.resolve())


def locate(folder: Path, written: str, *, confined: bool) -> Path | None:
    """Finds a path as written. One from before a move is sought by its ending. `confined` keeps to the folder."""
    try:
        path = PureWindowsPath(written.translate(_UNESCAPED))
        if path.anchor:
            endings = (_descend(folder, path.parts[start:]) for start in range(1, len(path.parts)))
            candidates = [_descend(Path(path.anchor.replace("\\", "/")), path.parts[1:]), *endings]
        else:
            candidates = [_descend(folder, path.parts)]
        return next((each for each in candidates if each and (not confined or is_within(folder, each))), None)
    except OSError as error:
        raise GreenroomError(f"{error.filename}: {error.strerror}") from error
