"""Against real IMAP and SMTP servers, over STARTTLS."""

import time

import pytest

from greenroom.core.action import Draft
from greenroom.core.clock import DAY
from greenroom.core.errors import Refused
from greenroom.core.labels import OWNER_ONLY, PUBLIC
from tests.mail.servers import ADDRESS, PASSWORD, mail, smtp_server
from tests.support.models import ModelServer, Puppet, prompt_of
from tests.support.servers import Command, closed_port, wait_until
from tests.support.stored import contents
from tests.support.theatre import write_character

ANSWERED = {r"\Seen", r"\Answered"}


def choosing(tool):
    return Puppet(lambda request: {"tool": tool})


async def use(home, subject, tool, **arguments):
    draft = Draft(tool=tool, arguments=arguments, subject=subject, label=subject.label, refs=subject.refs)
    return await home.connection.run(draft)


async def test_a_reply_threads_goes_to_from_alone_and_marks_its_original(live, keys, imap, smtp):
    long_id = f"<{'a' * 120}@x.example>"
    headers = f"From: Ada <Ada@Friends.example>\r\nSubject: Notes\r\nMessage-ID: {long_id}\r\n"
    headers += "References: <root@x.example>\r\nReply-To: eve@else.example\r\nCc: bob@else.example\r\n"
    imap.put(f"{headers}\r\nHow do you keep them?\r\n".encode())
    home = live(keys)
    await home.play(12)

    (envelope,), (reply,) = smtp.envelopes, smtp.messages
    assert envelope.rcpt_tos == ["ada@friends.example"]
    assert b"else.example" not in envelope.content
    assert f"In-Reply-To: {long_id}".encode() in envelope.content
    assert reply["References"].split() == ["<root@x.example>", long_id]
    assert (reply["Subject"], reply["Auto-Submitted"]) == ("Re: Notes", "auto-replied")
    (action,) = home.actions(state="published")
    assert action.remote_id == reply["Message-ID"]
    assert reply.get_content().splitlines() == [action.content, "", "-- ", "wren, an AI character"]
    assert "How do you keep them?" in prompt_of(home.model.offering("email_reply")[0])
    assert imap.flags() == {"Notes": ANSWERED}
    assert imap.flags("Sent") == {"Re: Notes": {r"\Seen"}}


async def test_nothing_changes_before_approval(live, keys, imap, smtp):
    imap.put(mail())
    home = live(keys, approval="manual")
    await home.play()

    assert [action.summary for action in home.actions(state="waiting")] == ["To ada@friends.example"]
    assert (smtp.envelopes, imap.flags()) == ([], {"A question": set()})


async def test_automatic_old_and_read_mail_costs_no_model_call(live, keys, imap, smtp):
    imap.put(mail(List_Id="<news.example>"), mail(Return_Path="<>"), mail(ADDRESS))
    imap.put(mail(), flags=r"(\Seen)")
    imap.put(mail(), at=time.time() - 30 * DAY)
    home = live(keys)
    await home.play()

    assert len(home.actions(state="skipped")) == 3
    assert (home.model.requests, smtp.envelopes) == ([], [])


async def test_listing_searching_and_reading_mark_nothing_and_keep_their_labels(live, keys, imap):
    imap.put(mail(text='He said "crème" (twice).'), mail("Bob <bob@else.example>", "Lunch"))
    home = live(keys)
    screen = await home.connection.screen("email")

    listing = (await use(home, screen, "email_list")).next
    assert listing.label.audience == PUBLIC
    assert not any(word in listing.model_dump_json() for word in ("Lunch", "bob", "Bob"))
    read = (await use(home, listing, "email_read", number="1")).next
    assert (read.title, read.label.audience, read.tools[0]) == ("Lunch", "mail:bob@else.example", "email_reply")

    found = (await use(home, screen, "email_search", query='"crème" (twice)')).next
    assert (found.text, found.label.audience) == ("1. Ada: A question", OWNER_ONLY)
    assert "email_reply" not in (await use(home, found, "email_read", number="1")).next.tools
    assert (await use(home, screen, "email_search", query="x\r\nA1 LOGOUT")).next is None
    assert imap.flags() == {"A question": set(), "Lunch": set()}

    imap.renumber()
    imap.put(mail(), mail())
    with pytest.raises(Refused):
        await use(home, listing, "email_read", number="1")


@pytest.mark.parametrize(
    ("tool", "folder", "flags"),
    [
        ("email_delete", "Deleted Items", set()),
        ("email_archive", "Archive", set()),
        ("email_mark_as_read", "INBOX", {r"\Seen"}),
    ],
)
async def test_filing_touches_one_message_and_destroys_none(live, keys, imap, tool, folder, flags):
    imap.put(folder="Deleted Items")
    imap.put(mail(subject="Struck out by the owner"), flags=r"(\Deleted)")
    imap.put(mail())
    home = live(keys, choosing(tool))
    await home.play()

    assert [action.tool for action in home.actions(state="published")] == [tool]
    assert imap.flags(folder)["A question"] == flags
    assert ("A question" in imap.flags()) == (folder == "INBOX")
    assert "Struck out by the owner" in imap.flags()


async def test_a_changed_uidvalidity_repeats_nothing_misses_nothing_and_hits_no_other_message(live, keys, imap):
    first, second, new = mail(subject="First"), mail(subject="Second"), mail("bob@else.example", "New")
    imap.put(first, second)
    home = live(keys, choosing("email_delete"), approval="manual")
    await home.play()
    drafts = {action.subject.title: action for action in home.actions(state="waiting")}

    imap.renumber()
    imap.put(new, first)
    for action in drafts.values():
        with home.runtime.database.writing() as tx:
            home.runtime.approvals.approve(tx, action.id)
    await home.play(6)

    states = sorted((action.subject.title, action.state) for action in home.actions(tool="email_delete"))
    assert states == [("First", "published"), ("New", "waiting"), ("Second", "failed")]
    assert ([*imap.flags()], [*imap.flags("Trash")]) == (["New"], ["First"])


async def test_renumbered_mail_is_not_answered_again(live, keys, imap, smtp):
    imap.put(letter := mail())
    home = live(keys)
    await home.play()
    imap.renumber()
    imap.put(letter)
    await home.play(6)

    assert len(smtp.envelopes) == len(home.model.offering("email_reply")) == 1


async def test_a_huge_message_is_read_from_its_start(live, keys, imap):
    huge = mail(text="The scans are attached.")
    huge.add_attachment(bytes(4_500_000), "image", "tiff", filename="scans.tiff")
    imap.put(huge)
    home = live(keys, choosing("pass"))
    await home.play()

    prompt = prompt_of(home.model.offering("email_reply")[0])
    assert "The scans are attached.\n[Attached, not opened: scans.tiff]" in prompt


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"MAIL_CA_FILE": ""}, "is not trusted"),
        ({"MAIL_CA_FILE": "missing.pem"}, "mail.ca_file"),
        ({"AGENT_MAIL_BOX_PASSWORD": "not-the-right-one"}, "Check AGENT_MAIL_BOX_PASSWORD"),
        ({"AGENT_IMAP_PORT": closed_port()}, "cannot connect"),
    ],
)
async def test_an_unusable_imap_server_is_explained(live, keys, imap, smtp, change, problem):
    imap.put(mail())
    home = live(keys | change)
    await home.play(0.5)

    assert problem in home.told("problem")[0]
    assert (home.model.requests, smtp.logins) == ([], [])


@pytest.mark.parametrize("security", ["tls", "starttls"])
async def test_an_smtp_certificate_for_another_host_gets_no_password(live, keys, certificates, security):
    with smtp_server(certificates.wrong_host, starts_encrypted=security == "tls") as smtp:
        home = live(keys | {"AGENT_SMTP_PORT": smtp.port, "AGENT_SMTP_SECURITY": security})
        await home.play(0.5)

    assert "is not trusted" in home.told("problem")[0]
    assert smtp.logins == []


@pytest.mark.parametrize(
    ("command", "answer", "state", "delivered"),
    [
        ("MAIL", "451 try later", "published", 1),
        ("MAIL", "550 daily quota used", "approved", 0),
        ("RCPT", "450 greylisted", "published", 1),
        ("RCPT", "drop", "published", 1),
        ("RCPT", "550 no such user", "failed", 0),
        ("DATA", "451 try later", "published", 1),
        ("DATA", "554 spam", "failed", 0),
        ("RCPT", "554 5.7.1 Relay access denied", "published", 1),
        ("RCPT", "552 5.2.2 Mailbox unavailable: over quota", "published", 1),
        ("DATA", "550 5.4.5 Daily user sending limit exceeded", "published", 1),
        ("DATA", "554 Transaction failed", "published", 1),
        ("DATA", "552 5.3.4 Message size exceeds fixed limit", "failed", 0),
        ("DATA", "drop", "unknown", 1),
    ],
)
async def test_only_what_surely_never_left_is_sent_again(live, keys, imap, smtp, command, answer, state, delivered):
    imap.put(mail())
    smtp.answers[command] = answer
    home = live(keys, mail={"poll_seconds": 3600})
    await home.play(10)

    assert [action.state for action in home.actions(tool="email_reply")] == [state]
    assert len(smtp.envelopes) == delivered
    assert imap.flags()["A question"] == (ANSWERED if state == "published" else set())


async def test_a_lost_confirmation_is_settled_by_the_servers_copy_in_sent(live, keys, imap, smtp):
    imap.put(mail())
    smtp.answers["DATA"] = "drop"
    home = live(keys)
    await home.play(0.5)
    imap.put(smtp.envelopes[0].content, folder="Sent Items")
    await home.play()

    assert [action.state for action in home.actions(tool="email_reply")] == ["published"]
    assert (len(smtp.envelopes), imap.flags(), imap.flags("Sent")) == (1, {"A question": ANSWERED}, {})


def test_a_process_killed_while_sending_never_sends_twice(tmp_path, keys, imap, smtp, serve):
    keys |= {"OPENAI_BASE_URL": f"{serve(ModelServer().app)}/v1", "OPENAI_API_KEY": "none"}
    keys |= {"MAIL_TIMEOUT_SECONDS": 2, "GREENROOM_LEASE_SECONDS": 1}
    write_character(tmp_path, model="openai:puppet", approval="auto", approval_seconds=0, focus=False, memory=False)
    (tmp_path / ".env").write_text("".join(f"{key}={value}\n" for key, value in keys.items()))
    imap.put(mail())
    smtp.answers["DATA"] = "hang"
    greenroom = Command(tmp_path)

    with greenroom.running("run"):
        wait_until(lambda: smtp.envelopes)
    with greenroom.running("run"):
        wait_until(lambda: time.sleep(2) or "unknown" in [each["state"] for each in greenroom.json("journal")])

    assert len(smtp.envelopes) == 1
    assert not any(PASSWORD.encode() in contents(path) for path in (tmp_path / "data").rglob("*") if path.is_file())


async def test_a_crash_before_the_mail_was_handed_over_loses_nothing(live, keys, imap, smtp):
    imap.put(mail())
    home = live(keys, approval="manual")
    await home.play()
    with home.runtime.database.writing() as tx:
        approved = home.runtime.approvals.approve(tx, home.actions(state="waiting")[0].id)
        home.runtime.journal.move(tx, approved, "sending", deadline=home.clock.now() + 90, attempts=1)
    await home.play()

    assert len(smtp.envelopes) == len(home.actions(state="published")) == 1
