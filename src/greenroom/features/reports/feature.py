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
from greenroom.core.registry import integration_classes
from greenroom.core.saved import Refs, Saved
from greenroom.core.settings import Section
from greenroom.core.tool import Role
from greenroom.features.reports.page import Line, News, Page, has_news, last_entry_before
from greenroom.loop.erasure.eraser import ERASED, Eraser
from greenroom.loop.feature import Feature
from greenroom.loop.sessions import Session
from greenroom.store import activity
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx, change_row
from greenroom.store.tables.outbox import actions
from greenroom.store.values import load, save


class ReportRefs(Refs):
    report: str = ""
    """Its key, so that it is sent once."""
    html: str = ""


def _report_tool(actor: Actor) -> str:
    """The name of the tool that takes reports to the owner. Empty without one."""
    return next((name for name, tool in actor.tools.items() if tool.role is Role.REPORT), "")


def _erase_from_reports(tx: Tx, actor: Actor, erased: Sequence[Action]) -> None:
    if not (erased and (channel := actor.channel_for.get(tool := _report_tool(actor)))):
        return
    passages = sorted({text for action in erased for text in Line.passages(action) if text}, key=len, reverse=True)
    later = actions.c.created_at >= min(action.created_at for action in erased)
    for report in find_actions(tx, actions.c.account == channel.account, actions.c.tool == tool, later):
        text, html = report.subject.text, ReportRefs.of(report).html
        for passage in passages:
            text, html = text.replace(passage, ERASED), html.replace(escape(passage), ERASED)
        if text != report.subject.text:
            subject = report.subject.but(text=text).model_dump(mode="json")
            change_row(
                tx, actions, {"id": report.id}, {"subject": subject, "refs": ReportRefs.of(report).but(html=html).refs}
            )


class ReportSettings(Section):
    every: Literal["session", "day"] = "session"
    """A report after each session in which something happened, or one digest a day."""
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


_BOOKMARK: Saved[Bookmark | None] = Saved("bookmark", Bookmark, None)


class ReportEraser(Eraser):
    def forget_post(self, tx: Tx, cast: Iterable[Actor], answers: Sequence[Action], blanked: Sequence[Action]) -> None:
        for actor in cast:
            _erase_from_reports(tx, actor, [action for action in blanked if action.character == actor.id])


class ReportsFeature(Feature):
    name = "reports"
    section = ReportSettings
    eraser = ReportEraser()

    async def end_session(self, actor: Actor, session: Session) -> None:
        if actor.has_tool(_report_tool(actor)) and not self.engine.dry_run:
            await self.engine.database.write(lambda tx: self._report(tx, actor, session))

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        if self.name in actor.character.named and not actor.has_tool(_report_tool(actor)):
            tools = (tool for kind in integration_classes() for tool in kind.tools if tool.role is Role.REPORT)
            return {"reports": "; ".join(["off", *(tool.to_enable for tool in tools)])}
        return {}

    def _report(self, tx: Tx, actor: Actor, session: Session) -> None:
        """The bookmark moves in the transaction that stores the draft, so nothing is reported twice or never."""
        now, newest, owner = self.engine.clock.now(), activity.newest_id(tx), f"{self.name}:{actor.id}"
        saved = load(tx, owner, _BOOKMARK)
        bookmark = saved or Bookmark.at(last_entry_before(tx, session.started_at), session.started_at)
        settings = actor.character.section(ReportSettings)
        is_digest, tool = settings.every == "day", _report_tool(actor)
        if not is_digest or _hour_has_struck(actor, settings.hour, bookmark.looked_at, now):
            if has_news(tx, actor.id, tool, bookmark.looked, any_change=is_digest):
                news = News.read(tx, actor.id, tool, bookmark.reported)
                facts = self.engine.features.status(tx, actor)
                self._propose(tx, actor, Page(actor.character, news, facts, bookmark.since, now))
                bookmark = Bookmark.at(newest, now)
            bookmark = bookmark.but(looked=newest, looked_at=now)
        if bookmark != saved:
            save(tx, owner, _BOOKMARK, bookmark)

    def _propose(self, tx: Tx, actor: Actor, page: Page) -> None:
        journal, key = self.engine.journal, f"{self.name}:{actor.id}:{activity.newest_id(tx)}"
        tool = _report_tool(actor)
        subject = Observation(
            key=key, kind=Kind.TASK, tools=(tool,), title=page.title, text=page.render("txt"), label=FOR_OWNERS_EYES
        )
        refs = ReportRefs(report=key, html=journal.clean(page.render("html"))).refs
        draft = Draft(tool=tool, arguments={"title": page.title}, subject=subject, label=FOR_OWNERS_EYES, refs=refs)
        journal.propose(tx, actor, draft)


def _hour_has_struck(actor: Actor, hour: int, since: float, now: float) -> bool:
    before, after = (actor.character.settings.posting.local(at) - timedelta(hours=hour) for at in (since, now))
    return before.date() < after.date()
