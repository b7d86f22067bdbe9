"""Takes a text off its network, one post for each claim."""

from greenroom.core.action import Action, Receipt
from greenroom.core.observation import Record
from greenroom.core.saved import Refs
from greenroom.social.network import Deletes
from greenroom.social.sending import Progress


class Doomed(Refs):
    post_ids: str
    """With spaces between. A thread goes from its end, so that no post is left without the one above it."""

    @classmethod
    def posts_of(cls, published: Action) -> "Doomed":
        sent = Progress.model_validate(published.progress).sent or (published.remote_id or "",)
        return cls(post_ids=" ".join(reversed(sent)))


class _Progress(Record):
    deleted: int = 0


async def delete_next(network: Deletes, deletion: Action) -> Receipt:
    ids, done = Doomed.of(deletion).post_ids.split(), _Progress.model_validate(deletion.progress).deleted
    await network.delete(ids[done])
    if done + 1 == len(ids):
        return Receipt()
    note = f"{done + 1} of its {len(ids)} posts are deleted"
    return Receipt(unfinished=True, note=note, progress=_Progress(deleted=done + 1).model_dump())
