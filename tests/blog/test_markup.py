import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from greenroom.core.errors import AccountProblem
from greenroom.integrations.blog.article import Article
from greenroom.integrations.blog.markup import excerpt, safe_markdown, to_html
from greenroom.integrations.blog.site import Site
from greenroom.integrations.blog.tools import meta_commentary

PIECES = [
    *"<script> </b> <!-- {{ }} {% %} {{< {{% {: { ` `` ``` ~~~ ~~~~ ~ $ $$ \\ [ ] ( ) ![ * > - # & &lt; word".split(),
    *("\n", "\n\n", "\r", "    ", " ", "\n```\n", "\n~~~\n", "\n```html\n", "\u2028", "https://example.org/a"),
    *("[x](javascript:go)", "[x](https://example.org)", "[x]: javascript:go", "<https://a.example>"),
]
AWKWARD = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@settings(max_examples=400)
@given(AWKWARD)
def test_nothing_that_a_model_writes_becomes_html_a_template_or_a_script_link(text):
    safe = safe_markdown(text)
    assert "{{" not in safe and "{%" not in safe
    trusting = MarkdownIt("commonmark", {"html": True})
    trusting.validateLink = lambda url: True
    for token in (each for block in trusting.parse(safe) for each in (block, *(block.children or ()))):
        assert not token.type.startswith("html")
        assert str(token.attrs.get("href", token.attrs.get("src", "https://"))).startswith("https://")
    outside_code = re.sub(r"(?ms)^(~{3,})\n.*?^\1$", "", safe)
    assert not set(outside_code) & set("<{")


def test_ordinary_markdown_keeps_its_meaning():
    text = (
        "## Why\n\nSome *stress*, `a_name`, R&D, 1 < 2 and [a link](https://example.org/a?b=1&c=2).\n\n"
        "- one\n- two\n\n> said\n\n```\nif a < b:\n    print({'k': 1})\n```\n\nThe end [sic]."
    )
    assert to_html(text) == MarkdownIt("commonmark").render(text)


def test_the_excerpt_is_whole_sentences_of_prose():
    text = (
        "# Title\n\nThe *first* sentence is long enough to stand alone as a [summary](https://a.example). " + "On " * 99
    )
    assert excerpt(text) == "The first sentence is long enough to stand alone as a summary."


@pytest.mark.parametrize(
    "text",
    [
        "I will now write a blog article about memory.",
        "Sure! Here’s a short blog post on queues:",
        "This article will explore the idea.",
        "**Title:** Memory\n\nIt fades.",
        "It fades. (About 300 words)",
        "It fades.\nLet me know if you'd like any changes.",
    ],
)
def test_talk_about_the_article_is_refused(text):
    assert "talks about the article" in meta_commentary({"title": "Memory", "content": text})


@pytest.mark.parametrize(
    "text",
    [
        "I will write things down from now on.",
        "Here is the problem: notes rot.",
        "Last week I wrote an article that was wrong.",
        "The file arrived as requested, and its title: nothing.",
    ],
)
def test_ordinary_first_person_prose_is_not(text):
    assert meta_commentary({"title": "Memory", "content": text}) is None


def article(title="Why notes rot", text="They do."):
    return Article(title, excerpt(text), text, datetime(2026, 3, 4, tzinfo=UTC), b"picture")


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("generator", "owners", "post", "images"),
    [
        ("hugo", "content/posts/why-notes-rot.md", "content/posts/why-notes-rot-2.md", "static/images"),
        ("hugo", "content/posts/why-notes-rot/index.md", "content/posts/why-notes-rot-2.md", "static/images"),
        ("jekyll", "_posts/2019-01-01-why-notes-rot.markdown", "_posts/2026-03-04-why-notes-rot-2.md", "assets/images"),
    ],
)
async def test_the_owners_post_is_never_replaced_and_a_repeat_adds_nothing(tmp_path, generator, owners, post, images):
    (tmp_path / owners).parent.mkdir(parents=True)
    (tmp_path / owners).write_text("mine")
    site = Site(tmp_path, generator, "https://example.org/blog")
    assert await site.find(article()) is None
    receipt = await site.publish(article())
    assert receipt.url == "https://example.org/blog/posts/why-notes-rot-2/"
    assert await site.find(article()) == await site.publish(article()) == receipt
    (image,) = set(files_in(tmp_path)) - {owners, post}
    assert image.startswith(images) and (tmp_path / image).read_bytes() == b"picture"
    assert (tmp_path / owners).read_text() == "mine" and "They do." in (tmp_path / post).read_text()


@pytest.mark.parametrize(
    ("title", "slug", "shown"),
    [
        ("../../outside", "outside", "../../outside"),
        ("no", "no", "no"),
        ("Index", "index-article", "Index"),
        ("Café: it's #1\n---\ndraft: true", "cafe-its-1-draft-true", "Café: it's #1 --- draft: true"),
        ('<b a="1">{{ x }}', "b-a-1-x", "‹b a=”1”›(( x ))"),
        ("記憶について", "article-20260304", "記憶について"),
    ],
)
async def test_any_title_gives_a_safe_name_and_stays_text(tmp_path, title, slug, shown):
    assert (await Site(tmp_path, "hugo", None).publish(article(title))).remote_id == slug
    written = (tmp_path / f"content/posts/{slug}.md").read_text(encoding="utf-8")
    front = yaml.safe_load(re.split(r"(?m)^---$", written)[1])
    assert front["title"] == shown and set(front) == {"title", "date", "description", "url", "images"}


async def test_a_folder_that_cannot_be_written_keeps_the_article_for_later(tmp_path):
    (tmp_path / "content").write_text("in the way")
    with pytest.raises(AccountProblem, match=r"Check blog\.folder"):
        await Site(tmp_path, "hugo", None).publish(article())


@pytest.mark.parametrize("line", ["\n", "- \n", "```a\n"])
def test_endless_blank_lines_and_unclosed_fences_are_read_in_one_pass(line):
    text = f"{line * 100_000}The end."
    assert meta_commentary({"content": text}) is None and safe_markdown(text).endswith("The end.")


async def test_an_article_is_found_though_it_was_edited_and_its_image_is_lost(tmp_path):
    site = Site(tmp_path, "hugo", "https://example.org")
    receipt = await site.publish(article())
    assert await site.find(replace(article(text="They really do."), image=b"plain")) == receipt
    assert await site.find(replace(article(), written_at=datetime(2026, 3, 5, tzinfo=UTC))) is None
