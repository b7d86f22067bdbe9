"""The names under which subjects, people and model calls are recorded as sources."""

from hashlib import blake2b

from greenroom.core.action import Action
from greenroom.core.labels import Label
from greenroom.core.observation import Observation
from greenroom.store.derivations import trace_source


def person_source(person: str) -> str:
    """A hash, since it outlasts the forgetting of that person."""
    return "#person:" + blake2b(person.casefold().encode(errors="replace"), digest_size=10).hexdigest()


def sources_of(subject: Observation, *, context: bool = False) -> tuple[str, ...]:
    """The subject and its author. With `context`, also those who spoke before."""
    service = subject.key.partition(":")[0]
    authors = (
        subject.author,
        *(turn.author for turn in (*subject.context, *subject.others) if context and turn.author != "you"),
    )
    return subject.key, *(person_source(f"{service}:{author.removeprefix('@')}") for author in authors if author)


def written_in(action: Action) -> Label:
    """The label of what the model wrote in an action, which may draw on anything in its prompt."""
    return action.label.drawn_from(action.subject.key, *([trace_source(action.trace_id)] if action.trace_id else []))
