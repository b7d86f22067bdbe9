"""Takes a post or a comment off Moltbook."""

from urllib.parse import quote

from greenroom.core.action import Action, Receipt
from greenroom.core.observation import Menu
from greenroom.core.saved import Refs
from greenroom.networks.moltbook.client import Client
from greenroom.networks.moltbook.failures import Rejected
from greenroom.networks.moltbook.tools import COMMENTS, DELETE, POSTS


class _Doomed(Refs):
    path: str


def deletion_of(published: Action) -> Menu | None:
    if published.tool not in (*POSTS, *COMMENTS):
        return None
    path = f"/{'posts' if published.tool in POSTS else 'comments'}/{quote(published.remote_id or '', safe='')}"
    return Menu(tools=(DELETE.name,), refs=_Doomed(path=path).refs)


async def delete(client: Client, deletion: Action) -> Receipt:
    try:
        await client.act(_Doomed.of(deletion).path, "DELETE")
    except Rejected as refusal:
        if refusal.status not in (404, 410) and "deleted" not in str(refusal).lower():  # or else it is gone already
            raise
    return Receipt()
