"""Finds the documents that `notes.files` names."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePosixPath
from stat import S_ISREG

from greenroom.character.files import BUNDLED
from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError

MAX_NOTES_BYTES = 100_000_000
MOST_BYTES_IN_ALL, MOST_FILES = 250_000_000, 20_000
MARKDOWN, TEXT, HTML, PDF = (".md", ".markdown", ".mdx"), (".txt", ".rst", ".adoc"), (".html", ".htm"), (".pdf",)
_SUFFIXES = (*MARKDOWN, *TEXT, *HTML, *PDF)
_UNWALKED = ("node_modules", "__pycache__", "site-packages")


@dataclass(frozen=True)
class File:
    path: str
    name: str
    """As the owner would write it, such as `docs/install.md`."""
    page: str
    """Its place below the folder that was named, such as `install.md`."""
    size: int
    changed_at: tuple[int, int]


def _is_pattern(name: str) -> bool:
    return any(sign in name for sign in "*?[")


def _below(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _UNWALKED)
        yield from (f"{parent}{os.sep}{name}" for name in sorted(names))


@dataclass(frozen=True)
class Finder:
    """Looks beside a character and then in the home, and nowhere else: a character file may be a stranger's."""

    home: Path
    beside: Path

    def find(self, names: Sequence[str], *, must_exist: bool = False) -> list[File]:
        found: dict[str, File] = {}
        for name in names:
            for file in self._named(name.replace("\\", "/"), must_exist):
                found.setdefault(file.path, file)
                if len(found) > MOST_FILES:
                    raise GreenroomError(f"there are more than the limit of {MOST_FILES:,} files.")
        if large := next((file for file in found.values() if file.size > MAX_NOTES_BYTES), None):
            raise GreenroomError(f"{large.name} is larger than the limit of {MAX_NOTES_BYTES // 10**6} MB.")
        if sum(file.size for file in found.values()) > MOST_BYTES_IN_ALL:
            raise GreenroomError(f"together they are larger than the limit of {MOST_BYTES_IN_ALL // 10**6} MB.")
        return [*found.values()]

    def _is_inside(self, path: Path) -> bool:
        return any(path.resolve().is_relative_to(root.resolve()) for root in (self.home, BUNDLED))

    def _named(self, name: str, must_exist: bool) -> list[File]:
        bases, parts = (self.beside, self.home), PurePosixPath(name).parts
        is_literal = any((base / name).exists() for base in bases)
        fixed = parts if is_literal else tuple(takewhile(lambda part: not _is_pattern(part), parts))
        roots = [root.resolve() for base in bases if self._is_inside(root := base.joinpath(*fixed))]
        if not roots or ".." in parts[len(fixed) :]:
            raise GreenroomError(f"{name} is outside the home. Move or copy it into {self.home}.")
        for root in roots:
            if root.is_file() and root.suffix.lower() not in _SUFFIXES:
                raise GreenroomError(f"{name} is not a {', '.join(_SUFFIXES[:-1])} or {_SUFFIXES[-1]} file.")
            if root.is_file():
                return [*self._files([str(root)], root.parent, PurePosixPath(name).parent)]
            if files := [*self._files(self._within(root, "/".join(parts[len(fixed) :])), root, PurePosixPath(*fixed))]:
                return files
        if must_exist and fixed == parts:
            missing = f"is neither beside the character nor in {self.home}"
            raise GreenroomError(f"{name} {'holds no documents' if any(map(Path.is_dir, roots)) else missing}.")
        return []

    def _within(self, root: Path, pattern: str) -> Iterator[str]:
        """Leaves out what nobody means by a folder's documents: hidden files, personas, and the home's own data."""
        home = Home(self.home.resolve())
        try:
            matches = sorted(root.glob(pattern)) if pattern.strip("*/") or pattern == "*" else [root]
        except ValueError as error:
            raise GreenroomError(f"{pattern} is no glob: {error}") from error
        for match in matches:
            if match != root and (not self._is_inside(match) or _is_hidden(match.relative_to(root))):
                continue
            for path in _below(match) if match.is_dir() else [str(match)]:
                folder, _, name = path.rpartition(os.sep)
                is_data = path.startswith(f"{home.data}{os.sep}") and not root.is_relative_to(home.data)
                if name.lower().endswith(_SUFFIXES) and name[0] != "." and not is_data:
                    yield from [path] if folder != str(home.characters) else []

    def _files(self, paths: Iterator[str] | list[str], root: Path, named: PurePosixPath) -> Iterator[File]:
        prefix = "" if named.is_absolute() or not named.parts else f"{named}/"
        for path in paths:
            if os.path.islink(path) and not self._is_inside(Path(path)):  # noqa: PTH114 (paths cost, by the thousand)
                continue
            try:
                status = os.stat(path)  # noqa: PTH116
            except OSError:
                continue
            page = path[len(str(root)) + 1 :].replace(os.sep, "/")
            if S_ISREG(status.st_mode):
                yield File(path, prefix + page, page, status.st_size, (status.st_mtime_ns, status.st_ctime_ns))


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") or part in _UNWALKED for part in path.parts)
