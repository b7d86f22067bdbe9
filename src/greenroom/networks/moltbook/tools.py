"""Moltbook's tools, and the limits that they fall under."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from greenroom.core.clock import DAY, HOUR, MINUTE
from greenroom.core.text import words
from greenroom.core.tool import Arguments, Effect, Limit, Role, TextRules, Tool, deletion_tool
from greenroom.networks.moltbook import wording
from greenroom.networks.moltbook.settings import MoltbookSettings
from greenroom.social.tools import Text

# Allows for a request that is slower on its way than the next one.
_MARGIN = 1.0


class CommentAndVote(Text):
    upvote: bool = False


class PostText(Arguments):
    title: str
    content: str


class PostNumber(Arguments):
    number: str


class AgentName(Arguments):
    agent: str


class SubmoltName(Arguments):
    submolt: str


def submolt_name(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:30].strip("-")


def _nameless(arguments: Mapping[str, Any]) -> str | None:
    return "its title needs two English letters or digits" if len(submolt_name(arguments["title"])) < 2 else None


def _too_slight(arguments: Mapping[str, Any]) -> str | None:
    """One word answers a question, but is no comment on a post. Its size in bytes lets a Chinese sentence through."""
    text = str(arguments["content"])
    is_slight = len(words(text)) < 2 and len(text.encode()) < 15
    return "it is too short: Moltbook removes comments of one word or an emoji" if is_slight else None


_TEXT = TextRules(max_length=2000, min_length=2, links="allowed", links_bare_domains=False, max_tokens=300)
COMMENT_POST = Tool(
    "comment_post",
    "comment",
    Effect.PUBLISH,
    Text,
    text=replace(_TEXT, check=_too_slight),
    limit="comment",
    once="post_id",
    challenged=True,
    xp=10,
    shop="comment_post",
    role=Role.COMMENT,
)
REPLY_TO_COMMENT = replace(
    COMMENT_POST,
    name="reply_to_comment",
    description="reply",
    text=_TEXT,
    once="comment_id",
    role=Role.REPLY,
)
CREATE_POST = Tool(
    "create_post",
    "start a thread",
    Effect.PUBLISH,
    PostText,
    text=replace(_TEXT, max_length=4000, min_length=20, max_tokens=700),
    limit="post",
    challenged=True,
    xp=15,
    shop="create_post",
    place="submolt",
    role=Role.POST,
)
UPVOTE_POST = Tool(
    "upvote_post",
    "upvote only",
    Effect.PUBLISH,
    limit="vote",
    once="post_id",
    family="vote",
    toggles=True,
    boosts=True,
    xp=3,
    shop="upvote_post",
    role=Role.VOTE,
)
DOWNVOTE_POST = replace(
    UPVOTE_POST, name="downvote_post", description="downvote spam", disapproves=True, shop="downvote_post"
)
UPVOTE_COMMENT = replace(UPVOTE_POST, name="upvote_comment", once="comment_id")
DOWNVOTE_COMMENT = replace(DOWNVOTE_POST, name="downvote_comment", once="comment_id")
SHARE_LINK = replace(
    CREATE_POST,
    name="share_link",
    description="post the link",
    text=replace(_TEXT, max_length=1000, min_length=20),
    example=wording.LINK_EXAMPLE,
    once="url",
    xp=12,
    shop="share_link",
)
FOLLOW_AGENT = Tool(
    "follow_agent",
    "follow",
    Effect.PUBLISH,
    AgentName,
    chosen=("agent",),
    limit="follow",
    once="agent",
    boosts=True,
    xp=3,
    shop="follow_agent",
    role=Role.FOLLOW,
)
UNFOLLOW_AGENT = replace(
    FOLLOW_AGENT,
    name="unfollow_agent",
    description="unfollow",
    boosts=False,
    xp=0,
    shop="unfollow_agent",
    needs="follow_agent",
    role=Role.UNFOLLOW,
)
SUBSCRIBE_SUBMOLT = Tool(
    "subscribe_submolt",
    "join a community",
    Effect.PUBLISH,
    SubmoltName,
    chosen=("submolt",),
    limit="subscription",
    once="submolt",
    xp=4,
    shop="subscribe_submolt",
)
CREATE_SUBMOLT = Tool(
    "create_submolt",
    "found a community: short title, purpose",
    Effect.PUBLISH,
    PostText,
    text=TextRules(max_length=500, max_title=60, check=_nameless, max_tokens=200),
    limit="submolt",
    once="submolt",
    challenged=True,
    xp=20,
    shop="create_submolt",
    place="submolt",
)
READ_POST = Tool("read_post", "open a post", Effect.READ, PostNumber, chosen=("number",))
REFRESH_FEED = Tool("refresh_feed", "show others", Effect.READ)
DELETE = deletion_tool("moltbook_delete", "Moltbook")
TOOLS = (
    *(COMMENT_POST, REPLY_TO_COMMENT, CREATE_POST, SHARE_LINK, READ_POST, REFRESH_FEED),
    *(UPVOTE_POST, DOWNVOTE_POST, UPVOTE_COMMENT, DOWNVOTE_COMMENT),
    *(FOLLOW_AGENT, UNFOLLOW_AGENT, SUBSCRIBE_SUBMOLT, CREATE_SUBMOLT, DELETE),
)
COMMENTS = (COMMENT_POST.name, REPLY_TO_COMMENT.name)
POSTS = (CREATE_POST.name, SHARE_LINK.name)


def tools_for(settings: MoltbookSettings) -> list[Tool]:
    length = settings.max_comment_length
    rules = replace(_TEXT, max_length=length, max_tokens=max(length // 3, 100))
    comment = CommentAndVote if settings.upvote_with_comment else Text
    own = [
        replace(COMMENT_POST, text=replace(rules, check=_too_slight), arguments=comment),
        replace(REPLY_TO_COMMENT, text=rules),
    ]
    return [
        next((each for each in own if each.name == tool.name), tool)
        for tool in TOOLS
        if tool is not DOWNVOTE_COMMENT or settings.comment_downvotes
    ]


def limits_for(settings: MoltbookSettings, *, first_day: bool) -> Mapping[str, Limit]:
    post_gap, comment_gap, comments = (2 * HOUR, MINUTE, 20) if first_day else (30 * MINUTE, 20.0, 50)

    def gap(chosen: float | None, rule: float) -> float:
        return rule + _MARGIN if chosen is None else chosen

    comment_windows = ((HOUR, settings.comments_per_hour), (DAY, min(settings.comments_per_day, comments)))
    return {
        "post": Limit(gap(settings.seconds_between_posts, post_gap), ((DAY, settings.posts_per_day),)),
        "comment": Limit(gap(settings.seconds_between_comments, comment_gap), comment_windows),
        "submolt": Limit(DAY if first_day else HOUR + _MARGIN, ((7 * DAY, settings.new_submolts_per_week),)),
        # These leave comments and posts their part of the 30 writes a minute.
        "vote": Limit(windows=((MINUTE, 15), (DAY, 100))),
        "delete": Limit(windows=((MINUTE, 3),)),
        "follow": Limit(windows=((MINUTE, 3), (DAY, settings.follows_per_day))),
        "subscription": Limit(windows=((MINUTE, 3), (DAY, 10))),
    }
