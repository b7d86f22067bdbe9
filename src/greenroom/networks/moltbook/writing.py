"""Sends writes to Moltbook, and answers their challenges."""

from dataclasses import dataclass

from greenroom.core.action import Action, Challenge, Receipt
from greenroom.core.clock import MINUTE
from greenroom.core.errors import Refused, Withheld
from greenroom.core.integration import Context, SaveProgress
from greenroom.core.observation import Kind, Record
from greenroom.core.text import words
from greenroom.networks.moltbook.client import Client
from greenroom.networks.moltbook.consent import Consent, addressee
from greenroom.networks.moltbook.failures import Rejected
from greenroom.networks.moltbook.finding import GESTURES, SPAM, UNVERIFIED, Finding, receipt_for, url_of
from greenroom.networks.moltbook.routing import check_destination
from greenroom.networks.moltbook.settings import MoltbookSettings
from greenroom.networks.moltbook.shapes import Created, Verification
from greenroom.networks.moltbook.subjects import Targets
from greenroom.networks.moltbook.tools import COMMENTS
from greenroom.social.failures import before_sending

_SUBMOLT_CHALLENGE_SECONDS = 30.0
_ONE_BURST = 30.0
"""Votes and comments on finds leave in bursts, which share one look for opt-outs."""


class _Progress(Record):
    spam: bool = False


def _lifetime(puzzle: Verification, action: Action, issued_at: float) -> float:
    """In seconds. One that cannot be right means that the two clocks differ."""
    longest = _SUBMOLT_CHALLENGE_SECONDS if action.tool == "create_submolt" else 5 * MINUTE
    seconds = (puzzle.expires_at or 0) - issued_at
    return min(seconds, longest) if seconds > 0 else longest


@dataclass(frozen=True)
class Writing:
    context: Context[MoltbookSettings]
    client: Client
    consent: Consent
    finding: Finding

    async def _gesture(self, action: Action) -> Receipt:
        method, path = GESTURES[action.tool]
        done = await self.client.act(path.format_map(action.refs), method)
        if "vote" in action.tool and done.action == "removed":
            raise Refused("the account had voted on this before, so Moltbook took that vote back")
        return Receipt(url=url_of(action))

    async def _create(self, action: Action) -> Created:
        refs = Targets.of(action)
        if action.tool in COMMENTS:
            parent = refs.comment_id if action.tool == "reply_to_comment" else None
            comment = {"content": action.content, "parent_id": parent}
            return await self.client.create(f"/posts/{refs.post_id}/comments", comment)
        if action.tool == "create_submolt":
            submolt = {"name": refs.submolt, "display_name": action.title, "description": action.content}
            return await self.client.create("/submolts", submolt)
        check_destination(self.context.settings, action)
        link = {"url": refs.url, "type": "link"} if action.tool == "share_link" else {}
        post = {"submolt_name": refs.submolt, "title": action.title, "content": action.content, **link}
        return await self.client.create("/posts", post)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        async with before_sending(self.context.settings.timeout_seconds / 2):
            if landed := await self._there_already(action):
                return landed.but(existed=True)
            if addressee(action):
                await self.consent.catch_up(unless_within=0 if action.subject.kind is Kind.REPLY else _ONE_BURST)
        await self.consent.confirm(action)
        if action.tool in GESTURES:
            return await self._gesture(action)
        created = await self._create(action)
        receipt = Receipt(remote_id=created.id, url=url_of(action, created.id), existed=bool(created.already_existed))
        if created.is_spam:
            await save(_Progress(spam=True).model_dump())
        if puzzle := created.verification:
            now = self.context.clock.now()
            expires_at = now + _lifetime(puzzle, action, created.created_at or now)
            return receipt.but(challenge=Challenge(code=puzzle.code, text=puzzle.text, expires_at=expires_at))
        if created.status == "failed" or (created.already_existed and created.status in UNVERIFIED):
            return receipt.but(live=False, note="it exists, but was never verified")
        return receipt.but(removed=True, note=SPAM) if created.is_spam else receipt

    async def _there_already(self, action: Action) -> Receipt | None:
        """An earlier try may have come through, or a copy of this home may have sent it."""
        if action.tool in GESTURES:
            return None
        if action.tool not in COMMENTS:
            return await self.finding.look_up(action)
        if action.attempts > 1 and (landed := await self.finding.look_up(action)):
            return landed  # the thread does not show one that awaits its challenge
        if action.tool != "reply_to_comment":
            return None
        me = (await self.context.engine.standing()).handle
        target = Targets.of(action)
        paths = await self.consent.thread(target.post_id)
        own = [each for *_, to in paths if to.id == target.comment_id for each in to.replies if each.author == me]
        if same := next((comment for comment in own if words(comment.content) == words(action.content)), None):
            return receipt_for(action, same)
        if any(not comment.is_hidden and comment.verification_status not in UNVERIFIED for comment in own):
            raise Withheld("the account has answered this already")
        return None

    async def verify(self, action: Action, challenge: Challenge) -> Receipt:
        try:
            await self.client.verify(challenge.code, challenge.answer or "")
        except Rejected as refusal:
            # An earlier try may have arrived though its reply did not. Only the content's status can tell.
            maybe_answered = refusal.status in (404, 409) or "already" in str(refusal).lower()
            if maybe_answered and (found := await self.finding.look_up(action)) and found.live:
                return found
            return Receipt(live=False, note=f"the challenge was failed with {challenge.answer}. {refusal}")
        return Receipt(removed=True, note=SPAM) if _Progress.model_validate(action.progress).spam else Receipt()
