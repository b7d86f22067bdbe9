"""Fetches the pictures of a subject for a model that can see. One that cannot be had is left out."""

import asyncio
import logging
from functools import partial
from typing import TYPE_CHECKING

from greenroom.character.actor import Actor
from greenroom.core.errors import GreenroomError, Refused
from greenroom.core.http import Http, Reply
from greenroom.core.observation import Observation
from greenroom.core.pictures import PictureFile, PictureRules
from greenroom.core.stripping import stripped
from greenroom.core.threads import in_own_thread
from greenroom.loop.errands import waiting_for
from greenroom.loop.feature import Engine

if TYPE_CHECKING:
    from httpx2 import URL

logger = logging.getLogger(__name__)
_SHOWN = PictureRules(max_side=768, max_bytes=400_000)
_MOST_BYTES, _MOST_PIXELS, _MOST_REDIRECTS = 8_000_000, 17_000_000, 3
_SECONDS = 15.0


async def pictures_of(engine: Engine, actor: Actor, subject: Observation) -> list[PictureFile]:
    if not subject.pictures or not await engine.models.can_see(actor.character):
        return []
    channel = actor.channel_for.get(subject.tools[0])
    own_server = channel.connection.own_server if channel else ""
    with waiting_for():
        found = await asyncio.gather(*(_fetch(engine.http, url, own_server) for url in subject.pictures[: _SHOWN.most]))
    return [*filter(None, found)]


async def _fetch(http: Http, address: str, own_server: str) -> PictureFile | None:
    from httpx2 import URL, InvalidURL

    try:
        async with asyncio.timeout(_SECONDS):
            url = URL(address)
            for _ in range(_MOST_REDIRECTS + 1):
                if (reply := await _get(http, url, URL(own_server))).status == 200:
                    return await in_own_thread(partial(stripped, reply.body, _SHOWN, most_pixels=_MOST_PIXELS))
                if not (300 <= reply.status < 400 and "location" in reply.headers):
                    break
                url = url.join(reply.headers["location"])
    except (GreenroomError, TimeoutError, InvalidURL, ValueError) as error:
        logger.info("a picture is not shown to the model (%s)", type(error).__name__)
    return None


async def _get(http: Http, url: "URL", own_server: "URL") -> Reply:
    """Sends no key. The one private address that may be asked is the server that the owner gave the account."""
    if url.userinfo or not url.host:
        raise Refused("it is no plain address")
    if (url.scheme, url.netloc) == (own_server.scheme, own_server.netloc):
        return await http.request("GET", str(url), seconds=_SECONDS, max_bytes=_MOST_BYTES)
    if url.scheme != "https" or url.port:
        raise Refused("it is no ordinary web address")
    return await http.get_public(url, {"Accept": "image/*"}, seconds=_SECONDS, max_bytes=_MOST_BYTES)
