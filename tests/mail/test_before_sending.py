"""What is asked again between an approval and the mail's leaving."""

import shutil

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
