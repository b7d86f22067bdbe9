"""The tables, a module for each part of the engine."""

import importlib
import pkgutil

from sqlalchemy import MetaData

from greenroom.store.tables.base import metadata


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    for name in ("features.economy", "features.events", "features.learning", "features.memory", "compat.history"):
        importlib.import_module(f"greenroom.{name}.tables")
    return metadata
