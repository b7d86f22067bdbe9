import pytest

from tests.notes.manual import DOCS
from tests.x.scene import Scene


@pytest.fixture
def desk(stage):
    """A character on a quiet X, with the manual as its notes."""

    def open_desk(notes=None, prompting="open", files=DOCS, **options):
        settings = Scene.front_matter({"notes": {"files": ["docs"], **(notes or {})}, "prompting": prompting})
        settings |= {"sessions": {"minutes": 600}}
        return Scene(stage(settings, files=files, **options))

    return open_desk
