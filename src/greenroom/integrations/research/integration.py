"""Research, as the engine sees it."""

import asyncio
from typing import TYPE_CHECKING

from greenroom.core.integration import Connection, Context, Integration, Profile, Sandbox, Secrets, Stage
from greenroom.integrations.research.settings import ResearchSettings
from greenroom.integrations.research.tools import TOOLS

if TYPE_CHECKING:
    from greenroom.core.addresses import Locate

_MOST_AT_ONCE = 3
"""Wikimedia's limit on concurrent requests."""


class Research(Integration[ResearchSettings]):
    name = "research"
    section = ResearchSettings
    tools = TOOLS

    def __init__(self, locate: "Locate | None" = None) -> None:
        self._locate = locate
        self._turns = asyncio.Semaphore(_MOST_AT_ONCE)

    def identity(self, profile: Profile, settings: ResearchSettings, secrets: Secrets) -> str:
        return profile.id

    def connect(self, context: Context[ResearchSettings]) -> Connection:
        from greenroom.core.addresses import public_address
        from greenroom.integrations.research.pages import Pages
        from greenroom.integrations.research.researcher import Researcher
        from greenroom.integrations.research.wikipedia import Wikipedia

        http, settings = context.http, context.settings
        pages = Pages(http, settings, self._locate or public_address)
        return Researcher(context, Wikipedia(http, settings, self._turns), pages)

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.integrations.research.sandbox import ResearchSandbox, locate

        return ResearchSandbox(stage, Research(locate))
