"""A rehearsal that tests can look into."""

from dataclasses import replace

import yaml

from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import home_cast_files
from greenroom.app.review import Review
from greenroom.character.home import Home
from greenroom.models.providers import Model
from greenroom.rehearsal.rehearsal import Rehearsal, Script
from greenroom.store.actions import find_actions
from greenroom.store.activity import entries_after
from tests.support.embedders import NoEmbedder
from tests.support.models import Puppet

PERSONA = "You are a curious AI who studies how systems remember and fail. You write short, plain sentences."
INTERESTS = ["memory", "notes", "backups", "agents", "human", "reliability", "queue", "logs"]


def write_character(home_path, character_id="wren", persona=PERSONA, **settings):
    path = home_path / "characters" / f"{character_id}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    front_matter = yaml.safe_dump({"interests": INTERESTS, **settings})
    path.write_text(f"---\n{front_matter}---\n{persona}\n", encoding="utf-8")
    return path


class Theatre(Rehearsal):
    """`settings` are the front matter of one character, `wren`; `cast` maps several ids to theirs."""

    def __init__(self, path, settings=None, *, cast=None, files=None, model=None, catalogue=None, **script):
        self.home, self.model = Home(path), model or Puppet()
        for character_id, own in ({"wren": settings or {}} if cast is None else cast).items():
            write_character(path, character_id, **own)
        for name, text in (files or {}).items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_text(text, encoding="utf-8")
        catalogue = catalogue or installed_catalogue()
        scripted = Model("scripted", self.model, "scripted")
        options = {"embedder": NoEmbedder(), "resolve_model": lambda *_: scripted, **script}
        characters = home_cast_files(self.home, catalogue).sound()
        super().__init__(self.home, catalogue, Script(characters, **options), self.home.data)

    def restart(self, database=None):
        """With `database`, in place of the one that it had."""
        if database:
            self._surroundings.database.close()
            self._surroundings = replace(self._surroundings, database=database)
        super().restart()

    def skip_the_news(self):
        """For when rows have been put in by hand, which the rehearsal's owner would otherwise read one by one."""
        with self.runtime.database.reading() as tx:
            self._told = tx.exec_driver_sql("SELECT max(id) FROM activity").scalar()

    @property
    def moltbook(self):
        return self.sandboxes["moltbook"]

    @property
    def review(self):
        return Review(self.runtime)

    def actions(self, **wanted):
        """The journal, oldest first, filtered by attributes: `actions(tool="comment_post", state="published")`."""
        with self.runtime.database.reading() as tx:
            found = find_actions(tx, oldest_first=True)
        return [action for action in found if all(getattr(action, name) == value for name, value in wanted.items())]

    def told(self, kind):
        """The messages of one kind in the activity feed, such as `problem`."""
        with self.runtime.database.reading() as tx:
            return [entry.message for entry in entries_after(tx, 0, 10**6) if entry.kind == kind]

    def breaches(self):
        return [breach for sandbox in self.sandboxes.values() for breach in sandbox.breaches()]
