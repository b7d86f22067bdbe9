"""Recognises the folder of a program that Greenroom replaces, and says where its personas and history lie."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from greenroom.character.environment import Environment
from greenroom.character.files import BUNDLED
from greenroom.character.markdown import read_markdown
from greenroom.character.unvalidated import RawCharacter
from greenroom.compat.paths import is_within, locate
from greenroom.compat.puppet.translation import overlaid
from greenroom.core.errors import GreenroomError
from greenroom.core.text_files import read_text

_ACCOUNT_KEY = "MOLTBOOK_API_KEY"
_USUAL_SLUG = "ergo_builder"
_ERGO = re.compile(r"\b(?:Ergo(?!,)|ErgoScript|eUTXO|Celaut|CELAUT)\b")
_STOCK = {
    "submolts": "MOLTBOOK_TARGET_SUBMOLTS",
    "searches": "MOLTBOOK_MISSION_QUERIES",
    "crypto_submolts": "",
    "crypto_words": "",
}
"""What the bundled Ergo character lends, unless the key is set."""


class Program(StrEnum):
    LOCAL_AGENT = "moltbook-local-agent"
    MOLTERGO = "Moltergo"
    PUPPET = "Puppet Engine"


@dataclass(frozen=True)
class Place:
    """Where a program keeps a file, unless its key says otherwise."""

    usual: str
    key: str = ""


MAIN_PERSONA = Place("", "MAIN_AGENT_FILE_PATH")
BASE_PERSONA = Place("agents/BASE.md", "BASE_AGENT_FILE_PATH")
AGENT_DATABASE = Place("memory.db", "DB_PATH")
PERSONA = Place("docs/MESSAGING.md", "MOLTBOOK_PERSONA_PATH")
CONTEXT = Place("docs/CELAUT.md", "MOLTBOOK_CONTEXT_PATH")
STATE = Place("memory/autonomy-state.json", "MOLTBOOK_STATE_PATH")
JOURNAL = Place("memory/action-journal.jsonl", "MOLTBOOK_ACTION_JOURNAL_PATH")
ANALYTICS = Place("memory/analytics.sqlite", "MOLTBOOK_ANALYTICS_DB_PATH")
KEYWORDS = Place("memory/learned-keywords.json", "MOLTBOOK_KEYWORD_STORE_PATH")
POST_MEMORY = Place("memory/post-engine-memory.json", "MOLTBOOK_PROACTIVE_MEMORY_PATH")
AGENTS = Place("config/agents")
MEMORIES = Place("data/memories")
PROCESSED = Place("data/processed_tweets.json")
PUPPET_DATABASE = Place("puppet_engine.db", "SQLITE_DB_PATH")
HISTORY: Mapping[Program, Sequence[Place]] = {
    Program.LOCAL_AGENT: (AGENT_DATABASE,),
    Program.MOLTERGO: (STATE, JOURNAL, ANALYTICS, KEYWORDS, POST_MEMORY),
    Program.PUPPET: (MEMORIES, PROCESSED, PUPPET_DATABASE),
}
SLUG_KEY = "MOLTBOOK_PRIMARY_AGENT_SLUG"
FOLDER_KEYS = (
    SLUG_KEY,
    *(place.key for place in (MAIN_PERSONA, BASE_PERSONA, PERSONA, CONTEXT)),
    *(place.key for places in HISTORY.values() for place in places if place.key),
)
"""The keys that describe such a folder, and mean nothing in another."""


def as_id(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_-")[:64] or "agent"


@dataclass(frozen=True)
class Folder:
    path: Path
    environment: Environment
    confined: bool = False
    """Whether files outside it are left alone."""

    def written(self, place: Place) -> str:
        return self.environment.get(place.key) or place.usual

    def find(self, place: Place) -> Path | None:
        written = self.written(place)
        return locate(self.path, written, confined=self.confined) if written else None

    def missing(self, place: Place) -> str:
        return f"{place.key} names {self.written(place)}, which is not in {self.path}."


@dataclass(frozen=True)
class Predecessor:
    program: Program
    folder: Folder
    persona: Path | None = None
    """Of the two programs that run one agent. Puppet Engine's are character files as they are."""
    character_id: str = ""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Front matter for what the program always did."""
    notices: Sequence[str] = ()

    @property
    def personas(self) -> list[Path]:
        if self.program is Program.PUPPET and (agents := self.folder.find(AGENTS)):
            return sorted(path for path in agents.glob("*.json") if not path.name.startswith("."))
        return [self.persona] if self.persona else []

    def with_defaults(self, raw: RawCharacter) -> RawCharacter:
        settings, notices = overlaid(self.defaults, raw.settings), [*self.notices, *raw.notices]
        return replace(raw, id=self.character_id, settings=settings, notices=notices)


def _local_agent(folder: Folder) -> Predecessor:
    main, environment = folder.find(MAIN_PERSONA), folder.environment
    persona = main or folder.find(BASE_PERSONA)
    absent = [MAIN_PERSONA] if folder.written(MAIN_PERSONA) and not main else [] if persona else [BASE_PERSONA]
    notices = [folder.missing(place) + (f" {persona.name} stands in." if persona else "") for place in absent]
    character_id = as_id(environment.get("AGENT_NAME") or (persona.stem if persona else ""))
    defaults = {"economy": {"enabled": True}, "research": {"enabled": True}}
    return Predecessor(Program.LOCAL_AGENT, folder, persona, character_id, defaults, notices)


def _slug(environment: Environment) -> str:
    keyed = [key.removeprefix(f"{_ACCOUNT_KEY}_") for key in environment.values if key.startswith(f"{_ACCOUNT_KEY}_")]
    if slug := environment.get(SLUG_KEY):
        return slug
    if _USUAL_SLUG.upper() in keyed or (not keyed and not environment.get("MOLTBOOK_AGENT_NAME")):
        return _USUAL_SLUG
    return min(keyed, default=environment.get("MOLTBOOK_AGENT_NAME") or "")


def _speaks_of_ergo(path: Path | None) -> bool:
    try:
        return bool(path and _ERGO.search(read_text(path)))
    except GreenroomError:
        return False  # whoever uses the file reports the fault


def _moltergo(folder: Folder) -> Predecessor:
    persona, context = folder.find(PERSONA), folder.find(CONTEXT)
    is_readable = context and is_within(folder.path, context)
    defaults: dict[str, Any] = {"notes": {"files": [str(context)]}} if is_readable else {}
    notices = [] if persona else [folder.missing(PERSONA)]
    character_id = as_id(_slug(folder.environment))
    # Moltergo's topic was in its code, so it is kept for as long as the owner's own texts speak of it.
    if is_about_ergo := bool(persona) and any(map(_speaks_of_ergo, (persona, context if is_readable else None))):
        stock = read_markdown(BUNDLED / "ergo.md").settings
        is_set = partial(folder.environment.get, character_id=character_id)
        defaults["moltbook"] = {name: stock["moltbook"][name] for name, key in _STOCK.items() if not is_set(key)}
    if persona and not folder.environment.get("MOLTBOOK_KEYWORDS", character_id=character_id):
        if is_about_ergo:
            defaults["interests"] = stock["interests"]
        topics = "Ergo's, as they were in Moltergo" if is_about_ergo else "not set"
        notices.append(f"The topics are {topics}. MOLTBOOK_KEYWORDS or `interests` names others.")
    return Predecessor(Program.MOLTERGO, folder, persona, character_id, defaults, notices)


def recognise(folder: Folder) -> Predecessor | None:
    if folder.environment.get(MAIN_PERSONA.key, BASE_PERSONA.key):
        return _local_agent(folder)
    if folder.environment.get(PERSONA.key, SLUG_KEY) or any(map(folder.find, (PERSONA, STATE, JOURNAL))):
        return _moltergo(folder)
    if (puppet := Predecessor(Program.PUPPET, folder)).personas:
        return puppet
    return _local_agent(folder) if folder.find(BASE_PERSONA) or folder.find(AGENT_DATABASE) else None


def predecessor_of(environment: Environment) -> Predecessor | None:
    """The program whose folder serves as the home."""
    return recognise(Folder(environment.folder, environment)) if environment.folder else None
