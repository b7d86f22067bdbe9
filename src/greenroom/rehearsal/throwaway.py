"""A rehearsal's database."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from greenroom.store.database import Database, Tx
from greenroom.store.scopes import WHOLE_HOME, Scope

T = TypeVar("T")


class Throwaway(Database):
    """Simulated units run one at a time and nothing waits for the disk, so one connection serves, with no thread."""

    @cached_property
    def _kept(self) -> Tx:
        return self.engine.connect()

    @contextmanager
    def _borrow(self) -> Iterator[Tx]:
        try:
            yield self._kept
        finally:
            self._kept.rollback()

    async def read(self, work: Callable[[Tx], T]) -> T:
        return work(self._kept)  # nothing can write meanwhile, so it needs no transaction

    async def glance(self, work: Callable[[Tx], T]) -> T:
        return await self.read(work)

    async def write(self, work: Callable[[Tx], T], scope: Scope = WHOLE_HOME) -> T:
        with self._transaction(scope, self._borrow) as tx:
            return work(tx)

    def close(self) -> None:
        if kept := vars(self).pop("_kept", None):
            kept.close()
        super().close()


def throwaway_database(folder: Path) -> Database:
    return Throwaway.in_folder(folder, durable=False)
