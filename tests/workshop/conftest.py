from contextlib import AsyncExitStack

import pytest

from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import CastFiles, OpenHome, load_cast_files
from greenroom.character.files import character_files
from greenroom.character.home import Home
from greenroom.core.http import Http
from greenroom.loop.runtime import Runtime, Surroundings
from greenroom.models.embeddings import NoEmbedder
from greenroom.models.providers import Model
from greenroom.store.database import Database
from tests.support.models import Puppet


@pytest.fixture
def model():
    return Puppet()


@pytest.fixture
async def open_home(tmp_path, model):
    """Opens a home with these files, no account and a scripted model."""
    async with AsyncExitStack() as stack:

        def open_one(files):
            home, catalogue = Home(tmp_path), installed_catalogue()
            for name, text in files.items():
                path = tmp_path / name if name.startswith(".") else home.characters / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode())
            database = Database.in_folder(home.data, durable=False)

            def resolve(spec, character_id):
                return Model(spec or "scripted", model, "scripted")

            parts = (home.path, home.data, database, home.environment, catalogue, Http(), resolve, NoEmbedder())
            cast_files: CastFiles = load_cast_files(character_files(home), home, catalogue)
            opened = OpenHome(home, Runtime(Surroundings(*parts)), cast_files)
            opened.admit([*cast_files.characters.values()])
            stack.push_async_callback(opened.close)
            return opened

        yield open_one
