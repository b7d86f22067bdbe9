"""What the workers of one home ask of its database."""

from uuid import uuid4

from sqlalchemy import bindparam, func, select

from greenroom.core.saved import Saved
from greenroom.store.database import Tx
from greenroom.store.leases import AVAILABLE
from greenroom.store.tables.loop import units
from greenroom.store.values import HOME, load, save

_NAME = Saved("name", str, "")
_DUE = select(units.c.name, units.c.epoch).where(AVAILABLE).order_by(units.c.due_at)
_NEXT = select(func.coalesce(units.c.leased_until, units.c.due_at).label("at"), units.c.epoch).where(
    units.c.name == bindparam("unit")
)


def home_name(tx: Tx) -> str:
    """Tells this home's workflows from those of others on the same Temporal server."""
    if not (name := load(tx, HOME, _NAME)):
        save(tx, HOME, _NAME, name := f"greenroom-{uuid4().hex[:12]}")
    return name


def due_epochs(tx: Tx, now: float) -> list[tuple[str, int]]:
    return [(row.name, row.epoch) for row in tx.execute(_DUE, {"now": now})]


def next_turn(tx: Tx, unit: str) -> tuple[float, int]:
    """When the unit can next be run, and the epoch of its latest lease."""
    row = tx.execute(_NEXT, {"unit": unit}).one()
    return row.at, row.epoch
