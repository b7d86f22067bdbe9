"""A cast with a past, and with comments, mail, an article, a trade and suggestions waiting."""

from greenroom.app.installed import installed_catalogue
from greenroom.features.learning.suggestions import PROPOSE_IMPROVEMENT, SUGGEST_KEYWORD, suggestion
from greenroom.loop.catalogue import Catalogue
from tests.blog.test_journey import FINDING
from tests.notes.manual import DOCS
from tests.solana.exchange import OnChain
from tests.solana.trader import front_matter
from tests.support.models import Puppet, offered

TRADER = "the-night-desk-at-the-harbour-exchange"
CAST = {
    "wren": {
        "mail": {"poll_seconds": 1800},
        "notes": {"files": ["docs"]},
        "sessions": {"minutes": 120, "steps": 4},
        "moltbook": {"poll_seconds": 3600},
    },
    "quill": {
        "research": {},
        "blog": {"folder": "site"},
        "focus": {"quiet_hours": 1},
        "disabled_tools": ["comment_post", "create_post", "upvote_post"],
        "sessions": {"minutes": 120},
        "moltbook": {"poll_seconds": 7200},
        "tool_approval": {"write_blog_article": "manual"},
    },
    TRADER: front_matter({"live": True}, sessions={"minutes": 240, "steps": 1}, moltbook={"poll_seconds": 7200}),
}


def _decide(request):
    if "research_complete" in offered(request):
        return {"tool": "research_complete", "content": FINDING}
    return {"tool": "buy_token"} if "buy_token" in offered(request) else None


async def company(stage, hours=8):
    installed = installed_catalogue()
    services = [OnChain() if each.name == "solana" else each for each in installed.integrations]
    theatre = stage(
        cast=CAST, files=DOCS, model=Puppet(_decide), catalogue=Catalogue(services, installed.features), approve=False
    )
    for _ in range(hours // 2):
        said = [each for each in await theatre.review.waiting("wren") if each.account.startswith("moltbook")]
        await theatre.review.approve(dict.fromkeys(each.id for each in said))
        await theatre.play(2)
    with theatre.runtime.database.writing() as tx:
        for tool, text in ((SUGGEST_KEYWORD, "checksums"), (PROPOSE_IMPROVEMENT, "Ask fewer questions in m/general.")):
            draft = suggestion(tool, text, "3 of its 4 best received comments were on this.")
            theatre.runtime.journal.propose(tx, theatre.runtime.cast["wren"], draft)
    return theatre
