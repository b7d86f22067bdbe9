"""A post that the owner writes, or has written there and then, for one network or several.

Its drafts always wait, so that they can be given a picture or a time. They are the owner's plan for the week, so the
room in the queue does not bind them. The gate does, and so do the networks' limits when they are sent.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from greenroom.app.directing.direction import DirectedPrompt, usable
from greenroom.app.requests import refuse_if_blocked, refuse_in_dry_run, request_subject, typed_draft
from greenroom.character.actor import Actor
from greenroom.core.action import Action, Draft
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import FROM_OWNER, Label
from greenroom.core.observation import Observation
from greenroom.core.saved import PostRefs
from greenroom.core.text import one_line
from greenroom.core.tool import Tool
from greenroom.loop.composing import Composer
from greenroom.loop.offers import Offer
from greenroom.loop.prompting.gathering import prompt_for
from greenroom.loop.runtime import Runtime
from greenroom.outbox.approval import NotPossibleNow
from greenroom.outbox.journal import Provenance
from greenroom.store.database import StorageError, Tx


@dataclass(frozen=True)
class Commission:
    content: str = ""
    title: str = ""
    topic: str = ""
    networks: Sequence[str] = ()
    """Without any: all if it is adapted, and else the only one that the character has."""
    adapt: bool = False
    """The model fits the owner's text to each network. A post on a topic is always fitted."""
    label: Label = FROM_OWNER
    """Of the text or the topic: a stranger's, where another model gave it."""


@dataclass
class Delivered:
    drafts: list[Action] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    """By network: why it has no draft."""


def post_tools(actor: Actor) -> dict[str, Tool]:
    """By network."""
    named = {name: channel.post_tool or "" for name, channel in actor.channels.items()}
    return {network: actor.tools[name] for network, name in named.items() if actor.has_tool(name)}


@dataclass(frozen=True)
class Writing:
    runtime: Runtime
    actor: Actor

    async def write(self, order: Commission) -> Delivered:
        """Raises if no network gets a draft."""
        if bool(order.content.strip()) == bool(order.topic.strip()):
            raise GreenroomError("give either a text or a topic.")
        refuse_in_dry_run(self.runtime)
        tools, result = self._tools(order), Delivered()
        # They share one key, by which the gate knows that they are meant to be alike.
        request = request_subject(self.runtime, "", PostRefs(topic=one_line(order.topic, 500) or None).refs)
        for network, tool in tools.items():
            try:
                subject = request.but(tools=(tool.name,), label=order.label)
                result.drafts.append(await self._draft(order, subject, result.drafts))
            except StorageError:
                raise
            except GreenroomError as error:
                if len(tools) == 1:
                    raise
                result.problems[network] = str(error)
        if not result.drafts:
            raise GreenroomError(" ".join(f"{network}: {problem}" for network, problem in result.problems.items()))
        return result

    def _tools(self, order: Commission) -> Mapping[str, Tool]:
        name, tools = self.actor.id, post_tools(self.actor)
        if not tools:
            raise NotPossibleNow(f"{name} has no account on which it can post.")
        if unknown := [network for network in order.networks if network not in tools]:
            raise NotPossibleNow(f"{name} cannot post on {unknown[0]}. It can on {', '.join(tools)}.")
        if not (order.networks or order.adapt or len(tools) == 1):
            raise GreenroomError(f"say which network ({', '.join(tools)}), or have the post adapted to each.")
        return {network: tools[network] for network in order.networks or tools}

    async def _draft(self, order: Commission, subject: Observation, before: Sequence[Action]) -> Action:
        runtime, actor, tool = self.runtime, self.actor, self.actor.tools[subject.tools[0]]
        if not await runtime.database.read(lambda tx: runtime.features.permits(tx, actor, tool)):
            raise NotPossibleNow(f"{tool.name} is not unlocked.")
        texts = {"title": order.title, "content": order.content}
        if order.topic.strip():
            draft, provenance = await self._composed(subject, next(iter(before), None))
        elif order.adapt:
            given = Draft(tool=tool.name, arguments=runtime.journal.clean(texts), subject=subject, label=subject.label)
            draft, provenance = await self._composed(subject, given)
        elif "title" in tool.arguments.model_fields and not order.title.strip():
            raise GreenroomError("a post there needs a title.")
        else:
            draft, provenance = typed_draft(runtime, tool, subject, texts), Provenance(is_held=True)

        await runtime.database.read(lambda tx: refuse_if_blocked(runtime.gate.objection(tx, actor, draft)))
        prepared = (await actor.channel_for[tool.name].connection.prepare(draft))[0]

        def propose(tx: Tx) -> Action:
            # A second click may have come in while the service was being asked.
            refuse_if_blocked(runtime.gate.objection(tx, actor, draft))
            return runtime.journal.propose(tx, actor, prepared, provenance)

        return await runtime.database.write(propose)

    async def _composed(self, subject: Observation, original: Draft | None) -> tuple[Draft, Provenance]:
        runtime, actor = self.runtime, self.actor
        prompt = await prompt_for(runtime, actor, subject, [Offer(actor.tools[subject.tools[0]], {})])
        if original:
            prompt = DirectedPrompt.after(prompt, original, is_adapting=True)
        written = await Composer(runtime, actor, purpose="requested post").answer(prompt)
        background = written.prompt.background
        return usable(written), Provenance(trace_id=written.trace_id, background=background, is_held=True)
