import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.core.action import Action
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Observation
from greenroom.integrations.mail.composing import Envelope
from greenroom.integrations.mail.letters import read_letter
from tests.mail.servers import mail


def letter(headers=b"", body=b"Hello", sender=b"ada@friends.example"):
    return read_letter(b"\r\n".join(filter(None, (b"From: " + sender, headers))) + b"\r\n\r\n" + body)


def test_html_gives_what_a_person_would_see():
    html = b"""<html><head><title>x</title><style>p {color: red}</style></head><body>
    <div style="display: none"><b>secret</b> orders</div><p>Fish &amp; <b>chi</b>ps,
    tonight?</p><table><tr><td>at</td><td>8</td></table><script>alert(1)</script>
    <div>On Monday, Wren wrote:</div><blockquote><p>Earlier words</p></blockquote>"""
    assert letter(b"Content-Type: text/html", html).text == "Fish & chips, tonight?\nat 8"


@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [
        ("koi8-r", "koi8-r", "Привет"),
        ("iso-2022-jp", "iso-2022-jp", "こんにちは"),
        ("gb2312", "gbk", "朱镕基"),
        ("iso-8859-1", "cp1252", "“café”"),
        ("us-ascii", "utf-8", "café"),
        ("no-such-set", "cp1252", "café"),
        ("hex", "utf-8", "café"),
    ],
)
def test_charsets_in_bodies_and_headers(declared, actual, text):
    encoded = base64.b64encode(text.encode(actual)).decode()
    headers = f"Subject: Re: =?{declared}?B?{encoded}?= ü\r\nContent-Transfer-Encoding: base64\r\n"
    read = letter(f"{headers}Content-Type: text/plain; charset={declared}".encode(), encoded.encode())
    assert (read.subject, read.text) == (f"Re: {text} ü", text)


def test_attachments_are_named_and_not_opened():
    message = mail(text="See these.")
    message.add_alternative("<p>See these, in HTML.</p>", subtype="html")
    message.add_attachment("hidden one", filename="résumé.txt")
    message.add_attachment(mail(text="hidden two"))
    read = read_letter(bytes(message))
    assert (read.text, read.attachments) == ("See these.", ("résumé.txt", "message/rfc822"))


def test_an_empty_plain_part_gives_way_to_the_html():
    message = mail(text=" ")
    message.add_alternative("<p>The real text</p>", subtype="html")
    assert read_letter(bytes(message)).text == "The real text"


def test_answers_between_quotations_are_kept():
    assert letter(body=b"> one?\nyes\n> two?\nno\n\n> bye").text == "> one?\nyes\n> two?\nno"


@pytest.mark.parametrize(
    "headers",
    [
        b"Auto-Submitted: auto-generated",
        b"Precedence: Bulk",
        b"List-Unsubscribe: <mailto:x@y.example>",
        b"Return-Path: <>",
        b"Content-Type: multipart/report; boundary=x",
        b"X-Auto-Response-Suppress: All",
        b"Authentication-Results: mx.example;\r\n dmarc=fail header.from=friends.example",
        b"From: eve@else.example",
    ],
)
def test_headers_that_forbid_a_reply(headers):
    assert letter(headers).unanswerable


@pytest.mark.parametrize(
    "sender", ["MAILER-DAEMON@x.example", "no-reply@x.example", "a@x.example, b@x.example", "\u212aim@x.example", "Ada"]
)
def test_senders_that_get_no_reply(sender):
    assert letter(sender=sender.encode()).unanswerable


@pytest.mark.parametrize(
    "sender",
    [
        b"Reply, Juno <Juno@X.example>",
        b'"ada@friends.example" <juno@x.example>',
        b"=?utf-8?q?=3Ca=40b=3E?= <juno@x.example>",
    ],
)
def test_a_display_name_never_decides_the_address(sender):
    read = letter(b"Auto-Submitted: no (a person)", sender=sender)
    assert (read.sender, read.unanswerable) == ("juno@x.example", None)


def test_a_borrowed_message_id_makes_another_message():
    one, other = (letter(b"Message-ID: <1@x>", sender=sender) for sender in (b"a@x.example", b"b@x.example"))
    assert one.fingerprint != other.fingerprint


def test_absurd_nesting_is_refused():
    nested = b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(1200))
    assert read_letter(b"From: a@x.example\n" + nested).unanswerable
    assert letter(sender=b"(" * 3000).unanswerable


def test_an_endless_header_is_cut_short():
    assert letter(b'Content-Type: text/plain; name="' + b";" * 2_000_000).sender == "ada@friends.example"


PIECES = [
    *(b"\r\nSubject: ", b"\r\nFrom: ", b"\r\nReferences: ", b"\r\nMessage-ID: ", b"\r\nContent-Type: ", b"\r\n\r\n"),
    *(
        b"text/html",
        b"multipart/mixed",
        b"; boundary=",
        b"; charset=",
        b"; name*0*=",
        b"; name*=",
        b"=?utf-8?b?",
        b"?=",
    ),
    *(b"=?utf-8?q?=3D=3Futf-8=3Fq=3F=3D0ABcc:_e=40x=3F=3D?=", b"<a@b.example>", b"\r\n--", b'"', b"\xff", b"\0"),
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=5), max_size=25))
def test_any_bytes_can_be_read_and_answered_without_adding_a_header(pieces):
    read = read_letter(b"Subject: " + b"".join(pieces))
    subject = Observation(key="k", kind="reply", tools=(), title=read.subject, text=read.text)
    refs = {"message_id": read.message_id, "references": " ".join(read.references)}
    stored = {"id": 1, "character": "wren", "account": None, "state": "sending", "created_at": 0, "updated_at": 0}
    action = Action(tool="email_reply", subject=subject, label=FROM_STRANGER, refs=refs, **stored)

    raw = Envelope("Wrén", "wren@home.example", "ada@friends.example").compose(action, "<1@home.example>")

    head = raw.decode("ascii").partition("\r\n\r\n")[0].splitlines()
    names = [line.partition(":")[0] for line in head if not line.startswith(" ")]
    assert len(names) == (11 if read.message_id else 9)
    assert subject.model_dump_json()
