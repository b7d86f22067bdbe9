"""Occasions for posts, and the completing of drafts before the owner sees them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from greenroom.core.action import Draft
from greenroom.core.clock import HOUR
from greenroom.core.errors import Refused
from greenroom.core.integration import Context
from greenroom.core.labels import FROM_OWNER
from greenroom.core.observation import Cursor, Findings, Kind, Observation
from greenroom.networks.x.settings import POST_LENGTH, XSettings
from greenroom.networks.x.text import has_link, split_thread, without_addressees
from greenroom.networks.x.tools import LIKE, POST, fault_in_post, parts_of, thread_summary

_LETTERS_PER_WORD = 6


@dataclass(frozen=True)
class Drafting:
    context: Context[XSettings]

    async def occasion(self, cursor: Cursor) -> Findings:
        settings, random, now = self.context.settings, self.context.random, self.context.clock.now()
        topic = random.choice(self.context.profile.interests or ("something that is on your mind",))
        # Models count words far better than they count characters.
        length = min(settings.typical_post_length, POST_LENGTH) // _LETTERS_PER_WORD
        request, refs = f"Write a post for X about {topic}: one thought of your own, in under {length} words.", {}
        if settings.max_thread_length > 1 and random.random() < settings.thread_probability:
            parts = random.randint(2, settings.max_thread_length)
            request = (
                f"Write about {topic} for X: one thought of your own, in {parts} paragraphs of under {length} words."
            )
            refs = {"thread_length": str(parts)}
        occasion = Observation(
            key=f"x:slot:{now:.0f}",
            kind=Kind.POST,
            tools=(POST.name,),
            request=request,
            label=FROM_OWNER,
            refs=refs,
            expires_at=now + HOUR,
        )
        return Findings([occasion])

    async def prepare(self, draft: Draft) -> Sequence[Draft]:
        if draft.tool == POST.name:
            return [await self._post(draft)]
        if not draft.refs.get("post_id", "").isdecimal():
            raise Refused(f"{draft.tool} needs the id of a post on X")
        if draft.tool == LIKE.name:
            return [draft]
        if not (content := without_addressees(draft.content)):
            raise Refused("it holds nothing but a handle")
        answer, settings = draft.but(arguments={"content": content}), self.context.settings
        likes = settings.may_like and self.context.random.random() < settings.like_probability
        return [answer, draft.but(tool=LIKE.name, arguments={})] if likes else [answer]

    async def _post(self, draft: Draft) -> Draft:
        """Whatever code adds goes into the text, where the owner can read it and change it."""
        settings, url = self.context.settings, draft.subject.url
        arguments: Mapping[str, Any] = draft.arguments
        if (asked := draft.refs.get("thread_length", "")).isdecimal() and int(asked) > 1:
            parts = len(split_thread(draft.content, min(int(asked), settings.max_thread_length)))
            arguments = self._if_sound(arguments, parts=parts) if parts > 1 else arguments
        if handle := await self._castmate_handle(draft.refs.get("mention")):
            arguments = self._if_sound(arguments, content=f"@{handle} {arguments['content']}", mention=handle)
        may_link = url and not has_link(draft.content) and self.context.engine.may_link(url)
        if may_link and self.context.random.random() < settings.link_probability:
            linked = self._if_sound(arguments, content=f"{arguments['content']} {url}")
            arguments = linked if len(parts_of(linked)) == len(parts_of(arguments)) else arguments
        return draft.but(arguments=arguments, summary=thread_summary(arguments))

    def _if_sound(self, arguments: Mapping[str, Any], **changes: str | int) -> Mapping[str, Any]:
        changed = {**arguments, **changes}
        return arguments if fault_in_post(self.context.settings.max_thread_length, changed) else changed

    async def _castmate_handle(self, castmate_id: str | None) -> str | None:
        if not (castmate_id and self.context.settings.may_mention_castmates):
            return None
        engine = self.context.engine
        mate = (await engine.castmates()).get(castmate_id)
        return mate.handle.casefold() if mate and mate.remote_id != (await engine.standing()).remote_id else None
