"""Moltbook, as the engine sees it."""

import re
import unicodedata

from greenroom.core.clock import RealClock
from greenroom.core.errors import GreenroomError, Uncertain
from greenroom.core.http import Http, check_key
from greenroom.core.integration import Connection, Context, Integration, Profile, Registration, Sandbox, Stage
from greenroom.core.settings import Leeway
from greenroom.networks.moltbook.client import Client
from greenroom.networks.moltbook.connection import MoltbookConnection
from greenroom.networks.moltbook.listings import SharedReads
from greenroom.networks.moltbook.settings import API_KEY, MoltbookSettings
from greenroom.networks.moltbook.tools import TOOLS


class Moltbook(Integration[MoltbookSettings]):
    name = "moltbook"
    section = MoltbookSettings
    tools = TOOLS
    credentials = (API_KEY,)
    key_shape = r"moltbook_(?:sk|verify|claim)_[\w-]{8,}"
    place_field = "submolt"
    env_example = """
        # --- Moltbook. `greenroom register` opens an account and saves its key here.
        # MOLTBOOK_API_KEY="""
    network = True
    default_stage = True
    leeway = {
        **dict.fromkeys(("submolts", "crypto_submolts", "searches", "archetypes", "max_comment_length"), Leeway.ANY),
        **dict.fromkeys(("posts_per_day", "comments_per_day", "comments_per_hour", "links_to_share"), Leeway.LESS),
        **dict.fromkeys(("blocked_authors", "crypto_words", "seconds_between_same_author"), Leeway.MORE),
    }

    def __init__(self) -> None:
        self._clients: dict[tuple[str | None, str, float], Client] = {}
        self._shared_reads: dict[str, SharedReads] = {}

    def connect(self, context: Context[MoltbookSettings]) -> Connection:
        key, settings = context.secrets(API_KEY), context.settings
        check_key(API_KEY, key or "")
        client = Client(context.http, context.clock, settings, key)
        shared = self._clients.setdefault((key, settings.base_url, settings.timeout_seconds), client)
        shared_reads = self._shared_reads.setdefault(settings.base_url, SharedReads(maxsize=500))
        return MoltbookConnection(context, shared, shared_reads)

    def reset(self) -> None:
        self._clients, self._shared_reads = {}, {}

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.networks.moltbook.sandbox.server import MoltbookSandbox

        return MoltbookSandbox(stage, Moltbook())

    async def register(self, profile: Profile, settings: MoltbookSettings, http: Http) -> Registration:
        unaccented = unicodedata.normalize("NFKD", profile.name).encode("ascii", "ignore").decode()
        name = re.sub(r"[^A-Za-z0-9_-]+", "_", unaccented).strip("_")[:32]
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
        steps = f"To claim {name}, open this link, confirm your e-mail address and post the tweet.{code}"
        return Registration({API_KEY: agent.api_key}, f"{steps}\n{agent.claim_url}")
