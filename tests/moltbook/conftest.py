import pytest

from tests.moltbook.scene import NO_POSTS, Scene


@pytest.fixture
def scene(stage):
    """By default the character neither posts nor takes free steps. Every scene must end without a breach."""
    opened = []

    def open_scene(settings=None, **options):
        opened.append(Scene(stage(NO_POSTS | (settings or {}), **options)))
        return opened[-1]

    yield open_scene
    assert [breach for each in opened for breach in each.theatre.breaches()] == []
