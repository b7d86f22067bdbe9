"""What is asked again between an approval and the mail's leaving."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.mail.servers import mail


def approved(home):
    (draft,) = home.actions(state="waiting")
    with home.runtime.database.writing() as tx:
        return home.runtime.approvals.approve(tx, draft.id)


@pytest.mark.parametrize("trace", ["both", "the copy in Sent", "the Answered flag"])
async def test_a_mail_that_another_copy_of_the_home_sent_is_found(live, keys, imap, smtp, trace):
    imap.put(mail())
    home = live(keys, approval="manual")
    await home.play()
    action = approved(home)
    assert await home.connection.look_up(action) is None

    await home.play()
    if trace == "the copy in Sent":
        imap.renumber()
    if trace == "the Answered flag":
        with imap.client() as client:
            client.delete("Sent")
    receipt = await home.connection.look_up(action)
    assert not receipt.unfinished and len(smtp.messages) == 1
    assert receipt.remote_id == (None if trace == "the Answered flag" else smtp.messages[0]["Message-ID"])


@pytest.mark.parametrize("entry", ["Ada@friends.example", "friends.example"])
async def test_a_sender_who_was_blocked_after_the_approval_gets_nothing(live, keys, imap, smtp, tmp_path, entry):
    imap.put(mail())
    before = live(keys, approval="manual")
    await before.play()
    approved(before)
    shutil.copytree(tmp_path / "live0" / "data", tmp_path / "live1" / "data")
    imap.put(mail(subject="Another"))
    after = live(keys, approval="manual", mail={"blocked_senders": [entry]})
    await after.play(12)

    assert [action.state for action in after.actions(tool="email_reply")] == ["blocked"]
    assert (smtp.envelopes, after.model.offering("email_reply")) == ([], [])


@pytest.mark.parametrize("copied_while", ["approved", "sending"])
@pytest.mark.parametrize("leaves_trace", [True, False])
async def test_a_copy_on_another_machine_repeats_no_mail(
    live, keys, imap, smtp, tmp_path, monkeypatch, copied_while, leaves_trace
):
    imap.put(mail())
    original = live(keys, approval="manual")
    original.runtime.inheritance.check_tally()
    await original.play()
    action = approved(original)
    shutil.copytree(tmp_path / "live0" / "data", tmp_path / "live1" / "data")
    with closing(sqlite3.connect(tmp_path / "live1/data/greenroom.db")) as copied, copied:
        copied.execute("UPDATE actions SET state = ? WHERE id = ?", (copied_while, action.id))
    await original.play()
    if not leaves_trace:
        with imap.client() as client:
            client.delete("Sent")
            client.select("INBOX")
            client.store("1", "-FLAGS", r"(\Answered)")

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another machine"))
    copy = live(keys, approval="manual")
    copy.runtime.inheritance.check_tally()
    await copy.play(15)

    assert len(smtp.messages) == 1
    assert copy.actions(id=action.id)[0].state == ("published" if leaves_trace else "unknown")
