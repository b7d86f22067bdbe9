"""Earlier versions of a character's file, kept as plain copies in `data/versions/`."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from greenroom.character.home import PRIVATE_FOLDER, Home
from greenroom.core.whole_files import create_whole

MOST_VERSIONS = 50


@dataclass(frozen=True)
class Versions:
    home: Home
    file: Path

    @property
    def _folder(self) -> Path:
        return self.home.data / "versions" / self.file.stem

    def _kept(self) -> list[Path]:
        """The newest first."""
        copies = (path for path in self._folder.glob(f"*{self.file.suffix}") if path.stem.isdecimal())
        return sorted(copies, key=lambda path: -int(path.stem))

    def keep(self, content: bytes) -> None:
        """Copies a version, unless it is the latest already."""
        self.home.data.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        while not (kept := self._kept()) or kept[0].read_bytes() != content:
            number = int(kept[0].stem) + 1 if kept else 1
            create_whole(self._folder / f"{number:04}{self.file.suffix}", content, private=True)
        for path in kept[MOST_VERSIONS:]:
            path.unlink(missing_ok=True)

    def note(self) -> None:
        """Keeps the file as it is now, so that a change made in any editor has something to be compared with."""
        with suppress(OSError):
            self.keep(self.file.read_bytes())

    def previous(self) -> Path | None:
        """The latest copy that differs from the file."""
        now = self.file.read_bytes()
        return next((path for path in self._kept() if path.read_bytes() != now), None)
