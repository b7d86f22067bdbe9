"""One character's link to X."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from greenroom.core.action import Action, Draft, Receipt
from greenroom.core.clock import DAY
from greenroom.core.integration import Connection, Context, Reception, SaveProgress, Standing
from greenroom.core.observation import Kind, Observation, Source
from greenroom.core.tool import Limit
from greenroom.networks.x.allowance import Allowance
from greenroom.networks.x.answering import Answering
from greenroom.networks.x.billing import Meter
from greenroom.networks.x.client import App, Client
from greenroom.networks.x.consent import Consent
from greenroom.networks.x.credentials import Credentials
from greenroom.networks.x.drafting import Drafting
from greenroom.networks.x.mentions import Member, Mentions
from greenroom.networks.x.reads import MOST_AT_ONCE, Reads
from greenroom.networks.x.retention import RETRY_SECONDS, Retention
from greenroom.networks.x.settings import XSettings
from greenroom.networks.x.tools import POST, REPLY, limits_for, tools_for
from greenroom.networks.x.writing import Writing

RULES = (
    "X requires the account's Automated label, a linked human-run account, and a bio that says it is a bot and who "
    "runs it. AI-written replies need X's approval beforehand, through its Policy Support form."
)
_MEASURED_FOR = 2 * DAY


def _notices(settings: XSettings) -> Iterator[str]:
    yield RULES
    for chance, permission in (("quote_probability", "may_quote"), ("like_probability", "may_like")):
        if chance in settings.model_fields_set and getattr(settings, chance) and not getattr(settings, permission):
            yield (
                f"x.{chance} has no effect, since X denies this to self-serve accounts. "
                f"If it allows yours, set x.{permission}: true."
            )


class XConnection(Connection):
    def __init__(self, context: Context[XSettings], members: Mapping[str, Member]) -> None:
        settings, member = context.settings, members[context.profile.id]
        reads = member.reads
        consent, retention = Consent(context, reads), Retention(context, reads)
        self._context, self._reads, self._retention = context, reads, retention
        self._answering = Answering(context, reads, consent, retention, member.allowance)
        self._drafting = Drafting(context)
        self._writing = Writing(context, reads, consent)
        # An answer is preceded by a look for opt-outs, which has half a timeout of its own.
        self.send_seconds = 1.5 * settings.timeout_seconds
        self.tools = tools_for(settings)
        self.notices = tuple(_notices(settings))
        mentions = Mentions(context, member, consent, retention, members)
        self.sources = (
            # First, so that a new day's budget pays for the check before anything else.
            Source("deletions", Kind.TASK, retention.recheck, every=RETRY_SECONDS),
            Source("mentions", Kind.REPLY, mentions.read, every=settings.poll_seconds, shared=True),
            Source("post slot", Kind.POST, self._drafting.occasion, tool=POST.name),
        )

    async def check(self) -> Standing:
        me = await self._reads.me()
        return Standing(handle=me.username, remote_id=me.id)

    def limits(self, standing: Standing) -> Mapping[str, Limit]:
        return limits_for(self._context.settings)

    def subject_of(self, post_id: str) -> Observation:
        return Observation(key=f"x:{post_id}", kind=Kind.TASK, tools=(REPLY.name,), refs={"post_id": post_id})

    async def expand(self, subject: Observation) -> Observation:
        if subject.kind is Kind.REPLY:
            return await self._answering.expand(subject)
        if subject.kind is Kind.TASK and REPLY.name in subject.tools:
            return await self._answering.expand_request(subject)
        await self._reads.meter.require(self._context.settings.prices.post)
        return subject

    async def prepare(self, draft: Draft) -> Sequence[Draft]:
        return await self._drafting.prepare(draft)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        return await self._writing.send(action)

    async def look_up(self, action: Action) -> Receipt | None:
        return await self._writing.look_up(action)

    async def measure(self, published: Sequence[Action]) -> Mapping[int, Reception]:
        """Only fresh original posts, since each is billed for every day on which it is read."""
        since = self._context.clock.now() - _MEASURED_FOR
        fresh = {a.remote_id: a.id for a in published if a.remote_id and a.tool == POST.name and a.created_at > since}
        posts = (await self._reads.posts([*fresh][:MOST_AT_ONCE])).data if fresh else ()
        return {
            fresh[post.id]: Reception(votes=post.public_metrics.like_count, replies=post.public_metrics.reply_count)
            for post in posts
            if post.id in fresh
        }

    async def status(self) -> Mapping[str, str]:
        stored = {copy.post_id for copy in await self._retention.copies()}
        return {"Posts stored from X": f"{len(stored)}, each checked daily for deletion"} if stored else {}


class Switchboard:
    """Connects characters, and keeps what those of one process share."""

    def __init__(self) -> None:
        self._apps: defaultdict[tuple[str, str], App] = defaultdict(App)
        self._members: dict[str, Member] = {}

    def connect(self, context: Context[XSettings]) -> XConnection:
        credentials = Credentials.read(context.secrets)
        app = self._apps[context.settings.base_url, credentials.api_key]
        reads = Reads(Client(context, credentials, app), Meter(context, app))
        self._members[context.profile.id] = Member(context.profile, reads, Allowance(context, reads.meter))
        return XConnection(context, self._members)
