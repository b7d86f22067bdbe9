"""Who has asked an account not to write to them."""

from dataclasses import dataclass

from greenroom.core.saved import Saved, SavedValues
from greenroom.core.text import printable

OPTED_OUT = "its author has opted out of replies"
_LONGEST_ADDRESS = 320


def _wish_of(person_id: str) -> Saved[tuple[str, bool]]:
    """The position of their latest wish, and whether it is an opt-out."""
    return Saved(f"wish:{printable(person_id)[:_LONGEST_ADDRESS]}", tuple[str, bool], ("-1", False))


@dataclass(frozen=True)
class OptOuts:
    values: SavedValues

    async def keep(self, person_id: str, is_out: bool, position: int | None) -> None:
        """Keeps a person's latest wish. `position` orders their messages, which may be read in any order."""
        latest, was_out = await _wish_of(person_id).fetch(self.values)
        position = int(latest) if position is None else position
        if person_id and (position, is_out) > (int(latest), was_out):
            await _wish_of(person_id).store(self.values, (str(position), is_out))

    async def bar(self, person_id: str) -> str | None:
        _, is_out = await _wish_of(person_id).fetch(self.values)
        return OPTED_OUT if is_out else None
