"""The trading blocks of a Puppet Engine character."""

from collections.abc import Mapping
from typing import Any

from greenroom.character.puppet_fields import PuppetFields


def trading(fields: PuppetFields) -> tuple[Mapping[str, Any], Mapping[str, str]]:
    """Settings by section, and secrets by their `.env` names."""
    return {}, {"SOLANA_PRIVATE_KEY": str(fields.solana_integration.get("private_key") or "").strip()}
