"""What the workers of one home ask of its database."""

from uuid import uuid4

from sqlalchemy import bindparam, func, select

from greenroom.store.database import Tx
from greenroom.store.leases import AVAILABLE
from greenroom.store.tables.loop import units
from greenroom.store.values import load_value, save_value

_DUE = select(units.c.name, units.c.epoch).where(AVAILABLE).order_by(units.c.due_at)
_NEXT = select(func.coalesce(units.c.leased_until, units.c.due_at).label("at"), units.c.epoch).where(
    units.c.name == bindparam("unit")
)


def home_name(tx: Tx) -> str:
    """Tells this home's workflows from those of others on the same Temporal server."""
    if not (name := load_value(tx, "home", "name")):
        save_value(tx, "home", "name", name := f"greenroom-{uuid4().hex[:12]}")
    return str(name)


def due_epochs(tx: Tx, now: float) -> list[tuple[str, int]]:
    return [(row.name, row.epoch) for row in tx.execute(_DUE, {"now": now})]


def next_turn(tx: Tx, unit: str) -> tuple[float, int]:
    """When the unit can next be run, and the epoch of its latest lease."""
    row = tx.execute(_NEXT, {"unit": unit}).one()
    return row.at, row.epoch
