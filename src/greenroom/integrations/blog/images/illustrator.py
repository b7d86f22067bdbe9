"""Gives every article a header image: a painted one if it can, and a plain one if it cannot."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from hashlib import sha256

from greenroom.core.errors import GreenroomError
from greenroom.core.http import is_confidential
from greenroom.core.integration import Context, Painter
from greenroom.core.text import one_line
from greenroom.core.whole_files import create_whole
from greenroom.integrations.blog.images import pictures
from greenroom.integrations.blog.images.local import Diffuser, Order, missing_painter
from greenroom.integrations.blog.images.remote import EXPOSED, from_fal, from_proxy
from greenroom.integrations.blog.settings import FAL_KEY, PROXY_KEY, BlogSettings


@dataclass(frozen=True)
class Illustration:
    name: str | None
    """In the media folder."""
    remark: str


@dataclass(frozen=True)
class Illustrator:
    context: Context[BlogSettings]
    diffuser_for: Callable[[str], Diffuser]

    @property
    def notices(self) -> list[str]:
        settings = self.context.settings.images
        if settings.local:
            return [f"Articles get plain images, because {problem}"] if (problem := missing_painter()) else []
        if settings.proxy and not is_confidential(settings.proxy_url):
            return [f"Articles get plain images, because {EXPOSED}"]
        if settings.proxy and not self.context.secrets(PROXY_KEY):
            return [f"The proxy refuses images without a key. Set {PROXY_KEY} in .env."]
        return []

    def _source(self) -> Painter | None:
        settings = self.context.settings.images
        if settings.local:
            return self._paint_here
        if settings.proxy:
            return partial(from_proxy, self.context)
        return partial(from_fal, self.context) if settings.fal and self.context.secrets(FAL_KEY) else None

    async def _paint_here(self, prompt: str) -> bytes:
        model = self.context.settings.images.model
        folder = self.context.home / model
        diffuser = self.diffuser_for(str(folder) if folder.is_dir() else model)
        # SD-Turbo was trained at 512 by 512, and repeats its subject on a much larger canvas.
        return await diffuser.paint(Order(prompt=prompt, width=768, height=432))

    @property
    def painter(self) -> Painter | None:
        """It fails only with a `GreenroomError`."""
        return partial(self._paint, source) if (source := self._source()) else None

    async def _paint(self, source: Painter, prompt: str) -> bytes:
        seconds = self.context.settings.images.timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                file = await source(prompt)
            return await asyncio.to_thread(pictures.as_header, file)
        except TimeoutError:
            raise GreenroomError(f"painting took longer than {seconds:g} s.") from None
        except GreenroomError:
            raise
        except Exception as error:  # drivers and decoders fail in many ways, and none may cost the article
            raise GreenroomError(f"the painter failed ({type(error).__name__})") from error

    async def _painted(self, prompt: str) -> tuple[bytes | None, str]:
        if not (painter := self.painter):
            return None, "Plain image: no painter is set up."
        try:
            return await painter(prompt), f"Image of: {prompt}"
        except GreenroomError as error:
            return None, f"Plain image: {one_line(str(error), 300)}"

    async def illustrate(self, prompt: str, title: str) -> Illustration:
        painted, remark = await self._painted(one_line(prompt or title, 500))
        file = painted or await asyncio.to_thread(pictures.plain, title)
        name = f"{sha256(file).hexdigest()[:20]}.jpg"
        try:
            await asyncio.to_thread(create_whole, self.context.data / "media" / name, file, private=True)
        except OSError as error:
            return Illustration(None, f"Plain image: the one made for it could not be saved ({error.strerror}).")
        return Illustration(name, remark)

    def fetch(self, name: str | None, title: str) -> bytes:
        """The approved image, or a plain one where that is gone."""
        try:
            return (self.context.data / "media" / name).read_bytes() if name else pictures.plain(title)
        except OSError:
            return pictures.plain(title)
