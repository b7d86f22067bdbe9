"""Mails the owner what the character has done. No model is asked."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Literal, Self

from markupsafe import escape
from pydantic import Field

from greenroom.character.actor import Actor
from greenroom.core.action import Action, Draft
from greenroom.core.labels import FOR_OWNERS_EYES
from greenroom.core.observation import Kind, Observation, Record
from greenroom.core.settings import Section
from greenroom.features.reports.news import REPORT_TOOL, News, has_news, last_entry_before
from greenroom.features.reports.page import Line, Page
from greenroom.loop.erasure.eraser import ERASED, Eraser
from greenroom.loop.feature import Feature
from greenroom.loop.sessions import Session
from greenroom.store import activity
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx, change_row
from greenroom.store.tables.outbox import actions
from greenroom.store.values import load_value, save_value


def _erase_from_reports(tx: Tx, actor: Actor, erased: Sequence[Action]) -> None:
    if not (erased and (channel := actor.channel_for.get(REPORT_TOOL))):
        return
    passages = sorted({text for action in erased for text in Line.passages(action) if text}, key=len, reverse=True)
    later = actions.c.created_at >= min(action.created_at for action in erased)
    for report in find_actions(tx, actions.c.account == channel.account, actions.c.tool == REPORT_TOOL, later):
        text, html = report.subject.text, report.refs.get("html", "")
        for passage in passages:
            text, html = text.replace(passage, ERASED), html.replace(escape(passage), ERASED)
        if text != report.subject.text:
            subject = report.subject.but(text=text).model_dump(mode="json")
            change_row(tx, actions, {"id": report.id}, {"subject": subject, "refs": {**report.refs, "html": html}})


class ReportSettings(Section):
    every: Literal["session", "day"] = "session"
    """A report after each session in which something happened, or one digest a day. `mail.reports` turns them on."""
    hour: int = Field(default=8, ge=0, le=23)
    """The digest follows the first session after this hour, in `posting.time_zone`."""


class Bookmark(Record):
    """How far the activity feed has been reported, and how far it has been looked through for news."""

    reported: int
    since: float
    looked: int
    looked_at: float

    @classmethod
    def at(cls, entry_id: int, time: float) -> Self:
        return cls(reported=entry_id, since=time, looked=entry_id, looked_at=time)


class ReportEraser(Eraser):
    def forget_post(self, tx: Tx, cast: Iterable[Actor], answers: Sequence[Action], blanked: Sequence[Action]) -> None:
        for actor in cast:
            _erase_from_reports(tx, actor, [action for action in blanked if action.character == actor.id])


class ReportsFeature(Feature):
    name = "reports"
    section = ReportSettings
    eraser = ReportEraser()

    async def end_session(self, actor: Actor, session: Session) -> None:
        if actor.has_tool(REPORT_TOOL) and not self.engine.dry_run:
            await self.engine.database.write(lambda tx: self._report(tx, actor, session))

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        if self.name in actor.character.named and not actor.has_tool(REPORT_TOOL):
            return {"reports": "off; set ENABLE_EMAIL_REPORTS=true and EMAIL_TO in .env"}
        return {}

    def _report(self, tx: Tx, actor: Actor, session: Session) -> None:
        """The bookmark moves in the transaction that stores the draft, so nothing is reported twice or never."""
        now, newest, owner = self.engine.clock.now(), activity.newest_id(tx), f"{self.name}:{actor.id}"
        if saved := load_value(tx, owner, "bookmark"):
            bookmark = Bookmark.model_validate(saved)
        else:
            bookmark = Bookmark.at(last_entry_before(tx, session.started_at), session.started_at)
        settings = actor.character.section(ReportSettings)
        is_digest = settings.every == "day"
        if not is_digest or _hour_has_struck(actor, settings.hour, bookmark.looked_at, now):
            if has_news(tx, actor.id, bookmark.looked, any_change=is_digest):
                news = News.read(tx, actor.id, bookmark.reported)
                facts = self.engine.features.status(tx, actor)
                self._propose(tx, actor, Page(actor.character, news, facts, bookmark.since, now))
                bookmark = Bookmark.at(newest, now)
            bookmark = bookmark.but(looked=newest, looked_at=now)
        if bookmark.model_dump() != saved:
            save_value(tx, owner, "bookmark", bookmark.model_dump())

    def _propose(self, tx: Tx, actor: Actor, page: Page) -> None:
        journal, key = self.engine.journal, f"{self.name}:{actor.id}:{activity.newest_id(tx)}"
        subject = Observation(
            key=key,
            kind=Kind.TASK,
            tools=(REPORT_TOOL,),
            title=page.title,
            text=page.render("txt"),
            label=FOR_OWNERS_EYES,
        )
        refs = {"report": key, "html": journal.clean(page.render("html"))}
        draft = Draft(
            tool=REPORT_TOOL, arguments={"title": page.title}, subject=subject, label=FOR_OWNERS_EYES, refs=refs
        )
        journal.propose(tx, actor, draft)


def _hour_has_struck(actor: Actor, hour: int, since: float, now: float) -> bool:
    before, after = (actor.character.settings.posting.local(at) - timedelta(hours=hour) for at in (since, now))
    return before.date() < after.date()
