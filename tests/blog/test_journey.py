"""From research to article to image to share, across three integrations."""

from greenroom.character.files import BUNDLED
from greenroom.core.clock import DAY, HOUR, MINUTE
from greenroom.core.observation import Kind, Observation
from greenroom.drivers.real_time import RealTime
from greenroom.store.leases import next_due
from tests.support.models import Puppet, offered, prompt_of

FINDING = (
    "Ebbinghaus tested only himself, on syllables chosen to mean nothing. The steepest loss came within hours. "
    "What surprised me is that relearning stayed quicker after recall had reached zero, so something is kept."
)


async def test_findings_become_an_illustrated_article_that_is_shared_once_it_can_be_opened(stage):
    def decide(request):
        return {"tool": "research_complete", "content": FINDING} if "research_complete" in offered(request) else None

    settings = {"research": {"reports_per_day": 1}, "blog": {"folder": "site", "articles_per_day": 1}}
    quiet = {"disabled_tools": ["comment_post", "create_post"], "focus": {"quiet_hours": 1}}
    theatre = stage({**settings, **quiet, "sessions": {"minutes": 120}}, model=Puppet(decide))
    theatre.sandboxes["blog"].deploy_seconds = 3 * HOUR
    await theatre.play(10)

    (research,) = theatre.actions(tool="research_complete")
    (article,) = theatre.actions(tool="write_blog_article", state="published")
    assert FINDING in prompt_of(theatre.model.offering("write_blog_article")[0])
    written = (theatre.home.data / f"blogs/wren/content/posts/{article.remote_id}.md").read_text(encoding="utf-8")
    assert f"]({research.result.notes[0].sources[0]})" in written
    assert theatre.sandboxes["blog"].painted == [article.arguments["image_prompt"]]
    (share,) = [each for each in theatre.actions(tool="share_link") if each.refs["url"] == article.url]
    assert share.state == "published" and share.created_at >= article.updated_at + 3 * HOUR
    assert not theatre.breaches()


class Cron(RealTime):
    """The driver of `run --once`. Where it would wait, the simulated clock moves instead."""

    async def _turn(self, wanted):
        due = [at for unit, at in await self._database.read(next_due) if self._units.is_ours(unit) and wanted(unit)]
        if not self._running:
            self._clock.time = max(self._clock.time, min(due))
        await super()._turn(wanted)


async def test_run_once_alone_takes_an_economy_character_from_nothing_to_a_shared_article_in_a_week(stage):
    quill = (BUNDLED / "quill.md").read_text(encoding="utf-8").replace("economy:", "approval: auto\neconomy:", 1)
    theatre = stage(cast={}, files={"characters/quill.md": quill})
    start = theatre.clock.now()

    def shared():
        urls = {article.url for article in theatre.actions(tool="write_blog_article", state="published")}
        return [each for each in theatre.actions(tool="share_link", state="published") if each.refs["url"] in urls]

    for tick in range(int(7 * DAY / (30 * MINUTE))):
        theatre.clock.time = start + tick * 30 * MINUTE
        theatre.restart()
        await Cron(theatre.units).once()
        if tick % 4 == 0 and shared():
            break
    assert shared() and not theatre.breaches()
    bought = " ".join(str(purchase.arguments) for purchase in theatre.actions(tool="buy_tool", state="done"))
    assert "write_blog_article" in bought and "share_link" in bought


async def test_a_later_comment_is_reminded_of_the_findings(stage):
    def decide(request):
        found = {"tool": "research_complete", "topic": "Ebbinghaus", "content": FINDING}
        return found if "research_complete" in offered(request) else None

    theatre = stage(
        {"research": {"reports_per_day": 1}, "moltbook": False, "focus": {"quiet_hours": 1}}, model=Puppet(decide)
    )
    await theatre.play(5)
    actor = theatre.runtime.cast["wren"]
    question = "Ebbinghaus memorised syllables. Is relearning really quicker once recall is gone?"
    post = Observation(key="moltbook:post:1", kind=Kind.FIND, tools=("comment_post",), text=question)
    background = [fragment.text for fragment in await theatre.runtime.features.background(actor, post)]
    assert any("relearning stayed quicker" in text for text in background)
