"""Research, as the engine sees it."""

import asyncio

from greenroom.core.integration import Connection, Context, Integration, Profile, Sandbox, Secrets, Stage
from greenroom.integrations.research.addresses import Locate, public_address
from greenroom.integrations.research.pages import Pages
from greenroom.integrations.research.researcher import Researcher
from greenroom.integrations.research.settings import ResearchSettings
from greenroom.integrations.research.tools import TOOLS
from greenroom.integrations.research.wikipedia import MOST_AT_ONCE, Wikipedia


class Research(Integration[ResearchSettings]):
    name = "research"
    section = ResearchSettings
    tools = TOOLS

    def __init__(self, locate: Locate = public_address) -> None:
        self._locate = locate
        self._turns = asyncio.Semaphore(MOST_AT_ONCE)

    def identity(self, profile: Profile, settings: ResearchSettings, secrets: Secrets) -> str:
        return profile.id

    def connect(self, context: Context[ResearchSettings]) -> Connection:
        http, settings = context.http, context.settings
        return Researcher(context, Wikipedia(http, settings, self._turns), Pages(http, settings, self._locate))

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.integrations.research.sandbox import ResearchSandbox, locate

        return ResearchSandbox(stage, Research(locate))
