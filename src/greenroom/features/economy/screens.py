"""A mode's screen: what each of a character's connections shows in it, merged into one subject."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b

from greenroom.character.actor import Actor, Channel
from greenroom.core.errors import AccountProblem, ServiceError
from greenroom.core.labels import PUBLIC, strictest
from greenroom.core.observation import SCREEN, Kind, Observation
from greenroom.core.text import clip
from greenroom.features.economy.focus import Mode
from greenroom.gate.hostility.screening import without_hostility
from greenroom.loop.errands import waiting_for
from greenroom.loop.feature import Engine
from greenroom.loop.offers import Offers
from greenroom.loop.prompting.room import GUIDED
from greenroom.outbox.accounts import get_account
from greenroom.store.database import Tx

_REQUEST = "This is your own time. Do the one thing that serves your aims best, or pass."


@dataclass(frozen=True)
class Screen:
    mode: Mode
    subject: Observation

    @classmethod
    def shown_as(cls, subject: Observation) -> "Screen | None":
        """The screen that a subject is. None for any other, such as a tool's result."""
        return cls(Mode(subject.key.split(":")[1]), subject) if subject.key.startswith(SCREEN) else None

    @property
    def fingerprint(self) -> str:
        return self.subject.key.rpartition(":")[2]


async def usable_screens(engine: Engine, actor: Actor) -> Mapping[Mode, Screen]:
    """The modes in which something can be done now."""
    parts: dict[Mode, list[Observation]] = {mode: [] for mode in Mode}
    channels = await engine.database.glance(
        lambda tx: [channel for channel in actor.channels.values() if not get_account(tx, channel.account).trouble]
    )
    for channel in channels:
        for mode, part in (await _shown_by(engine, channel)).items():
            parts[mode].append(part)

    def merge_all(tx: Tx) -> dict[Mode, Screen]:
        offers = Offers(engine, actor, tx)
        return {mode: screen for mode in Mode if (screen := _merge(mode, parts[mode], offers))}

    return await engine.database.read(merge_all)


async def _shown_by(engine: Engine, channel: Channel) -> dict[Mode, Observation]:
    shown = {}
    for mode in Mode:
        try:
            with waiting_for(channel.name):
                part = await channel.connection.screen(mode)
        except AccountProblem as problem:
            await engine.database.write(partial(engine.monitor.note_failure, account_id=channel.account, error=problem))
            return {}
        except ServiceError:
            continue  # the service's sources report its outages
        if part and not without_hostility(part).skip:
            shown[mode] = part.but(kind=Kind.FREE)
    return shown


def _merge(mode: Mode, shown: Sequence[Observation], offers: Offers) -> Screen | None:
    parts = _compatible([_narrowed(part, offers) for part in shown], offers.actor)
    if not parts or not parts[0].tools:
        return None
    lead, room = parts[0], GUIDED.text // len(parts)
    texts = [lead.text, *("\n".join(filter(None, (part.heading, part.title, part.text))) for part in parts[1:])]
    merged = lead.but(
        tools=tuple(dict.fromkeys(name for part in parts for name in part.tools)),
        heading=lead.heading or f"Your {mode} screen:",
        text="\n".join(clip(text, room) for text in texts if text),
        request=lead.request or _REQUEST,
        label=strictest(part.label for part in parts),
        refs={name: value for part in parts for name, value in part.refs.items()},
        choices={name: values for part in reversed(parts) for name, values in part.choices.items()},
        forbidden={pattern: why for part in parts for pattern, why in part.forbidden.items()},
    )
    # The strictest label may have ruled out a tool that was usable on its own part.
    tools = tuple(offer.tool.name for offer in offers.on(merged))
    fingerprint = blake2b(f"{tools}{merged.title}{merged.text}".encode(errors="replace"), digest_size=6).hexdigest()
    return Screen(mode, merged.but(key=f"{SCREEN}{mode}:{fingerprint}", tools=tools)) if tools else None


def _narrowed(part: Observation, offers: Offers) -> Observation:
    """With only its usable tools, each tied to its own choices so that another part's cannot reach it."""
    usable = offers.on(part)
    tied = {f"{offer.tool.name}.{name}": values for offer in usable for name, values in offer.choices.items()}
    return part.but(tools=tuple(offer.tool.name for offer in usable), choices={**part.choices, **tied})


def _compatible(parts: Sequence[Observation], actor: Actor) -> list[Observation]:
    """The most productive first. None may redirect another's tools, or make the screen private for nothing."""
    kept: list[Observation] = []
    for part in sorted(parts, key=lambda part: -max((actor.tools[name].xp for name in part.tools), default=-1)):
        redirects = any(other.refs.get(name, value) != value for other in kept for name, value in part.refs.items())
        other_party = any(other.label.audience not in (PUBLIC, part.label.audience) for other in kept)
        private = part.label.audience != PUBLIC
        if not redirects and not (private and (other_party or not part.tools)):
            kept.append(part)
    return kept
