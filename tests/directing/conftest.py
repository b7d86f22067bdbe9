import io

import pytest
from PIL import Image

from greenroom.app.directing.writing import Commission, Writing
from tests.x.scene import Scene

TEXTS = (
    "A restore that nobody has tried is only a hope.",
    "Queues forgive nothing, they only postpone the bill.",
    "My logs remember what I meant, never what happened.",
    "Every cache is a small lie that we agreed to tell.",
    "Clocks drift apart like old friends in different towns.",
    "The kindest error message names the very next step.",
)
ASLEEP = {"sessions": {"steps": 1, "minutes": 10**5}, "disabled_tools": ["comment_post"]}


def photo(size=(60, 40), colour="teal", kind="JPEG", **options):
    """As a phone saves it: with the place where it was taken."""
    exif = Image.Exif()
    exif.get_ifd(0x8825).update({1: "N", 2: (48.0, 51.0, 29.0)})
    exif[0x010F], file = "Pocket Camera", io.BytesIO()
    exif.update(options.pop("tags", {}))
    Image.new(options.pop("mode", "RGB"), size, colour).save(file, kind, exif=exif, **options)
    return file.getvalue()


class Directed(Scene):
    """A quiet X, where only the owner starts anything."""

    async def write(self, content="", character="wren", **order):
        return (await Writing(self.runtime, self.runtime.cast[character]).write(Commission(content, **order))).drafts[0]

    async def publish(self, content, **order):
        draft = await self.write(content, **order)
        await self.review.approve({draft.id: None})
        await self.minutes(2)
        return await self.review.get(draft.id)

    async def state_of(self, action):
        return (await self.review.get(action.id)).state

    def hours_from_now(self, start, end):
        now = self.runtime.cast["wren"].character.settings.posting.local(self.clock.now())
        return f"{(now.hour + start) % 24}:{now.minute:02}-{(now.hour + end) % 24}:{now.minute:02}"


@pytest.fixture
def directed(stage):
    def open_scene(settings=None, **options):
        own = Scene.front_matter({**ASLEEP, **(settings or {})})
        own["x"]["poll_seconds"] = (settings or {}).get("x", {}).get("poll_seconds", 3600)
        return Directed(stage(own, **{"approve": False, **options}))

    return open_scene
