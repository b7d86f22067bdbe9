"""The PHP blog's replies, when they are lost, odd or not its own."""

import pytest
from starlette.responses import HTMLResponse, JSONResponse

from greenroom.integrations.blog.sandbox.php_blog import StoredArticle
from tests.blog.test_publishing import ALONE, LONG_TITLE, MODERATOR, TEXT, blog_of, writing

WORDY = "What twelve years of keeping paper notebooks taught me about forgetting things on purpose and about backups"


def answer_posts(blog, *answers):
    waiting, real = list(answers), blog.api

    async def api(script, request):
        return waiting.pop() if waiting and request.method == "POST" else await real(script, request)

    blog.api = api


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Café, v2.0: R&D - or not?", "caf-v20-rd-or-not"),
        (WORDY, WORDY.lower().replace(" ", "-")[:100]),
        (LONG_TITLE, "0-1-2-3-4-5-6-7"),
    ],
)
async def test_a_lost_article_is_found_under_the_blogs_own_slug(stage, title, slug):
    theatre = stage(ALONE, model=writing({"title": title, "content": TEXT}))
    blog, store = blog_of(theatre), blog_of(theatre)._post
    blog.lost_replies, given = 1, []

    def post(body):
        reply = store(body)
        given.append(blog.articles[0].slug)
        blog.articles[0].slug = slug
        return reply

    blog._post = post
    await theatre.play(6)
    (article,) = theatre.actions(tool="write_blog_article", state="published")
    assert article.url == f"{blog.url}/article.php?slug={slug}" and given == [slug]


async def test_an_older_article_of_the_same_title_is_not_taken_for_this_one(stage):
    theatre = stage(ALONE, model=writing({"title": "Why notes rot", "content": TEXT}), approve=False)
    blog, connection = blog_of(theatre), theatre.runtime.cast["wren"].channels["blog"].connection
    blog.articles.append(StoredArticle("Why notes rot", "Damp.", "<p>Damp.</p>", "", "why-notes-rot"))
    await theatre.play(4)
    (draft,) = theatre.actions(tool="write_blog_article")
    with theatre.runtime.database.writing() as tx:
        approved = theatre.runtime.approvals.approve(tx, draft.id)
    assert await connection.look_up(approved) is None
    await theatre.play(1)
    assert (await connection.look_up(approved)).url.endswith(f"slug={blog.articles[1].slug}")


@pytest.mark.parametrize(
    ("answer", "state"),
    [
        (HTMLResponse("<h1>Blocked</h1>", 406), "published"),
        (HTMLResponse("<h1>Bad request</h1>", 400), "published"),
        (JSONResponse({"success": False, "error": "Hosting quota used"}, 402), "published"),
        (JSONResponse({"message": "No route"}, 404), "published"),
        (JSONResponse({"success": False, "error": "Content too long (max 50k chars)"}, 400), "failed"),
    ],
)
async def test_only_the_blogs_own_verdict_ends_an_article(stage, answer, state):
    theatre = stage(ALONE, model=writing({"title": "Why notes rot", "content": TEXT}))
    answer_posts(blog_of(theatre), *[answer] * 3)
    await theatre.play(6)
    assert [action.state for action in theatre.actions(tool="write_blog_article")] == [state]
    if state == "published":
        assert len(blog_of(theatre).articles) == 1 and theatre.told("problem")


async def test_an_unreadable_comment_and_a_lost_decision_cost_no_other_comment(stage):
    theatre = stage({**MODERATOR, "approval": "auto"})
    blog = blog_of(theatre)
    blog.comment("odd", {"not": "text"})
    fair = blog.comment("ada", "Does this hold for long documents?")
    answer_posts(blog, HTMLResponse("<h1>Bad gateway</h1>", 502))
    await theatre.play(3)
    assert fair.status == "approve" and not theatre.breaches()
