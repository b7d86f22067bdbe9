"""Takes erased texts out of the stored reports that listed them."""

from collections.abc import Sequence

from markupsafe import escape

from greenroom.character.actor import Actor
from greenroom.core.action import Action
from greenroom.features.reports.news import REPORT_TOOL
from greenroom.features.reports.page import Line
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx, change_row
from greenroom.store.tables.outbox import actions


def erase_from_reports(tx: Tx, actor: Actor, erased: Sequence[Action], mark: str) -> None:
    """Takes the actions as they were before the erasure."""
    if not (erased and (channel := actor.channel_for.get(REPORT_TOOL))):
        return
    passages = sorted({text for action in erased for text in Line.passages(action) if text}, key=len, reverse=True)
    later = actions.c.created_at >= min(action.created_at for action in erased)
    for report in find_actions(tx, actions.c.account == channel.account, actions.c.tool == REPORT_TOOL, later):
        text, html = report.subject.text, report.refs.get("html", "")
        for passage in passages:
            text, html = text.replace(passage, mark), html.replace(escape(passage), mark)
        if text != report.subject.text:
            subject = report.subject.but(text=text).model_dump(mode="json")
            change_row(tx, actions, {"id": report.id}, {"subject": subject, "refs": {**report.refs, "html": html}})
