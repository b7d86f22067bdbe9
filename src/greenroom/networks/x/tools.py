"""X's tools, the rules for their texts, and the limits that they fall under."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from greenroom.core.clock import DAY, HOUR, MINUTE
from greenroom.core.tool import Arguments, Effect, Example, Limit, Role, TextRules, Tool
from greenroom.networks.x.settings import POST_LENGTH, XSettings
from greenroom.networks.x.text import cashtags_in, handles_in, split_thread, weighted_length

_TOKENS_PER_POST = 130
_UNINVITED = "it has an @mention, and X allows none that was not invited"
_CASHTAGS = "it has more than one $cashtag in a post, which X refuses"


class Text(Arguments):
    """Code may add `parts` (how many posts the text is spread over) and `mention` (a handle that is allowed)."""

    content: str


def parts_of(arguments: Mapping[str, Any]) -> list[str]:
    """The posts that a text goes out as. They are never stored apart from it, so an edit cannot be missed."""
    return split_thread(str(arguments.get("content", "")), int(arguments.get("parts", 1)))


def thread_summary(arguments: Mapping[str, Any]) -> str:
    parts = parts_of(arguments)
    numbered = [f"{number}/{len(parts)} {part}" for number, part in enumerate(parts, 1)]
    return "\n".join([f"A thread of {len(parts)} posts:", *numbered]) if len(parts) > 1 else ""


def fault_in_post(longest: int, arguments: Mapping[str, Any]) -> str | None:
    parts = parts_of(arguments)
    if len(parts) > longest:
        return f"it is too long (it needs {len(parts)} posts, and the most is {longest})"
    if len(set(parts)) < len(parts):
        return "two posts of its thread are the same"
    if any(len(cashtags_in(part)) > 1 for part in parts):
        return _CASHTAGS
    return (
        _UNINVITED if {handle for part in parts for handle in handles_in(part)} - {arguments.get("mention")} else None
    )


def _fault_in_answer(arguments: Mapping[str, Any]) -> str | None:
    """An answer may open with one handle, which is dropped when the draft is prepared."""
    text = str(arguments["content"])
    if len(handles_in(text)) > text.startswith("@"):
        return _UNINVITED
    return _CASHTAGS if len(cashtags_in(text)) > 1 else None


def _post_rules(longest: int) -> TextRules:
    return TextRules(
        max_length=POST_LENGTH * longest,
        min_length=10,
        links="allowed",
        measure=weighted_length,
        check=partial(fault_in_post, longest),
        summarise=thread_summary,
        max_tokens=_TOKENS_PER_POST * longest + 30,
    )


POST = Tool(
    "x_post",
    "post on X",
    Effect.PUBLISH,
    Text,
    text=_post_rules(XSettings().max_thread_length),
    example=Example(
        "Write a post about gardens.",
        {"content": "Fruit splits when a dry week ends in a storm. Steady beats generous, in watering at least."},
    ),
    limit="post",
    xp=15,
    shop="create_post",
    role=Role.POST,
)
REPLY = Tool(
    "x_reply",
    "reply",
    Effect.PUBLISH,
    Text,
    text=TextRules(POST_LENGTH, min_length=2, measure=weighted_length, check=_fault_in_answer, max_tokens=160),
    example=Example(
        'kit wrote to you:\n"""\nWhy would mulch matter?\n"""\nReply.',
        {"content": "It keeps the soil evenly damp, so rain is less of a shock. Try it on one row first."},
    ),
    limit="post",
    once="post_id",
    family="x_answer",
    xp=10,
    shop="comment_post",
    role=Role.REPLY,
)
QUOTE = replace(REPLY, name="x_quote", description="answer in a quote post", boosts=True, shop="create_post")
LIKE = Tool(
    "x_like",
    "like",
    Effect.PUBLISH,
    limit="like",
    once="post_id",
    boosts=True,
    role=Role.VOTE,
    xp=3,
    shop="upvote_post",
)
ANSWERS = (REPLY.name, QUOTE.name)
TOOLS = (POST, REPLY, QUOTE, LIKE)


def tools_for(settings: XSettings) -> list[Tool]:
    post = replace(POST, text=_post_rules(settings.max_thread_length))
    return [post, REPLY, *([QUOTE] if settings.may_quote else []), *([LIKE] if settings.may_like else [])]


def limits_for(settings: XSettings) -> Mapping[str, Limit]:
    """Posts, replies and quotes are one endpoint to X, and so one class."""
    return {
        "post": Limit(2.0, ((15 * MINUTE, 100), (3 * HOUR, 300), (DAY, settings.posts_per_day))),
        "like": Limit(2.0, ((15 * MINUTE, 50),)),
    }
