"""The subject of the step in which a character writes an event's post."""

from greenroom.character.actor import Actor
from greenroom.core.http import host_of
from greenroom.core.observation import Kind, Observation
from greenroom.features.events.posts import EventPost, EventRefs
from greenroom.features.events.records import Event, Origin
from greenroom.features.events.settings import EventSettings, EventType
from greenroom.gate.hostility.screening import hostility
from greenroom.loop.templates import exports_beside

_AS_NEWS = {
    r"(?m)^[^\w\n]*(?:breaking(?: news)?|just in|news ?flash|confirmed) ?[:!—–-]": "it presents a story as news"
}
_SHORT_POST = 1000


def occasion(actor: Actor, event: Event, post: EventPost) -> Observation:
    kind, data, wording = event.type, event.data, exports_beside(__file__, "wording")
    # The owner chose a scheduled beat's time. An announcement waits only for a gap that the owner set.
    has_gap = actor.character.settings.posting.min_hours if kind is EventType.ANNOUNCEMENT else True
    is_paced = has_gap and event.origin is not Origin.SCHEDULED
    announces = event.key if kind is EventType.ANNOUNCEMENT else None
    paced = post.network if is_paced else None
    refs = EventRefs(event_id=event.id, event_network=post.network, paced=paced, announces=announces, retells=kind)
    task = Observation(
        key=post.subject_key,
        kind=Kind.TASK,
        tools=(actor.channels[post.network].post_tool or "",),
        title=data.text,
        text=data.description,
        label=event.label,
        refs=refs.refs,
        score=event.priority.rank,
    )
    if kind is EventType.NEWS:
        return task.but(heading=f"News from {host_of(data.url)}:", url=data.url, request=wording.news)
    if kind is EventType.STORY:
        footer = actor.character.section(EventSettings).story_label
        # A title is cut short in a prompt.
        text = "\n".join(filter(None, (data.text, data.description)))
        task = task if len(data.text) <= 300 else task.but(title="", text=text)
        usual = getattr(actor.character.sections[post.network], "typical_post_length", None)
        request = wording.beat(footer, _room(actor, task, footer), usual)
        return task.but(heading=wording.just_happened, footer=footer, forbidden=_AS_NEWS, request=request)
    if kind is EventType.ANNOUNCEMENT:
        text = _screened(data.description, post) if event.origin is Origin.FEED else data.description
        request = wording.announcement(bool(text), bool(data.url), _room(actor, task, data.url))
        # A release's title is often a bare version, and only its feed's names the project.
        heading = f"Just published in “{data.topic}”:" if data.topic else "Just published:"
        return task.but(heading=heading, text=text, url=data.url or None, footer=data.url, request=request)
    return task.but(request=wording.mood)


def _room(actor: Actor, task: Observation, footer: str) -> int | None:
    """What one short post has left beside the footer."""
    rules = actor.tools[task.tools[0]].text
    if not (rules and footer) or (limit := rules.part_length or rules.max_length) > _SHORT_POST:
        return None
    return limit - rules.measure(f"a {footer}")


def _screened(text: str, post: EventPost) -> str:
    """Release notes often hold a line that is screened out, such as how to install. That must cost only the line."""
    if post.action and post.action.reason.startswith("screened out"):
        return ""
    lines = text.splitlines()
    return "\n".join("[…]" if hostility(line, False) else line for line in lines)
