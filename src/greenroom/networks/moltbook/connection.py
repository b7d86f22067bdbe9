"""One character's link to Moltbook."""

from collections.abc import Mapping, Sequence

from greenroom.core.action import Action, Challenge, Draft, Receipt, Result
from greenroom.core.clock import DAY
from greenroom.core.errors import AccountProblem
from greenroom.core.integration import Connection, Context, Reception, SaveProgress, Standing
from greenroom.core.observation import Content, Kind, Menu, Observation, Source
from greenroom.core.tool import Limit, Role
from greenroom.networks.moltbook.browsing import Browsing
from greenroom.networks.moltbook.client import Client
from greenroom.networks.moltbook.consent import Consent
from greenroom.networks.moltbook.deleting import delete, deletion_of
from greenroom.networks.moltbook.discovery import Discovery
from greenroom.networks.moltbook.failures import UNCLAIMED
from greenroom.networks.moltbook.finding import Finding
from greenroom.networks.moltbook.listings import Listings, SharedReads
from greenroom.networks.moltbook.measuring import measure
from greenroom.networks.moltbook.occasions import Occasions
from greenroom.networks.moltbook.preparing import Preparing
from greenroom.networks.moltbook.replies import Replies
from greenroom.networks.moltbook.routing import NOWHERE
from greenroom.networks.moltbook.settings import SITE, MoltbookSettings
from greenroom.networks.moltbook.shapes import Post
from greenroom.networks.moltbook.subjects import Targets, comment_subject, post_subject
from greenroom.networks.moltbook.threads import Threads
from greenroom.networks.moltbook.tools import DELETE, limits_for, tools_for
from greenroom.networks.moltbook.wording import REPLY_HEADING, VENUE
from greenroom.networks.moltbook.writing import Writing


class MoltbookConnection(Connection):
    venue = VENUE
    own_links = ("moltbook.com",)
    keeps_opt_outs = True

    def __init__(self, context: Context[MoltbookSettings], client: Client, shared_reads: SharedReads) -> None:
        listings, settings = Listings(context, client, shared_reads), context.settings
        discovery, consent = Discovery(listings), Consent(context, client)
        replies = Replies(context, client, consent)
        self._context = context
        self._client = client
        self._consent = consent
        self._threads = Threads(context, client, consent)
        self._occasions = Occasions(listings)
        self._browsing = Browsing(discovery, self._threads)
        self._preparing = Preparing(listings)
        self._finding = Finding(context, client)
        self._writing = Writing(context, client, consent, self._finding)
        # A write is preceded by a look for opt-outs and repeats, which has half a timeout of its own.
        self.send_seconds = 1.5 * settings.timeout_seconds
        self.tools = tools_for(settings)
        self.sources = (
            Source(
                "notifications", Kind.REPLY, replies.read, every=settings.poll_seconds, slowest=settings.slowest_poll
            ),
            Source("post slot", Kind.POST, self._occasions.read, tool="create_post"),
            Source("feeds", Kind.FIND, discovery.finds, tool="comment_post"),
        )
        if homeless := self._occasions.homeless_topics():
            self.notices = [f"No Moltbook posts on {', '.join(homeless)}, since {NOWHERE}."]

    async def check(self) -> Standing:
        status = await self._client.claim_status()
        me = None if status == "pending_claim" else await self._client.me()
        if not me or (status is None and me.is_claimed is False):
            raise AccountProblem(UNCLAIMED, retry_after=300)
        return Standing(handle=me.name, remote_id=me.id, created_at=me.created_at, url=f"{SITE}/u/{me.name}")

    def limits(self, standing: Standing) -> Mapping[str, Limit]:
        age = self._context.clock.now() - (standing.created_at or 0)
        return limits_for(self._context.settings, first_day=age < DAY)

    def subject_of(self, post_id: str) -> Observation:
        refs = Targets(post_id=post_id).refs
        return Observation(key=f"moltbook:{post_id}", kind=Kind.TASK, tools=("comment_post",), refs=refs)

    async def imagine(self, role: Role, post: Content) -> Observation:
        if role is Role.POST:
            return await self._occasions.occasion(())
        if role is Role.COMMENT:
            return post_subject(Post(id="0", author=post.author, title=post.title, content=post.text))
        heading, text = REPLY_HEADING.format(author=post.author), f"{post.title}\n{post.text}".strip()
        return comment_subject("0", "0").but(heading=heading, author=post.author, text=text)

    async def expand(self, subject: Observation) -> Observation:
        if subject.kind is Kind.POST:
            return await self._occasions.expand(subject)
        if subject.kind is Kind.FREE or not Targets.of(subject).post_id:
            return subject
        if Targets.of(subject).comment_id:
            return await self._threads.expand_reply(subject)
        return await self._threads.expand_post(subject)

    async def opt_out(self, subject: Observation) -> None:
        await self._consent.opt_out(subject)

    async def screen(self, mode: str) -> Observation | None:
        return await self._browsing.screen() if mode == "social" else None

    async def run(self, draft: Draft) -> Result:
        return await self._browsing.run(draft)

    async def prepare(self, draft: Draft) -> Sequence[Draft]:
        return await self._preparing.prepare(draft)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        return await (delete(self._client, action) if action.tool == DELETE.name else self._writing.send(action, save))

    def deletion_of(self, published: Action) -> Menu | None:
        return deletion_of(published)

    async def look_up(self, action: Action) -> Receipt | None:
        return None if action.tool == DELETE.name else await self._finding.look_up(action)

    async def solve(self, challenge: Challenge) -> str:
        from greenroom.networks.moltbook.challenge.answering import answer

        return await answer(challenge, self._context.engine, self._context.clock.now())

    async def verify(self, action: Action, challenge: Challenge) -> Receipt:
        return await self._writing.verify(action, challenge)

    async def measure(self, published: Sequence[Action]) -> Mapping[int, Reception]:
        return await measure(self._context.engine, self._client, published)
