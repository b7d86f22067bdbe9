"""What a command needs in order to have work to do, made afresh for each run and outside its time."""

import json
import shutil
import time
from base64 import b64encode
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from random import Random
from string import ascii_lowercase
from uuid import uuid4

from PIL import Image
from sqlalchemy import delete, select, update

from greenroom.app.sign_ins import SignIns
from greenroom.app.storage.backup import backups_folder, backups_in
from greenroom.app.workshop.editing import version_of
from greenroom.character.home import Home
from greenroom.core.action import QUEUED, State
from greenroom.core.clock import DAY, RealClock
from greenroom.core.integration import Profile, Stage
from greenroom.core.labels import FROM_STRANGER
from greenroom.features.events.records import Event, Origin, add_event
from greenroom.features.events.settings import EventType, Happening, Priority
from greenroom.features.learning.corrections import note_correction
from greenroom.features.learning.keywords import save_keywords
from greenroom.features.learning.suggestions import PROPOSE_IMPROVEMENT
from greenroom.features.memory.memories import remember
from greenroom.features.notes import gaps
from greenroom.networks.x.integration import X
from greenroom.networks.x.settings import HOST, XSettings
from greenroom.store.actions import get_action
from greenroom.store.choosing import MOVED_FILE_NAME
from greenroom.store.database import FILE_NAME, Database, add_rows, insert_row
from greenroom.store.tables.loop import characters, saved_values
from greenroom.store.tables.outbox import accounts, actions, sends
from tests.support.databases import env_for
from tests.support.theatre import write_character

_COMMENT = select(actions).where(actions.c.tool == "comment_post", actions.c.character == "wren").limit(1)


def add_pip(live, serve):
    """A character on X, since Moltbook takes no pictures. Its notes are this manual."""
    sandbox = X().sandbox(Stage(RealClock(), Random(0), live.path))
    sandbox.residents.fall_silent()
    secrets = sandbox.enrol(Profile("pip", "Pip", "", ()), XSettings()).secrets
    live.set_env(TWITTER_BASE_URL=serve(sandbox.apps[HOST]), **{f"{key}_PIP": value for key, value in secrets.items()})
    shutil.copytree(Path(__file__).parents[1] / "docs", live.path / "manual")
    write_character(live.path, "pip", moltbook=False, posting=False, notes={"files": ["manual"], "strict": True})


def forget_accounts(home):
    """The home was built on another sandbox, whose accounts have other ids."""
    with closing(Database.in_folder(home / "data")) as database, database.writing() as tx:
        tx.execute(delete(saved_values).where(saved_values.c.key.startswith("binding/")))
        tx.execute(update(accounts), {"standing": None})


class Props:
    """`"review approve {draft}".format_map(props)` calls `draft`. One that gives nothing only prepares the home."""

    def __init__(self, live, scratch, postgres=None):
        self._live, self._home, self._scratch, self._postgres = live, Home(live.path), scratch, postgres
        self._numbers, self._random = count(), Random(0)
        self._cast = set(self._home.characters.glob("*.md"))

    def __getitem__(self, name):
        return getattr(self, name)() or ""

    def tidy(self):
        """Sends away the characters that a command added."""
        for path in {path for path in self._home.characters.iterdir() if path.is_file()} - self._cast:
            path.unlink()

    @contextmanager
    def _writing(self):
        # Closed each time, since a restore refuses a database that is open.
        with closing(Database.in_folder(self._home.data)) as database, database.writing() as tx:
            yield tx

    def _action(self, state, **columns):
        now = time.time()
        new = {"arguments": {"content": self.text()}, "created_at": now, "updated_at": now, "expires_at": now + DAY}
        with self._writing() as tx:
            row = {**tx.execute(_COMMENT).mappings().one(), **new, "state": state, "once_key": None, **columns}
            del row["id"]
            return insert_row(tx, actions, row | {"progress": {}, "auto_at": None, "deadline": None})

    def name(self):
        return f"newcomer{next(self._numbers)}"

    def persona(self):
        """Wren's file with a line more, escaped for JSON."""
        return json.dumps((self._home.characters / "wren.md").read_text() + self.text())[1:-1]

    def version(self):
        return version_of((self._home.characters / "wren.md").read_bytes())

    def colleague(self):
        return SignIns(self._home.data).add(self.name(), time.time())[0].name

    def text(self):
        """Unlike any other, so that it passes the check for duplicates."""
        words = ("".join(self._random.choices(ascii_lowercase, k=6)) for _ in range(14))
        return f"{' '.join(words).capitalize()}."

    def path(self):
        return self._scratch / self.name()

    def draft(self):
        return self._action(State.WAITING)

    def x_draft(self, **columns):
        return self._action(State.WAITING, character="pip", tool="x_post", account="x:pip", **columns)

    def gap(self):
        number = self.x_draft()
        with self._writing() as tx:
            action = get_action(tx, number)
            gaps.note(tx, action.but(subject=action.subject.but(key=self.name())), is_gap=True)
        return number

    def illustrated(self):
        return self.x_draft(pictures=[{"name": "card.jpg", "alt": "A card", "width": 1, "height": 1}])

    def photo(self):
        """Of 12 million pixels, as a phone's is."""
        if not (path := self._scratch / "photo.jpg").exists():
            Image.effect_noise((1000, 750), 40).resize((4000, 3000)).convert("RGB").save(path, quality=85)
        return path

    def photo_data(self):
        return b64encode(self.photo().read_bytes()).decode()

    def published(self, **columns):
        return self._action(State.PUBLISHED, remote_id=self.name(), **columns)

    def approved_edit(self):
        return self.published(original={"content": self.text()})

    def advice(self):
        number = self._action(State.REJECTED, reason=self.text(), advises=True, decided_by=None)
        with self._writing() as tx:
            note_correction(tx, get_action(tx, number))
        return number

    def decided(self):
        return self._action(State.WAITING, decision={"approves": True, "due_at": time.time() + DAY})

    def unknown(self):
        return self._action(State.UNKNOWN)

    def suggestion(self):
        proposal = {"tool": PROPOSE_IMPROVEMENT.name, "account": "learning:wren", "arguments": {"proposal": "Rest."}}
        return self._action(State.PUBLISHED, **proposal)

    def empty_queue(self):
        """And unused quotas, or a home that has just had a busy day would write nothing."""
        with self._writing() as tx:
            tx.execute(delete(sends).where(sends.c.at > (since := time.time() - DAY)))
            tx.execute(update(actions).where(actions.c.created_at > since), {"limit_class": None})
            tx.execute(update(actions).where(actions.c.state.in_(QUEUED)), {"state": State.EXPIRED})

    def keyword(self):
        with self._writing() as tx:
            save_keywords(tx, "wren", ["tides"])
        return "tides"

    def memory(self, person=None):
        known = {"category": "ideas", "label": FROM_STRANGER, "origin": "benchmark", "person": person}
        with self._writing() as tx:
            return remember(tx, "wren", self.text(), now=time.time(), **known)

    def person(self):
        self.memory(person := f"moltbook:{self.name()}")
        return person

    def event(self):
        what = EventType.STORY, Happening(text="It rains."), Origin.INJECTED, time.time() + DAY, Priority.NORMAL
        with self._writing() as tx:
            return add_event(tx, Event("wren", self.name(), *what))

    def post(self):
        world = self._live.sandbox.world
        world.publish(post := world.add_post(world.resident(self.name()), "general", "On tides", self.text()))
        return post.id

    def card(self):
        path = self.path().with_suffix(".json")
        path.write_text(json.dumps({"name": path.stem, "personality": "dry", "first_mes": self.text()}))
        return path

    def unregistered(self):
        return write_character(self._home.path, self.name()).stem

    def departed(self):
        with self._writing() as tx:
            add_rows(tx, characters, {"id": (name := self.name())})
        return name

    def backup(self):
        if not backups_in(backups_folder(self._home)):
            self._live.command("backup")
        return backups_in(backups_folder(self._home))[-1]

    def empty_schema(self):
        if (moved := self._home.data / MOVED_FILE_NAME).exists():
            moved.rename(moved.with_name(FILE_NAME))
        self._live.set_env(**env_for(self._postgres) | {"GREENROOM_DATABASE_SCHEMA": f"home_{uuid4().hex}"})
