"""When the next post slot opens."""

from random import Random

from greenroom.character.actor import Actor
from greenroom.core.action import Action
from greenroom.core.clock import HOUR
from greenroom.store.database import Tx


def next_post_at(tx: Tx, actor: Actor, drafted: Action, random: Random) -> float:
    posting = actor.character.settings.posting
    return drafted.created_at + random.uniform(posting.min_hours, posting.max_hours) * HOUR
