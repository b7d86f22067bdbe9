"""A correspondent who wants no more mail."""

from greenroom.core.opt_outs import OPTED_OUT
from tests.mail.servers import mail
from tests.mail.test_before_sending import approved
from tests.social.test_named_opt_outs import STOP, naming


def sender(name):
    return f"{name}@friends.example"


async def test_an_opt_out_is_read_by_code_or_by_the_model_and_speaks_only_for_its_sender(live, keys, imap, smtp):
    cited = "Look what I got.\n---------- Forwarded message ----------\nStop emailing me."
    imap.put(
        mail(sender("ada"), text="Please stop emailing me.\n-- \nAda"),
        mail(sender("bo"), subject="Unsubscribe", text=""),
        mail(sender("cy"), text=STOP),
        mail(sender("di"), text=cited),
        mail(sender("di"), text="Stop emailing me.", Authentication_Results="mx; dmarc=fail"),
    )
    home = live(keys, naming(STOP), mail={"contacts": {"Ada": "Ada@friends.example", "Di": sender("di")}})
    await home.play()
    imap.put(*(mail(sender(name), "Again", "And how do you sort them?") for name in ("ada", "bo", "cy", "di")))
    await home.play(12)

    assert [message["To"] for message in smtp.messages] == [sender("di")] * 2
    assert sum(action.reason == OPTED_OUT for action in home.actions()) == 6
    assert (await home.connection.screen("email")).choices["to"] == ("Di",)


async def test_an_approved_reply_is_stopped_by_a_mail_that_no_poll_has_seen(live, keys, imap, smtp):
    home = live(keys, approval="manual", mail={"poll_seconds": 3600})
    imap.put(mail(), at=home.clock.now() - 60)
    await home.play()
    imap.put(mail(text="No more emails, thanks."))
    approved(home)
    await home.play()

    assert [(action.state, action.reason) for action in home.actions(tool="email_reply")] == [("blocked", OPTED_OUT)]
    assert smtp.messages == []
