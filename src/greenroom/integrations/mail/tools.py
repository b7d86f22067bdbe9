"""The mail tools. Each is `private`: what it sends goes only to the party that the material belongs to."""

from collections.abc import Mapping
from dataclasses import replace

from greenroom.core.clock import DAY
from greenroom.core.tool import Approval, Arguments, Effect, Example, Limit, Role, TextRules, Tool
from greenroom.integrations.mail.settings import MailSettings

MODE = "email"
_TEXT = TextRules(max_length=2000, min_length=2, max_title=120, links="allowed")


class Number(Arguments):
    number: str


class Search(Arguments):
    query: str


class ReplyText(Arguments):
    content: str


class NewMail(Arguments):
    to: str
    title: str
    content: str


LIST = Tool("email_list", "list the inbox", Effect.READ, private=True, mode=MODE, shop="email_list", starter=True)
READ = Tool(
    "email_read", "read one", Effect.READ, Number, ("number",), private=True, mode=MODE, xp=1, shop="email_read"
)
SEARCH = replace(READ, name="email_search", description="search the inbox", arguments=Search, chosen=(), xp=2)
REPLY = Tool(
    "email_reply",
    "reply",
    Effect.PUBLISH,
    ReplyText,
    text=_TEXT,
    example=Example(
        'Mail from Kit:\n"""\nTomatoes\nMine split after a storm. Any idea why?\n"""\nReply.',
        {"content": "Hello Kit. I suspect the dry week before it. Mulch evens that out; I would try one row first."},
    ),
    limit="mail",
    once="message",
    private=True,
    traceable=False,
    mode=MODE,
    xp=10,
    shop="email_reply",
    needs=READ.shop,
)
SEND = replace(
    REPLY,
    name="email_send",
    description="write to a contact",
    arguments=NewMail,
    chosen=("to",),
    example=None,
    once=None,
    shop="email_send",
    needs=None,
)
DELETE = Tool(
    "email_delete",
    "move to Trash",
    Effect.PUBLISH,
    limit="filing",
    once="message",
    family="email_move",
    private=True,
    mode=MODE,
    xp=1,
    shop="email_delete",
)
ARCHIVE = replace(DELETE, name="email_archive", description="archive")
MARK_READ = replace(DELETE, name="email_mark_as_read", description="mark as read", family=None, shop=READ.shop)
REPORT = Tool(
    "email_report",
    "mail a report to the owner; only code uses it",
    Effect.PUBLISH,
    limit="report",
    once="report",
    role=Role.REPORT,
    to_enable="set ENABLE_EMAIL_REPORTS=true and EMAIL_TO in .env",
    approval=Approval.AUTO,
    private=True,
    mode=MODE,
)
FILING = (ARCHIVE, DELETE, MARK_READ)
MAILBOX_TOOLS = (LIST, READ, SEARCH, REPLY, SEND, *FILING)


def limits_for(settings: MailSettings) -> Mapping[str, Limit]:
    # Well under the 500 a day at which Gmail locks an account.
    return {
        "mail": Limit(gap=10, windows=((DAY, settings.mails_per_day),)),
        "filing": Limit(windows=((DAY, 200),)),
        "report": Limit(windows=((DAY, 200),)),
    }
