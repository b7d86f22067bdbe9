"""The integrations that have registered in the entry-point group `greenroom.integrations`."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any

from greenroom.core.integration import Integration


@cache
def integration_classes() -> tuple[type[Integration[Any]], ...]:
    points = sorted(entry_points(group="greenroom.integrations"), key=lambda point: point.name)
    return tuple(point.load() for point in points)
