"""Moltbook, as the engine sees it."""

import re
from collections.abc import Mapping

from greenroom.core.action import Action, Challenge, Receipt
from greenroom.core.clock import DAY, RealClock
from greenroom.core.errors import AccountProblem, GreenroomError, Uncertain
from greenroom.core.http import Http
from greenroom.core.integration import (
    Connection,
    Context,
    Integration,
    Profile,
    Registration,
    Sandbox,
    SaveProgress,
    Stage,
    Standing,
)
from greenroom.core.observation import Kind, Observation, Source
from greenroom.core.tool import Limit
from greenroom.integrations.moltbook.challenge import answer
from greenroom.integrations.moltbook.client import Client
from greenroom.integrations.moltbook.failures import UNCLAIMED
from greenroom.integrations.moltbook.reading import Reading
from greenroom.integrations.moltbook.settings import API_KEY, MoltbookSettings
from greenroom.integrations.moltbook.tools import TOOLS, limits_for, tools_for
from greenroom.integrations.moltbook.writing import Writing


class MoltbookConnection(Connection):
    own_links = ("moltbook.com",)

    def __init__(self, context: Context[MoltbookSettings], client: Client) -> None:
        self._context = context
        self._client = client
        self._reading = Reading(context, client)
        self._writing = Writing(context, client)
        self.send_seconds = context.settings.timeout_seconds
        self.tools = tools_for(context.settings)
        self.sources = (
            Source("notifications", Kind.REPLY, self._reading.replies, every=context.settings.poll_seconds),
            Source("post slot", Kind.POST, self._reading.post_occasion, tool="create_post"),
            Source("feeds", Kind.FIND, self._reading.finds, tool="comment_post"),
        )

    async def check(self) -> Standing:
        if await self._client.claim_status() == "pending_claim":
            raise AccountProblem(UNCLAIMED, retry_after=300)
        me = await self._client.me()
        return Standing(handle=me.name, remote_id=me.id, created_at=me.created_at)

    def limits(self, standing: Standing) -> Mapping[str, Limit]:
        age = self._context.clock.now() - (standing.created_at or 0)
        return limits_for(self._context.settings, first_day=age < DAY)

    async def expand(self, subject: Observation) -> Observation:
        return await self._reading.expand(subject)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        return await self._writing.send(action, save)

    async def look_up(self, action: Action) -> Receipt | None:
        return await self._writing.look_up(action)

    async def solve(self, challenge: Challenge) -> str:
        return await answer(challenge, self._context.desk, self._context.clock.now())

    async def verify(self, action: Action, challenge: Challenge) -> Receipt:
        return await self._writing.verify(action, challenge)


class Moltbook(Integration[MoltbookSettings]):
    name = "moltbook"
    section = MoltbookSettings
    tools = TOOLS
    credentials = (API_KEY,)
    network = True
    default_stage = True

    def __init__(self) -> None:
        self._clients: dict[tuple[str | None, str, float], Client] = {}

    def connect(self, context: Context[MoltbookSettings]) -> Connection:
        key, settings = context.secrets(API_KEY), context.settings
        if not re.fullmatch(r"[!-~]+", key or ""):
            raise GreenroomError(f"{API_KEY} holds a space or another character that no key has. Copy it again.")
        client = Client(context.http, context.clock, settings, key)
        shared = self._clients.setdefault((key, settings.base_url, settings.timeout_seconds), client)
        return MoltbookConnection(context, shared)

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.integrations.moltbook.sandbox.server import MoltbookSandbox

        return MoltbookSandbox(stage, Moltbook())

    async def register(self, profile: Profile, settings: MoltbookSettings, http: Http) -> Registration:
        name = re.sub(r"[^A-Za-z0-9_-]+", "_", profile.name).strip("_")[:32]
        if len(name) < 2:
            raise GreenroomError("a Moltbook name needs 2 to 32 English letters or digits. Give one with --name.")
        try:
            agent = await Client(http, RealClock(), settings, None).register(name, profile.description)
        except Uncertain as error:
            raise GreenroomError(
                f"{error}. The name {name} may have been taken all the same, and no key came back. "
                "Try once more later; if the name is then refused, choose another with --name."
            ) from error
        code = f" Its verification code is {agent.code}." if agent.code else ""
        steps = f"To claim {name}, open {agent.claim_url}, confirm your e-mail address and post the tweet.{code}"
        return Registration({API_KEY: agent.api_key}, steps)
