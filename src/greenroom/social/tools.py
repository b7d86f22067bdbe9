"""The standard tools, named after their network, with the checks on their texts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import AfterValidator

from greenroom.core.observation import Record
from greenroom.core.tool import Arguments, Effect, Role, TextRules, Tool, deletion_tool
from greenroom.social.rules import Rules
from greenroom.social.settings import USUAL_THREAD

_MOST_TOKENS = 500
"""For one post. A server may allow more than any model will write."""


class Text(Arguments):
    content: str


class Prepared(Record):
    """A text's arguments, with what code may have added to the model's."""

    content: str = ""
    parts: int = 1
    """How many posts it was asked for as. After an edit it may need more, or have too few sentences for so many."""
    mention: Annotated[str, AfterValidator(lambda handle: handle.lstrip("@"))] | None = None
    """A handle that it is allowed to name."""
    content_warning: str | None = None


class Tools:
    def __init__(self, rules: Rules, longest_thread: int = USUAL_THREAD) -> None:
        self._rules, self._longest = rules, longest_thread
        self._uninvited = f"it has an @mention, and {rules.title} allows none that was not invited"
        name, tokens = rules.name, min(rules.max_length * 13 // 28, _MOST_TOKENS)
        one_post = TextRules(
            rules.max_length,
            min_length=1,
            links="allowed",
            markup=rules.markup,
            links_bare_domains=rules.links_bare_domains,
            handle=rules.handle if rules.domains_are_handles else None,
            punishes_repeats=rules.punishes_repeats,
            measure=rules.measure,
            check=self._fault_in_answer,
            max_tokens=tokens + 30,
        )
        thread = replace(
            one_post,
            max_length=rules.max_length * longest_thread,
            part_length=rules.max_length if longest_thread > 1 else None,
            min_length=10,
            check=self.fault_in_post,
            summarise=self.summary,
            max_tokens=tokens * longest_thread + 30,
        )
        self.post = Tool(
            f"{name}_post",
            f"post on {rules.title}",
            Effect.PUBLISH,
            Text,
            text=thread,
            pictures=rules.pictures,
            limit="post",
            xp=15,
            shop=rules.shop.get("post", f"{name}_post"),
            role=Role.POST,
        )
        self.reply = Tool(
            f"{name}_reply",
            "reply",
            Effect.PUBLISH,
            Text,
            text=one_post,
            pictures=rules.pictures,
            limit="post",
            once="post_id",
            family=f"{name}_answer",
            xp=10,
            shop=rules.shop.get("reply", f"{name}_reply"),
            role=Role.REPLY,
        )
        self.private_reply = replace(
            self.reply, name=f"{name}_private_reply", description="reply to them alone", private=True
        )
        self.comment = replace(self.reply, name=f"{name}_comment", description="comment", role=Role.COMMENT)
        self.quote = replace(
            self.reply,
            name=f"{name}_quote",
            description="answer in a quote post",
            boosts=True,
            shop=self.post.shop,
            pictures=None,
        )
        like = Tool(f"{name}_like", "like", Effect.PUBLISH, limit="like", once="post_id", boosts=True, role=Role.VOTE)
        self.like = replace(like, xp=3, shop=rules.shop.get("like", like.name))
        self.follow = replace(
            like, name=f"{name}_follow", description="follow", limit="follow", once="author_id", role=Role.FOLLOW
        )
        self.bot_label = Tool(f"{name}_bot_label", "label the account as a bot", Effect.PUBLISH)
        self.delete = deletion_tool(f"{name}_delete", rules.title)
        self.answers = (self.reply.name, self.private_reply.name, self.comment.name, self.quote.name)

    def parts(self, arguments: Mapping[str, Any]) -> list[str]:
        """The posts that a text goes out as. They are never stored apart from it, so an edit cannot be missed."""
        text = Prepared.model_validate(arguments)
        return self._rules.split(text.content, text.parts)

    def summary(self, arguments: Mapping[str, Any]) -> str:
        parts = self.parts(arguments)
        numbered = [f"{number}/{len(parts)} {part}" for number, part in enumerate(parts, 1)]
        return "\n".join([f"A thread of {len(parts)} posts:", *numbered]) if len(parts) > 1 else ""

    def fault_in_post(self, arguments: Mapping[str, Any]) -> str | None:
        parts = self.parts(arguments)
        if len(parts) > self._longest:
            return f"it is too long (it needs {len(parts)} posts, and the most is {self._longest})"
        if len(set(parts)) < len(parts):
            return "two posts of its thread are the same"
        if objection := next(filter(None, map(self._rules.objection, parts)), None):
            return objection
        named = {handle for part in parts for handle in self._rules.handles_in(part)}
        return self._uninvited if named - {Prepared.model_validate(arguments).mention} else None

    def _fault_in_answer(self, arguments: Mapping[str, Any]) -> str | None:
        """An answer may open with one handle, which is dropped when the draft is prepared."""
        text = Prepared.model_validate(arguments).content
        is_uninvited = len(self._rules.handles_in(text)) > text.startswith("@")
        return self._uninvited if is_uninvited else self._rules.objection(text)
