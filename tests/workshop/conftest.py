import asyncio
from contextlib import AsyncExitStack

import pytest

from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import OpenHome, load_cast_files
from greenroom.character.files import character_files
from greenroom.character.home import Home
from greenroom.core.http import Http
from greenroom.loop.runtime import Runtime, Surroundings
from greenroom.models.providers import Model
from greenroom.store.database import Database
from tests.support.databases import with_empty_database
from tests.support.embedders import NoEmbedder
from tests.support.models import Puppet
from tests.web.conftest import page  # noqa: F401
from tests.web.house import opened


class Stalling(Puppet):
    """While `stalls` is set it never answers, and counts the calls that were given up."""

    stalls, stalled, given_up = False, 0, 0

    async def complete(self, request):
        if self.stalls:
            self.stalled += 1
            try:
                await asyncio.Future()
            finally:
                self.given_up += 1
        return await super().complete(request)


@pytest.fixture
def model():
    return Stalling()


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
            database = Database.in_folder(with_empty_database(home.data), durable=False)

            def resolve(spec, character_id):
                return Model(spec or "scripted", model, "scripted")

            parts = (home.path, home.data, database, home.environment, catalogue, Http(), resolve, NoEmbedder())
            cast_files = load_cast_files(character_files(home), home, catalogue)
            here = OpenHome(home, Runtime(Surroundings(*parts)), cast_files)
            here.admit([*cast_files.characters.values()])
            stack.push_async_callback(here.close)
            return here

        yield open_one


@pytest.fixture
async def open_house(open_home):
    """The same, with its control room served."""
    async with AsyncExitStack() as stack:

        async def open_one(files):
            return await stack.enter_async_context(opened(None, open_home(files)))

        yield open_one
