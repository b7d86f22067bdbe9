"""X's rules: its weighted length, its one cashtag, and its limits."""

import re

from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.links import find_links
from greenroom.core.pictures import PictureRules
from greenroom.core.text import normalized
from greenroom.core.tool import Limit
from greenroom.social.rules import ADDRESS, EMOJI, Rules
from greenroom.social.tools import Tools

MENTIONS_LISTED = 800
_LINK_LENGTH = 23
_LIGHT = re.compile("[\x00-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")
_CASHTAG = re.compile(r"(?<![\w$])\$[A-Za-z]\w*")
_CASHTAGS = "it has more than one $cashtag in a post, which X refuses"


def weighted_length(text: str) -> int:
    """Errs high where X's own count cannot be known, as with a bare word that may be a domain."""
    text = normalized("NFC", text)
    rest, emoji = EMOJI.subn("", text)
    length = 2 * emoji + 2 * len(rest) - len(_LIGHT.findall(rest))
    for link in find_links(text, any_ending=True):
        extra = _LINK_LENGTH - (len(part[0]) if (part := ADDRESS.match(link[0])) else 0)
        length += extra if link[0].lower().startswith(("http://", "https://")) else max(extra, 0)
    return length


RULES = Rules(
    name="x",
    title="X",
    post_url="https://x.com/i/status/{}".format,
    max_length=280,
    measure=weighted_length,
    post_id=r"[0-9]+",
    objection=lambda text: _CASHTAGS if len(_CASHTAG.findall(text)) > 1 else None,
    limits={
        "post": Limit(2.0, ((15 * MINUTE, 100), (3 * HOUR, 300))),
        **dict.fromkeys(("like", "delete"), Limit(2.0, ((15 * MINUTE, 50),))),
    },
    pictures=PictureRules(max_bytes=5_000_000),
    shop={"post": "create_post", "reply": "comment_post", "like": "upvote_post"},
    mentions_listed=MENTIONS_LISTED,
    must_erase=True,
    notice="X requires the account's Automated label, a linked human-run account, and a bio that says it is a bot and "
    "who runs it. AI-written replies need X's approval beforehand, through its Policy Support form.",
)
TOOLS = Tools(RULES)
