"""Sections that are off by default, but were always on in moltbook-local-agent."""

from typing import Annotated, Any

from pydantic import model_validator

from greenroom.core.settings import Env, Section


class ImpliedSection(Section):
    enabled: bool = False
    implied_by: Annotated[str, Env("MAIN_AGENT_FILE_PATH")] = ""
    """Filled from `.env`. With any value here, the section is on unless the character turns it off."""

    @model_validator(mode="before")
    @classmethod
    def _imply(cls, values: Any) -> Any:
        return {"enabled": True, **values} if isinstance(values, dict) and values.get("implied_by") else values
