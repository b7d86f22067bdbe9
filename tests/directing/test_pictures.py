import io
from random import Random

import pytest
from PIL import Image, ImageCms

from greenroom.app.directing.pictures import Pictures
from greenroom.core.errors import GreenroomError
from greenroom.core.pictures import PictureRules
from greenroom.core.stripping import stripped
from tests.directing.conftest import TEXTS, photo
from tests.x.test_posting import THREAD

ORIENTATION = 0x0112


def opened(file):
    return Image.open(io.BytesIO(file.data))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF"])
def test_only_the_pixels_are_kept_and_they_are_the_right_way_up(kind):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    file = (
        photo(kind=kind, tags={ORIENTATION: 6}, xmp=b"<place>Elm Street</place>", icc_profile=profile) + b"Elm Street"
    )
    assert Image.open(io.BytesIO(file)).getexif().get_ifd(0x8825)

    made = stripped(file, PictureRules())
    assert (made.width, made.height) == opened(made).size == (40, 60)
    assert not opened(made).getexif() and not {"xmp", "icc_profile", "comment"} & opened(made).info.keys()
    assert b"Elm Street" not in made.data and b"Pocket Camera" not in made.data


def test_a_picture_is_made_to_fit_and_keeps_its_look():
    noise, deep = io.BytesIO(), io.BytesIO()
    Image.frombytes("RGB", (500, 300), Random(0).randbytes(450_000)).save(noise, "PNG")
    Image.new("I;16", (8, 8), 32768).save(deep, "PNG")

    fitted = stripped(noise.getvalue(), PictureRules(max_bytes=30_000))
    assert len(fitted.data) <= 30_000 and fitted.media_type == "image/jpeg"
    assert stripped(photo((900, 300)), PictureRules(max_side=300)).height == 100
    assert opened(stripped(deep.getvalue(), PictureRules())).getpixel((0, 0)) == (128, 128, 128)
    assert opened(stripped(photo(kind="PNG", mode="RGBA", colour=(9, 9, 9, 0)), PictureRules())).mode == "RGBA"


@pytest.mark.parametrize(
    ("file", "cause"),
    [(b"", "not a JPEG"), (b"<svg/>", "not a JPEG"), (photo()[:-30], "damaged"), (photo((1100, 1000)), "1 million")],
    ids=["empty", "drawing", "cut off", "huge"],
)
def test_what_is_no_usable_picture_is_refused(file, cause):
    with pytest.raises(GreenroomError, match=cause):
        stripped(file, PictureRules(), most_pixels=10**6)


async def test_an_approval_covers_the_pictures_which_go_with_the_first_post(directed):
    scene = directed()
    draft = await scene.write(THREAD)
    await scene.review.schedule({draft.id: None}, "in 5m")
    for colour in ("red", "green", "blue"):
        await Pictures(scene.runtime, draft.id).attach(photo(colour=colour), f"A {colour} card")
    latest = await Pictures(scene.runtime, draft.id).detach(2)
    await scene.minutes(10)
    assert not scene.posts()
    with pytest.raises(GreenroomError, match="after you saw it"):
        await scene.review.approve({draft.id: latest.revision - 1})

    await scene.review.approve({draft.id: latest.revision})
    await scene.minutes(1)
    first, *rest = (scene.world.attached[post.id] for post in scene.posts())
    assert [each.alt for each in first] == ["A red card", "A blue card"] and rest == [[], []]
    assert not Image.open(io.BytesIO(first[0].data)).getexif() and scene.breaches() == []


async def test_a_text_waits_for_its_upload_and_never_goes_without_its_picture(directed):
    scene = directed()
    kept, lost = [
        await Pictures(scene.runtime, (await scene.write(text)).id).attach(photo(colour=colour), "A card")
        for text, colour in zip(TEXTS, ("red", "blue"), strict=False)
    ]
    (scene.home.data / "media" / lost.pictures[0].name).unlink()
    scene.fault("error", request="^POST /2/media", after=True, times=2)
    await scene.review.approve({kept.id: None, lost.id: None})
    await scene.minutes(10)

    assert [(post.text, len(scene.world.attached[post.id])) for post in scene.posts()] == [(TEXTS[0], 1)]
    assert "cannot be read" in (await scene.review.get(lost.id)).reason


async def test_what_a_network_would_not_take_is_refused_when_it_is_attached(directed):
    scene = directed({"moltbook": {"poll_seconds": 10**5}})
    plain, draft = [
        await scene.write(text, title="Hope", networks=[n]) for text, n in zip(TEXTS, ("moltbook", "x"), strict=False)
    ]
    pictures = Pictures(scene.runtime, draft.id)
    for attempt, cause in (
        (Pictures(scene.runtime, plain.id).attach(photo(), "A card"), "create_post takes no pictures"),
        (pictures.attach(photo(), " "), "give alt text"),
        (pictures.attach(photo(), "a" * 1001), "give alt text"),
        (pictures.attach(photo(), scene.world.users["wren"].token_secret), "holds a secret"),
        (pictures.generate("a heron"), "no painter"),
    ):
        with pytest.raises(GreenroomError, match=cause):
            await attempt
    for width in range(4):
        await pictures.attach(photo((9 + width, 9)), "A card")
    with pytest.raises(GreenroomError, match="all that x_post takes"):
        await pictures.attach(photo(), "A fifth")


async def test_a_picture_is_painted_by_the_characters_painter(directed):
    scene = directed({"blog": {"api_url": "https://blog.example/api", "images": {"proxy": True}}})
    draft = await Pictures(scene.runtime, (await scene.write(TEXTS[0])).id).generate("a heron in fog")

    assert scene.sandboxes["blog"].painted == ["a heron in fog"] == [picture.alt for picture in draft.pictures]
