"""An owner who also schedules, illustrates and deletes, and keeps a record of it to hold against the servers."""

from collections import defaultdict
from contextlib import suppress
from hashlib import sha256
from random import Random

from greenroom.core.action import State
from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.pictures import Picture
from greenroom.core.stripping import stripped
from greenroom.core.whole_files import create_whole
from greenroom.outbox.approval import NotPossibleNow
from greenroom.outbox.deletion import propose_deletion
from greenroom.store.actions import find_actions
from greenroom.store.tables.outbox import actions
from tests.directing.conftest import photo
from tests.faults.audit import opening_of
from tests.faults.weather import MOST_SKEW

_BEFORE_ANY_COPY = 4 * HOUR
"""A text that was sent and deleted after a home was copied leaves nothing by which the copy could know of it."""


def _digest(data):
    return sha256(data).hexdigest()


class Director:
    """Texts are known by their openings, since a copied home gives out ids again."""

    def __init__(self, seed):
        self._random = Random(f"director/{seed}")
        self.approvals = defaultdict(list)
        """For each approval of a text, its earliest time and its pictures."""
        self.doomed = set()

    def approve(self, tx, runtime, action):
        random, approvals, at = self._random, runtime.approvals, 0
        rules = runtime.cast[action.character].tools[action.tool].pictures
        files = [
            stripped(photo(colour=tuple(random.randbytes(3))), rules, f"picture {number}")
            for number in range(random.choice((0, 1, 2)) if rules else 0)
        ]
        if files:
            pictures = [Picture(name=f"{_digest(each.data)}.jpg", alt=each.alt, width=1, height=1) for each in files]
            for picture, file in zip(pictures, files, strict=True):
                create_whole(runtime.surroundings.data / "media" / picture.name, file.data)
            approvals.revise(tx, action, "illustrated", pictures=[each.model_dump() for each in pictures])
        if action.content and random.random() < 0.3:
            with suppress(NotPossibleNow):  # a few are for after the day in which a draft would expire
                wanted = runtime.clock.now() + random.choice((5 * MINUTE, HOUR, 3 * HOUR, 26 * HOUR))
                at = approvals.schedule(tx, action.id, wanted).send_at
        if not at:
            approvals.approve(tx, action.id)
        self.approvals[opening_of(action.content)].append((at, [(_digest(f.data), f.alt) for f in files]))

    def delete_some(self, tx, runtime):
        """Returns the ids of the deletions."""
        old = actions.c.state == State.PUBLISHED, actions.c.updated_at < runtime.clock.now() - _BEFORE_ANY_COPY
        deletions = set()
        for action in find_actions(tx, *old, limit=20):
            if self._random.random() < 0.05:
                with suppress(NotPossibleNow):  # a vote, a mail, or one that is being deleted already
                    deletions.add(runtime.approvals.approve(tx, propose_deletion(tx, runtime.journal, action.id).id).id)
                    self.doomed.add(opening_of(action.content))
        return deletions

    def violations(self, journal, arrivals):
        texts = [(opening_of(landed.text), at, landed) for at, landed in arrivals]
        for opening, at, landed in texts:
            if (approvals := self.approvals.get(opening)) and not landed.continues:
                if all(at < earliest - MOST_SKEW for earliest, _ in approvals):
                    yield f"sent before its time: {opening}"
                if all(
                    pictures != [(_digest(data), alt) for data, alt in landed.pictures] for _, pictures in approvals
                ):
                    yield f"sent with other pictures than were approved: {opening}"
                if landed.deleted and opening not in self.doomed:
                    yield f"deleted unasked: {opening}"
        for action in journal:
            own = opening_of(action.content, None)
            if action.state is State.DELETED and any(o in own and not each.deleted for o, _, each in texts if o):
                yield f"the journal disagrees: {action.id} {action.tool} is deleted, but on the server"
            ran_out = action.state is State.EXPIRED and "in time" in action.reason
            if ran_out and action.updated_at < (action.send_at or 0):
                yield f"expired before its time: {action.id} {action.tool}"
