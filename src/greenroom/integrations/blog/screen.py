"""The blog in a free step: what to write about, and what has been written."""

from collections import Counter
from random import Random

from greenroom.core.action import QUEUED, SENT, State
from greenroom.core.clock import DAY
from greenroom.core.integration import Context
from greenroom.core.labels import FROM_OWNER
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import one_line
from greenroom.integrations.blog.article import ArticleRefs
from greenroom.integrations.blog.settings import BlogSettings
from greenroom.integrations.blog.tools import REVIEW_COMMENTS, WRITE_BLOG_ARTICLE

_RESEARCH = "research_complete"
_FINDINGS_KEEP = 14 * DAY
_RECENT_TITLES = 3
_MOST_TRIES = 4


async def blog_screen(context: Context[BlogSettings], backlog: int) -> Observation:
    engine, now = context.engine, context.clock.now()
    since, states = now - _FINDINGS_KEEP, (*QUEUED, *SENT, State.REJECTED)
    written = await engine.history(tools=[WRITE_BLOG_ARTICLE.name], states=states, since=since, limit=30)
    refused = await engine.history(tools=[WRITE_BLOG_ARTICLE.name], states=[State.BLOCKED], since=since, limit=30)
    tries = Counter(ArticleRefs.of(article).sources for article in refused)
    used = {ArticleRefs.of(article).sources for article in written} | {
        key for key in tries if tries[key] >= _MOST_TRIES
    }
    # One piece of research to an article, so that the sources which code appends are really its own.
    notes = await engine.notes(_RESEARCH, since=since)
    finding = next((note for note in notes if " ".join(note.sources) not in used), None)

    lines, label, interests = [], FROM_OWNER, context.profile.interests
    if finding:
        lines.append(f"Your research on {finding.text}")
        label |= finding.label
    elif interests:
        # Seeded, so that the screen stays the same until something is written.
        random = Random(max((article.id for article in (*written, *refused)), default=0))
        lines.append(f"An interest of yours: {random.choice(interests)}.")
    if not finding and (recent := written[:_RECENT_TITLES]):
        lines.append(f"Written already: {'; '.join(one_line(article.title, 70) for article in recent)}.")
        for article in recent:
            label |= article.label
    topic = "on that research, with your own view of it" if finding else "on one specific new idea"
    request = f"Write an article of about {context.settings.words} words {topic}, and describe a picture for it."
    return Observation(
        key=f"blog:screen:{now}",
        kind=Kind.FREE,
        tools=(WRITE_BLOG_ARTICLE.name, *([REVIEW_COMMENTS.name] if backlog else [])),
        heading=f"Your blog. {backlog} comments and requests are waiting." if backlog else "Your blog.",
        text="\n".join(lines),
        label=label,
        refs=ArticleRefs(sources=" ".join(finding.sources)).refs if finding else {},
        request=request,
        score=1 if finding else 0,
    )
