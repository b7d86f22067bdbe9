import re
from collections import Counter

import pytest

from greenroom.loop.sessions import latest_session
from tests.mail.servers import PASSWORD, mail, smtp_server
from tests.support.models import Puppet, offered, prompt_of

REPORTS_ALONE = {"mailbox": False, "reports": True, "report_to": "me@home.example"}


def body(message, form):
    return message.get_body((form,)).get_content()


def reports(theatre):
    return [delivery.message for delivery in theatre.sandboxes["mail"].deliveries]


async def test_a_session_is_reported_once_without_approval_and_with_its_text_escaped(stage):
    text = "I would wrap it in <img src=x onerror=alert(1)> & see whether the queue still drains."
    model = Puppet(lambda request: {"content": text} if "comment_post" in offered(request) else None)
    theatre = stage({"mail": REPORTS_ALONE}, model=model, approve=False)
    await theatre.play(0.02)
    actor = theatre.runtime.cast["wren"]
    with theatre.runtime.database.reading() as tx:
        session = latest_session(tx, "wren")
    feature = next(each for each in theatre.runtime.features if each.name == "reports")
    await feature.end_session(actor, session)  # as after a crash before the session was closed
    await theatre.play(0.1)

    (report,) = reports(theatre)
    assert report["To"] == "me@home.example"
    assert f"{len(theatre.actions(state='waiting'))} to review" in report["Subject"]
    assert text in body(report, "plain")
    assert "&lt;img src=x" in body(report, "html")
    assert "<img" not in body(report, "html")
    assert model.offering("email_report") == []


async def test_digests_come_daily_and_count_each_publication_once(stage):
    slow = {"sessions": {"minutes": 180, "steps": 2}, "moltbook": {"poll_seconds": 86400}}
    theatre = stage({"mail": REPORTS_ALONE, "reports": {"every": "day", "hour": 10}, **slow})
    feed = []
    await theatre.play(30, lambda entry, action: feed.append((entry.kind, action and action.tool)))

    digests = theatre.actions(tool="email_report", state="published")
    assert [each.created_at // 3600 % 24 for each in digests] == [11, 11]
    reported = feed[: len(feed) - feed[::-1].index(("waiting", "email_report"))]
    counts = [int(re.search(r"(\d+) published", report["Subject"])[1]) for report in reports(theatre)]
    assert sum(counts) == sum(kind == "published" and tool != "email_report" for kind, tool in reported)


async def test_reports_change_nothing_that_the_character_thinks_or_earns(stage):
    runs = []
    for settings in ({"mail": REPORTS_ALONE}, {}):
        theatre = stage({**settings, "economy": True, "sessions": {"minutes": 120, "steps": 4}})
        await theatre.play(5)
        actor = theatre.runtime.cast["wren"]
        with theatre.runtime.database.reading() as tx:
            facts = [feature.status(tx, actor) for feature in theatre.runtime.features.of(actor.character)]
        facts = [(label, line) for lines in facts for label, line in lines.items() if label in ("XP", "memories")]
        runs.append(
            (Counter(map(prompt_of, theatre.model.requests)), facts, bool(theatre.actions(tool="email_report")))
        )

    assert runs[0][:2] == runs[1][:2]
    assert len(runs[0][1]) == 2
    assert (runs[0][2], runs[1][2]) == (True, False)


@pytest.mark.parametrize("password", [PASSWORD, "not-the-right-one"])
async def test_a_relay_sends_the_reports_and_its_failure_spares_the_mailbox(
    live, keys, imap, smtp, certificates, password
):
    imap.put(mail())
    with smtp_server(certificates.server, starts_encrypted=True) as relay:
        keys |= {"SMTP_HOST": "127.0.0.1", "SMTP_PORT": relay.port, "SMTP_SECURITY": "tls"}
        keys |= {"SMTP_USER": "me@home.example", "SMTP_PASSWORD": password}
        home = live(
            keys | {"ENABLE_EMAIL_REPORTS": "true", "EMAIL_TO": "boss@home.example"}, mail={"poll_seconds": 2000}
        )
        await home.play()
        imap.put(mail("bob@else.example"))
        await home.play(100)

    assert [envelope.rcpt_tos for envelope in smtp.envelopes] == [["ada@friends.example"], ["bob@else.example"]]
    sent = [(envelope.mail_from, envelope.rcpt_tos) for envelope in relay.envelopes]
    assert sent == ([("me@home.example", ["boss@home.example"])] * 2 if password == PASSWORD else [])
