"""Indexes characters' notes before their first step, with a progress bar."""

import time
from collections.abc import Iterable

from rich.progress import MofNCompleteColumn, Progress

from greenroom.app.notes import Notes
from greenroom.cli.display import errors, plain
from greenroom.loop.runtime import Runtime

_LOG_SECONDS = 10


class _Bar:
    """It appears only if there is work. Outside a terminal it is a line now and then."""

    def __init__(self, character_id: str) -> None:
        self._bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=errors, transient=True)
        self._task = self._bar.add_task("")
        self._whose, self._logged_at = character_id, time.monotonic() - _LOG_SECONDS + 1

    def show(self, doing: str, done: int, total: int) -> None:
        doing = f"{doing} the notes of {self._whose}"
        if errors.is_terminal:
            self._bar.update(self._task, description=doing, completed=done, total=total)
            self._bar.start()
        elif time.monotonic() - self._logged_at >= _LOG_SECONDS:
            self._logged_at = time.monotonic()
            errors.print(plain(f"{doing}: {done / total:.0%} ({done:,} of {total:,})"))

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


async def index_notes(runtime: Runtime, ids: Iterable[str]) -> None:
    for character_id in (each for each in ids if each in runtime.cast):
        if (notes := Notes(runtime, character_id)).is_used and notes.library.files:
            bar = _Bar(character_id)
            try:
                await notes.library.corpus(bar.show)
            finally:
                bar.close()
            for problem in notes.library.problems:
                errors.print(plain(f"{character_id}: {problem}", "yellow"))
