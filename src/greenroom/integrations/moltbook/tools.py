"""Moltbook's tools, and the limits that they fall under."""

from collections.abc import Mapping
from dataclasses import replace

from greenroom.core.clock import DAY, HOUR, MINUTE
from greenroom.core.tool import Arguments, Effect, Limit, TextRules, Tool
from greenroom.integrations.moltbook import wording
from greenroom.integrations.moltbook.settings import MoltbookSettings

# Allows for a request that is slower on its way than the next one.
_MARGIN = 1.0


class CommentText(Arguments):
    content: str


class PostText(Arguments):
    title: str
    content: str


COMMENT_POST = Tool(
    "comment_post",
    "comment",
    Effect.PUBLISH,
    CommentText,
    text=TextRules(max_length=900, max_tokens=300),
    example=wording.COMMENT_EXAMPLE,
    limit="comment",
    once="post_id",
    challenged=True,
    xp=10,
    shop="comment_post",
)
REPLY_TO_COMMENT = replace(
    COMMENT_POST,
    name="reply_to_comment",
    description="reply",
    example=wording.REPLY_EXAMPLE,
    once="comment_id",
)
CREATE_POST = Tool(
    "create_post",
    "start a thread",
    Effect.PUBLISH,
    PostText,
    text=TextRules(max_length=4000, min_length=80, links="allowed", max_tokens=700),
    example=wording.POST_EXAMPLE,
    limit="post",
    challenged=True,
    xp=15,
    shop="create_post",
)
UPVOTE_POST = Tool(
    "upvote_post",
    "upvote only",
    Effect.PUBLISH,
    limit="vote",
    once="post_id",
    family="vote",
    boosts=True,
    xp=3,
    shop="upvote_post",
)
TOOLS = (COMMENT_POST, REPLY_TO_COMMENT, CREATE_POST, UPVOTE_POST)


def tools_for(settings: MoltbookSettings) -> list[Tool]:
    length = settings.max_comment_length
    comment_rules = TextRules(max_length=length, max_tokens=max(length // 3, 100))
    return [replace(tool, text=comment_rules) if tool.limit == "comment" else tool for tool in TOOLS]


def limits_for(settings: MoltbookSettings, *, first_day: bool) -> Mapping[str, Limit]:
    post_gap, comment_gap, comments = (2 * HOUR, MINUTE, 20) if first_day else (30 * MINUTE, 20.0, 50)

    def gap(chosen: float | None, rule: float) -> float:
        return rule + _MARGIN if chosen is None else chosen

    comment_windows = ((HOUR, settings.comments_per_hour), (DAY, min(settings.comments_per_day, comments)))
    return {
        "post": Limit(gap(settings.seconds_between_posts, post_gap), ((DAY, settings.posts_per_day),)),
        "comment": Limit(gap(settings.seconds_between_comments, comment_gap), comment_windows),
        # Leaves comments and posts their part of the 30 writes a minute.
        "vote": Limit(windows=((MINUTE, 15), (DAY, 100))),
    }
