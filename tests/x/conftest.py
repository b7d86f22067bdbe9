import pytest

from tests.x.scene import Scene


@pytest.fixture
def on_x(stage):
    """Opens a quiet X: no residents, and no posts unless the test asks for them."""

    def open_scene(settings=None, *, cast=None, **options):
        cast = cast or {"wren": settings or {}}
        return Scene(stage(cast={name: Scene.front_matter(own) for name, own in cast.items()}, **options))

    return open_scene
