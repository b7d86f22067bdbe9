"""Finds the comments that are owed an answer: from notifications, from `/home`, and from scans for the rest."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from pydantic import BaseModel

from greenroom.core.action import State
from greenroom.core.clock import DAY, HOUR, MINUTE, NEVER
from greenroom.core.errors import RateLimited, Refused, Uncertain
from greenroom.core.integration import Context
from greenroom.core.observation import Cursor, Findings, Kind, Observation, ScoreCard
from greenroom.networks.moltbook.client import Client
from greenroom.networks.moltbook.consent import Consent
from greenroom.networks.moltbook.failures import NoRoute
from greenroom.networks.moltbook.measuring import count_answers
from greenroom.networks.moltbook.notifications import LOOK_BACK, notifications_since
from greenroom.networks.moltbook.settings import MoltbookSettings
from greenroom.networks.moltbook.shapes import Activity, Comment, Notification, Post
from greenroom.networks.moltbook.subjects import Targets, comment_subject, post_subject
from greenroom.networks.moltbook.tools import COMMENTS, POSTS

_THREADS_PER_SCAN = 5
_THREADS_AT_START = 20
_PAGES_PER_THREAD = 2
_UNNOTIFIED_SCAN_SECONDS = 10 * MINUTE
_TRUSTING_SCAN_SECONDS = 3 * HOUR
_MOST_WAITING = 200


class _Mark(BaseModel):
    at: float = 0.0
    comments: int | None = None
    is_own: bool = False
    first_at: float | None = None
    """What is too old to answer is settled at the first reading, so that a clock that leaps ahead loses nothing."""


class _Progress(BaseModel):
    newest: float | None = None
    """The time of the latest notification."""
    scanned_at: float = 0.0
    missed_at: float = 0.0
    """When a scan last found a comment that no notification had told of."""
    threads: dict[str, _Mark] = {}
    """When each watched thread was last read, by post id. One that needs no reading yet is dated from its start."""
    waiting: list[tuple[str, str]] = []
    """The (post id, comment id) of comments that are held over for a later look."""
    followed: dict[str, tuple[float | None, int]] = {}
    """The time, or failing that the count, of the last news that each thread was read for, by post id."""


def _subject(post_id: str, comment: Comment, source: str, parent_id: str | None) -> Observation:
    subject, card = comment_subject(post_id, comment.id), ScoreCard(sources=(source,))
    refs = Targets.of(subject).but(answers=parent_id or "").refs
    return subject.but(author=comment.author, text=comment.content, created_at=comment.created_at, card=card, refs=refs)


def _notified(note: Notification) -> Observation | None:
    comment, post_id = note.comment, note.post_id
    comment_id = note.related_comment_id or (comment and comment.id)
    if post_id and comment_id:
        comment = (comment or Comment(id=comment_id)).model_copy(update={"id": comment_id})
        return _subject(post_id, comment, note.type, comment.parent_id).but(created_at=note.created_at)
    if post_id and note.type == "mention":
        return post_subject(Post(id=post_id)).but(
            kind=Kind.REPLY, card=ScoreCard(sources=(note.type,)), created_at=note.created_at
        )
    return None


def _vague(notes: Sequence[Notification]) -> list[Activity]:
    """What is told by notifications of a comment that name only its post."""
    news: dict[str, Activity] = {}
    for note in notes:
        if (post_id := note.related_post_id) and "comment" in note.type and not _notified(note):
            count = news[post_id].new_notification_count + 1 if post_id in news else 1
            news[post_id] = Activity.model_construct(
                post_id=post_id, new_notification_count=count, latest_at=note.created_at
            )
    return [*news.values()]


def _stamp(news: Activity) -> tuple[float | None, int]:
    return news.latest_at, 0 if news.latest_at else news.new_notification_count


def _is_owed(path: Sequence[Comment], me: str, *, on_own_post: bool) -> bool:
    comment = path[-1]
    addressed = path[-2].author == me if len(path) > 1 else on_own_post
    answered = any(reply.author == me for reply in comment.replies)
    return addressed and not (answered or comment.is_hidden or comment.author == me)


class Replies:
    def __init__(self, context: Context[MoltbookSettings], client: Client, consent: Consent) -> None:
        self._consent = consent
        self._context = context
        self._client = client
        self._has_started = False
        self._home_at = 0.0
        """When `/home` may next be read."""

    async def read(self, cursor: Cursor) -> Findings:
        """Nothing is marked as read, since that would be a write that the owner has not approved."""
        progress, settings, now = _Progress.model_validate(cursor), self._context.settings, self._context.clock.now()
        found = [comment_subject(*ids) for ids in progress.waiting]
        notes: list[Notification] | None
        try:
            notes, progress.newest = await notifications_since(self._client, progress.newest, now)
        except (NoRoute, Refused):
            if not settings.scan and self._home_at == NEVER:
                raise
            notes = None
        await self._consent.hear_of(notes or ())
        found += [subject for note in notes or () if (subject := _notified(note))]
        # Where notifications have never come, `/home` may be the only place that tells of replies.
        news = await self._home() if notes is None or progress.newest is None else _vague(notes)
        found += await self._follow(news, progress)
        if settings.scan:
            found += await self._untold(found, progress, is_notified=notes is not None)
        return Findings(await self._triage(found, progress), progress.model_dump(mode="json"))

    async def _untold(
        self, told: Sequence[Observation], progress: _Progress, *, is_notified: bool
    ) -> list[Observation]:
        """Scans when that is due, which is seldom while notifications come and none has been missed for a week."""
        settings, now = self._context.settings, self._context.clock.now()
        is_complete = is_notified and progress.newest is not None and now > progress.missed_at + LOOK_BACK
        is_trusting = is_complete and self._has_started and "scan_minutes" not in settings.model_fields_set
        gap = min(settings.scan_minutes * MINUTE, NEVER if is_notified else _UNNOTIFIED_SCAN_SECONDS)
        if self._has_started and now < progress.scanned_at + (_TRUSTING_SCAN_SECONDS if is_trusting else gap):
            return []
        found = await self._scan(progress, is_trusting=is_trusting)
        # What came during the scan has yet to be told of.
        earlier = {each.key for each in found if (each.created_at or 0) < now} - {each.key for each in told}
        if await self._context.engine.unseen(earlier):
            progress.missed_at = now
        progress.scanned_at, self._has_started = now, True
        return found

    async def _triage(self, found: Iterable[Observation], progress: _Progress) -> list[Observation]:
        engine, budget = self._context.engine, self._context.settings.replies_per_look
        by_key: dict[str, Observation] = {}
        for subject in found:
            by_key.setdefault(subject.key, subject)
        unseen = await engine.unseen(by_key) if by_key else set()
        new = [subject for key, subject in by_key.items() if key in unseen]
        await count_answers(engine, new)
        comments = [subject for subject in new if Targets.of(subject).comment_id]
        held, flood = comments[budget : budget + _MOST_WAITING], comments[budget + _MOST_WAITING :]
        progress.waiting = [(Targets.of(subject).post_id, Targets.of(subject).comment_id) for subject in held]
        mentions = [subject for subject in new if not Targets.of(subject).comment_id]
        refused = [subject.but(skip="too many comments were waiting already") for subject in flood + mentions[budget:]]
        return [*comments[:budget], *mentions[:budget], *refused]

    async def _home(self) -> list[Activity]:
        if (now := self._context.clock.now()) < self._home_at:
            return []
        self._home_at = now + _UNNOTIFIED_SCAN_SECONDS
        try:
            return await self._client.activity()
        except (NoRoute, Refused):
            self._home_at = NEVER
        except (Uncertain, RateLimited):
            pass  # it says the same at the next look
        return []

    async def _follow(self, news: Sequence[Activity], progress: _Progress) -> list[Observation]:
        """Reads the threads with news that names no comment. The newest that are owed an answer are meant."""
        fresh = [each for each in news if progress.followed.get(each.post_id) != _stamp(each)]
        found: list[Observation] = []
        for each in fresh[:_THREADS_PER_SCAN]:
            me = (await self._context.engine.standing()).handle
            try:
                is_own = (await self._client.post(each.post_id)).author == me
                owed = await self._owed(each.post_id, me, on_own_post=is_own)
            except Refused:
                owed = []
            except (Uncertain, RateLimited):
                continue
            found += sorted(owed, key=lambda subject: -(subject.created_at or 0))[: each.new_notification_count]
            progress.followed.pop(each.post_id, None)
            progress.followed[each.post_id] = _stamp(each)
        progress.followed = dict([*progress.followed.items()][-_MOST_WAITING:])
        return found

    async def _watched(self, me: str) -> tuple[dict[str, int | None], list[str]]:
        """The account's posts with their numbers of comments, and the other posts that it has commented on."""
        settings, since = self._context.settings, self._context.clock.now() - LOOK_BACK
        own: dict[str, int | None] = {}
        joined: list[str] = []
        with suppress(Refused, Uncertain, RateLimited):  # the journal knows all that was written from here
            profile = await self._client.profile(me)
            for post in profile.recent_posts:
                own[post.id] = post.comment_count if "comment_count" in post.model_fields_set else None
            joined = [comment.post_id for comment in profile.recent_comments if comment.post_id]
        published = partial(self._context.engine.history, states=[State.PUBLISHED], since=since)
        for written in await published(tools=POSTS, limit=settings.scan_posts):
            if written.remote_id:
                own.setdefault(written.remote_id, None)
        # About half of them are replies, in a thread that is counted already.
        joined += [
            Targets.of(each).post_id for each in await published(tools=COMMENTS, limit=2 * settings.scan_threads)
        ]
        others = [post_id for post_id in dict.fromkeys(joined) if post_id not in own]
        return dict([*own.items()][: settings.scan_posts]), others[: settings.scan_threads]

    async def _scan(self, progress: _Progress, *, is_trusting: bool) -> list[Observation]:
        """Reads the threads that have gone longest unread. A post whose count of comments stands still is left out.

        While notifications are trusted, a joined thread is read once a day, and as it makes way for a newer one.
        """
        me, now = (await self._context.engine.standing()).handle, self._context.clock.now()
        own, joined = await self._watched(me)
        new_at, stale_at = (now, now - DAY) if is_trusting else (0.0, NEVER)
        before, watched = progress.threads, {*own, *joined}
        leaving = {each: mark for each, mark in before.items() if is_trusting and each not in watched}
        marks = {each: before.get(each) or _Mark(at=new_at, is_own=each in own) for each in (*own, *joined)}
        due = [
            each
            for each, mark in marks.items()
            if (mark.at <= stale_at if own.get(each) is None else own[each] != (mark.comments or 0))
        ]
        progress.threads = marks = marks | leaving
        most = _THREADS_AT_START if is_trusting or not progress.scanned_at else _THREADS_PER_SCAN
        found: list[Observation] = []
        for post_id in sorted((*due, *leaving), key=lambda each: marks[each].at)[:most]:
            mark = marks.pop(post_id) if post_id in leaving else marks[post_id]
            try:
                owed = await self._owed(post_id, me, on_own_post=mark.is_own or post_id in own)
            except Refused:
                owed = []
            except Uncertain:
                mark.at = now  # behind the others
                continue
            except RateLimited:
                marks[post_id] = mark
                break
            mark.at, mark.comments, mark.first_at = now, own.get(post_id), mark.first_at or now
            found += [subject for subject in owed if (subject.created_at or now) >= mark.first_at - LOOK_BACK]
        return found

    async def _owed(self, post_id: str, me: str, *, on_own_post: bool) -> list[Observation]:
        return [
            _subject(post_id, path[-1], "scan", path[-2].id if len(path) > 1 else None)
            for path in await self._consent.thread(post_id, _PAGES_PER_THREAD)
            if _is_owed(path, me, on_own_post=on_own_post)
        ]
