"""The `economy` section of a character file."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from greenroom.core.settings import Env, Section


class EconomySettings(Section):
    enabled: bool = False
    """Tools beyond the starters must be bought with XP."""
    price: int = Field(default=100, ge=1, le=1_000_000)
    """What each tool costs, in XP."""
    implied_by: Annotated[str, Env("MAIN_AGENT_FILE_PATH")] = ""
    """Filled from `.env`. With any value here, the economy is on unless the character turns it off."""

    @model_validator(mode="before")
    @classmethod
    def _imply(cls, values: Any) -> Any:
        return {"enabled": True, **values} if isinstance(values, dict) and values.get("implied_by") else values
