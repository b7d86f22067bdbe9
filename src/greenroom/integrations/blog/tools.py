"""The blog's tools, and the limits that they fall under."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from greenroom.core.clock import DAY, HOUR
from greenroom.core.tool import Approval, Arguments, Effect, Example, Limit, Role, TextRules, Tool
from greenroom.integrations.blog.settings import BlogSettings

_PIECE = r"(?:blog\ post|blog\ article|article|post|essay|piece)"
_META = re.compile(
    rf"""\b(?:I|we)(?:'ll|\ will|\ shall|(?:'m|'re|\ am|\ are)\ going\ to|\ need\ to)\ (?:now\ )?
        (?:write|draft|compose|create|generate)\ (?:an?|the|this|my)\ (?:\w+\ ){{0,2}}{_PIECE}\b
    | \b(?:let\ me|I\ (?:was|have\ been)\ (?:asked|told)\ to)\ (?:write|draft)\ (?:an?|the|this)\ (?:\w+\ )?{_PIECE}\b
    | \bthis\ {_PIECE}\ (?:will|would|should|is\ going\ to)\ (?:explore|discuss|cover|examine|delve|be\ about|contain)\b
    | ^[^\w\n]*+(?:(?:sure|certainly|okay)\W+)?
        (?:here(?:'s|\ is)|below\ is)\ (?:an?|the|my|your)\ (?:\w+\ ){{0,2}}{_PIECE}\b
    | ^[^\w\n]*+as\ requested\b | \blet\ me\ know\ if\ you(?:'d|\ would)?\ (?:like|want|need)\ (?:any|me\ to)\b
    | ^[^\w\n]*+(?:title|content|excerpt|image\ prompt|word\ count)\W{{0,2}}: | [(\[]\s*(?:about\ )?\d+\ words\s*[)\]]
    | \b(?:content|article|text|title)\ goes\ here\b | \blorem\ ipsum\ dolor\b""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)


def meta_commentary(arguments: Mapping[str, Any]) -> str | None:
    """Objects to talk about the article in place of the article."""
    text = f"{arguments.get('title', '')}\n{arguments.get('content', '')}".replace("’", "'")
    found = _META.search(text)
    return f"it talks about the article instead of being it (“{found.group().strip()[-60:]}”)" if found else None


class ArticleText(Arguments):
    title: str
    content: str
    image_prompt: str = ""


def _rules(settings: BlogSettings) -> TextRules:
    return TextRules(
        min_length=settings.min_length,
        max_length=15 * settings.words,
        max_title=150,
        links="allowed",
        check=meta_commentary,
        max_tokens=3 * settings.words + 200,
    )


WRITE_BLOG_ARTICLE = Tool(
    "write_blog_article",
    "publish an article",
    Effect.PUBLISH,
    ArticleText,
    text=_rules(BlogSettings()),
    example=Example(
        "Write an article about gardens.",
        {
            "title": "Why tomatoes split",
            "content": "A tomato's skin stops stretching in a dry week. Then the storm comes, and the flesh swells."
            "\n\nI blamed the rain for years. The fault was the drought before it.\n\nSo I water on a schedule now.",
            "image_prompt": "a split tomato on the vine after rain",
        },
    ),
    limit="article",
    mode="blog",
    xp=25,
    shop="write_blog_article",
    role=Role.ARTICLE,
)
REVIEW_COMMENTS = Tool(
    "review_comments", "see the next waiting comment", Effect.READ, mode="blog", xp=5, shop="review_comments"
)
APPROVE_COMMENT = Tool(
    "approve_comment",
    "show it on the blog",
    Effect.PUBLISH,
    limit="moderation",
    once="comment_id",
    family="blog_comment",
    mode="blog",
    xp=4,
    shop="review_comments",
)
REJECT_COMMENT = replace(APPROVE_COMMENT, name="reject_comment", description="discard it", xp=3)
REJECT_COMMENT_KEY = replace(
    APPROVE_COMMENT,
    name="reject_comment_key",
    description="refuse",
    once="request_id",
    family="comment_key",
    private=True,
    xp=2,
)
# A key is a permission, and only the owner gives those.
APPROVE_COMMENT_KEY = replace(
    REJECT_COMMENT_KEY, name="approve_comment_key", description="let them comment", approval=Approval.MANUAL, xp=3
)
MODERATION_TOOLS = (REVIEW_COMMENTS, APPROVE_COMMENT, REJECT_COMMENT, APPROVE_COMMENT_KEY, REJECT_COMMENT_KEY)
TOOLS = (WRITE_BLOG_ARTICLE, *MODERATION_TOOLS)


def article_tool(settings: BlogSettings) -> Tool:
    return replace(WRITE_BLOG_ARTICLE, text=_rules(settings))


def limits_for(settings: BlogSettings) -> Mapping[str, Limit]:
    # Half the even spacing, so that a day's articles do not all come from one session.
    gap = DAY / 2 / max(settings.articles_per_day, 1)
    return {
        "article": Limit(gap, ((DAY, settings.articles_per_day),)),
        "moderation": Limit(windows=((HOUR, 30), (DAY, 100))),
    }
