"""Posts and replies that the owner asks for. They meet the same gate, limits and approval as any other."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from pydantic import ValidationError
from sqlalchemy import func, select

from greenroom.character.actor import Actor, Channel
from greenroom.core.action import Action, Draft, State
from greenroom.core.clock import MINUTE, span
from greenroom.core.errors import AccountProblem, GreenroomError, Refused
from greenroom.core.flaws import first_flaw
from greenroom.core.labels import FROM_OWNER, FROM_STRANGER
from greenroom.core.observation import REQUESTED, Kind, Observation
from greenroom.core.saved import PostRefs
from greenroom.core.text import one_line
from greenroom.core.tool import Role, Tool
from greenroom.gate.hostility.screening import without_hostility
from greenroom.loop.inbox import Inbox, Status
from greenroom.loop.offers import Offers
from greenroom.loop.posting import Slot
from greenroom.loop.runtime import Runtime
from greenroom.outbox.accounts import get_account
from greenroom.outbox.approval import NotPossibleNow
from greenroom.store.database import Tx
from greenroom.store.tables.loop import observations

_MOST_UNWRITTEN = 5


class TooSoon(GreenroomError):
    def __init__(self, message: str, retry_after: float = MINUTE) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class PostOrder:
    topic: str = ""
    title: str = ""
    content: str = ""
    """With a text, no model is asked."""
    thread_length: int = 1
    force: bool = False
    """Skips the character's own gap between posts, and nothing else."""
    network: str | None = None


def refuse_in_dry_run(runtime: Runtime) -> None:
    if runtime.dry_run:
        raise NotPossibleNow("this is a dry run, in which nothing is queued.")


def refuse_if_blocked(objection: str | None) -> None:
    if objection:
        raise GreenroomError(f"the text was blocked: {objection}.")


def request_subject(runtime: Runtime, tool: str, refs: Mapping[str, str]) -> Observation:
    key = f"{REQUESTED}{runtime.clock.now():.0f}:{runtime.random.getrandbits(48):x}"
    return Observation(key=key, kind=Kind.TASK, tools=(tool,), label=FROM_OWNER, refs=refs)


def typed_draft(runtime: Runtime, tool: Tool, subject: Observation, texts: Mapping[str, str]) -> Draft:
    """A draft in the owner's own words."""
    try:
        arguments = tool.arguments.model_validate(runtime.journal.clean(texts)).model_dump(mode="json")
    except ValidationError as failure:
        raise GreenroomError(f"{first_flaw(failure)}.") from None
    return Draft(tool=tool.name, arguments=arguments, subject=subject, label=subject.label, refs=subject.refs)


@dataclass(frozen=True)
class Requests:
    runtime: Runtime
    actor: Actor

    async def post(self, order: PostOrder) -> Action | None:
        """The draft, or None when the character will write it in its next step."""
        if not self.actor.character.settings.posting.enabled:
            raise NotPossibleNow(f"{self.actor.id} has posting turned off.")
        posting = {name: channel.post_tool for name, channel in self.actor.channels.items()}
        network, tool = self._choose(posting, order.network, "post")
        parts = order.thread_length if order.thread_length > 1 else None
        topic = one_line(order.topic, 500) or None
        refs = PostRefs(paced=None if order.force else network, thread_length=parts, topic=topic).refs
        subject = request_subject(self.runtime, tool, refs)
        if order.content:
            return await self._propose(subject, {"title": order.title, "content": order.content}, Kind.POST)

        def ask(tx: Tx) -> None:
            self._check(tx, subject, Kind.POST)
            Inbox(self.runtime.journal, self.actor).add(tx, network, [subject])
            self.runtime.journal.tell(tx, self.actor.id, f"the owner asked for a post on {network}")

        await self.runtime.database.write(ask)
        return None

    async def reply(self, post_id: str, content: str, network: str | None = None) -> Action:
        actor = self.actor
        found = {name: post for name, each in actor.channels.items() if (post := each.connection.subject_of(post_id))}
        tools = {name: post.tools[0] for name, post in found.items() if post.tools[0] in actor.tools}
        # Unless a network is named: one that has such ids, and where an answer is a reply rather than a comment.
        rank = {
            name: (bool(found[name].skip), actor.tools[tool].role is not Role.REPLY) for name, tool in tools.items()
        }
        replying = {name: tools[name] for name in sorted(rank, key=rank.__getitem__)}
        network, tool = self._choose(replying, network, "reply")
        subject = request_subject(self.runtime, tool, found[network].refs).but(title=f"Post {post_id}", place=network)
        # First, so that nothing is read for an account that is frozen, or for a reply that could not be queued.
        await self.runtime.database.read(lambda tx: self._check(tx, subject, Kind.TASK))
        subject = await self._read(subject.but(label=FROM_STRANGER), self.actor.channel_for[tool])
        if subject.skip:
            raise NotPossibleNow(f"post {post_id} is not answered: {subject.skip.rstrip('.')}.")
        return await self._propose(subject, {"content": content}, Kind.TASK)

    async def _read(self, subject: Observation, channel: Channel) -> Observation:
        """As a step reads its subject, so the same posts and authors are ruled out."""
        try:
            return without_hostility(await channel.connection.expand(subject))
        except Refused as refusal:
            return subject.but(skip=str(refusal))
        except AccountProblem as problem:
            await self.runtime.database.write(
                partial(self.runtime.monitor.note_failure, account_id=channel.account, error=problem)
            )
            raise

    def _choose(self, tools: Mapping[str, str | None], network: str | None, verb: str) -> tuple[str, str]:
        usable = {name: tool for name, tool in tools.items() if tool}
        if (chosen := network or next(iter(usable), "")) not in usable:
            where = f"It can on {', '.join(usable)}" if usable else "It has no account for that"
            raise NotPossibleNow(
                f"{self.actor.id} cannot {verb} {f'on {network}' if network else 'anywhere'}. {where}."
            )
        return chosen, usable[chosen]

    def _check(self, tx: Tx, subject: Observation, kind: Kind) -> None:
        runtime, actor, tool = self.runtime, self.actor, self.actor.tools[subject.tools[0]]
        offers, channel, now = Offers(runtime, actor, tx), actor.channel_for[tool.name], runtime.clock.now()
        refuse_in_dry_run(runtime)
        if ban := offers.ban(tool, subject):
            raise NotPossibleNow(f"{ban}.")
        if obstacle := offers.obstacle(tool.name, kind) or offers.obstacle(tool.name, subject.kind):
            account = get_account(tx, channel.account)
            is_off = not actor.has_tool(tool.name) or not runtime.features.permits(tx, actor, tool)
            if is_off or account.trouble:
                raise NotPossibleNow(obstacle)
            raise TooSoon(obstacle, max(account.quota(tx, channel, tool).next_slot(now)[0] - now, MINUTE))
        if kind is not Kind.POST:
            return
        asked = observations.c.character == actor.id, observations.c.status == Status.OPEN
        unwritten = tx.scalar(select(func.count()).where(*asked, observations.c.key.startswith(REQUESTED))) or 0
        if unwritten >= _MOST_UNWRITTEN:
            raise TooSoon(f"{unwritten} requested posts are still to be written.")
        if PostRefs.of(subject).paced:
            slot = Slot(runtime, actor, channel, tx)
            if unwritten or slot.is_spoken_for:
                raise TooSoon("another post is on its way. `force` asks for one more.")
            if (wait := slot.earliest - now) > 0:
                raise TooSoon(f"the minimum gap between posts lasts another {span(wait)}. `force` skips it.", wait)

    async def _propose(self, subject: Observation, texts: Mapping[str, str], kind: Kind) -> Action:
        runtime, actor, tool = self.runtime, self.actor, self.actor.tools[subject.tools[0]]
        draft = typed_draft(runtime, tool, subject, texts)

        def check(tx: Tx) -> str | None:
            self._check(tx, subject, kind)
            if objection := runtime.gate.objection(tx, actor, draft):
                runtime.journal.record(tx, actor, draft, State.BLOCKED, objection)
            return objection

        refuse_if_blocked(await runtime.database.write(check))
        prepared = (await actor.channel_for[tool.name].connection.prepare(draft))[0]

        def propose(tx: Tx) -> Action:
            # Another request may have come in while the service was being asked.
            self._check(tx, subject, kind)
            refuse_if_blocked(runtime.gate.objection(tx, actor, draft))
            return runtime.journal.propose(tx, actor, prepared)

        return await runtime.database.write(propose)
