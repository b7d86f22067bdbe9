"""A rehearsal's database."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from greenroom.store.database import Database, Tx

T = TypeVar("T")


class Throwaway(Database):
    """Simulated units run one at a time and nothing waits for the disk, so a thread would only add its cost."""

    async def read(self, work: Callable[[Tx], T]) -> T:
        with self.reading() as tx:
            return work(tx)

    async def write(self, work: Callable[[Tx], T]) -> T:
        with self.writing() as tx:
            return work(tx)


def throwaway_database(folder: Path) -> Database:
    return Throwaway.in_folder(folder, durable=False)
