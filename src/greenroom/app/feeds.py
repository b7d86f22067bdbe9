"""Saves a live feed for rehearsal, and lets a character look again at posts that it has seen."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError
from sqlalchemy import delete, insert, select

from greenroom.app.opening import OpenHome
from greenroom.character.actor import Channel
from greenroom.character.home import PRIVATE_FILE, PRIVATE_FOLDER
from greenroom.core.clock import iso
from greenroom.core.errors import GreenroomError
from greenroom.core.observation import Cursor, Kind, Observation
from greenroom.core.text_files import read_text
from greenroom.loop.inbox import Status, unseen
from greenroom.store.database import Tx
from greenroom.store.tables.loop import observations
from greenroom.store.tables.outbox import actions

_ROUNDS = 3
"""Sources that rotate, such as searches, show something else each time."""
_MAX_BACKUP_BYTES = 200_000_000


class Seen(BaseModel):
    """A settled row of `observations`."""

    character: str
    key: str
    channel: str
    score: float
    noticed_at: float
    ready_at: float
    expires_at: float
    trust: str
    audience: str


_BACKUP = TypeAdapter(list[Seen])
_SETTLED_FIND = {"kind": Kind.FIND, "status": Status.SETTLED}


def _write(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise GreenroomError(f"{path} cannot be written: {error.strerror}") from error


def _as_post(find: Observation, place_field: str) -> dict[str, object]:
    return {
        "id": find.key.rpartition(":")[2],
        "title": find.title,
        "content": find.text,
        place_field: find.place,
        "author": find.author,
        "upvotes": int(find.card.signals.get("upvotes", 0)),
        "comment_count": int(find.card.signals.get("comments", 0)),
        "created_at": find.created_at and iso(find.created_at),
    }


async def _finds(channel: Channel) -> dict[str, Observation]:
    found: dict[str, Observation] = {}
    for source in (source for source in channel.connection.sources if source.kind is Kind.FIND):
        cursor: Cursor = {}
        for _ in range(_ROUNDS):
            findings = await source.read(cursor)
            cursor = findings.cursor or cursor
            found = {find.key: find for find in findings.observations if not find.skip} | found
    return found


async def snapshot(open_home: OpenHome, character_id: str | None, service: str, path: Path) -> int:
    """Writes what a character would find now as a `--posts` file, and returns how many posts it holds."""
    if path.exists():
        raise GreenroomError(f"{path} exists already. Name another file, or remove that one.")
    runtime = open_home.runtime
    integration = runtime.surroundings.catalogue.integration(service)
    chosen = open_home.cast_files.only([character_id] if character_id else [])
    channel = next(filter(None, (runtime.cast[name].channels.get(service) for name in chosen.characters)), None)
    if not channel:
        chosen.sound()
        keys = ", ".join(integration.credentials)
        raise GreenroomError(f"reading {service} needs an account. Set {keys} in {open_home.home.env_file}.")
    if not (found := await _finds(channel)):
        raise GreenroomError(f"{service} showed no posts, so nothing was saved.")
    posts = (runtime.journal.clean(_as_post(find, integration.place_field)) for find in found.values())
    _write(path, "".join(f"{json.dumps(post, ensure_ascii=False)}\n" for post in posts))
    return len(found)


async def reset_seen(open_home: OpenHome, ids: Sequence[str]) -> tuple[int, Path | None]:
    """Forgets the finds that led to no draft. Returns how many, and the file that can bring them back."""
    characters = [character.id for character in open_home.cast_files.only(ids).sound()]
    answered = select(actions.c.id).where(
        actions.c.subject_key == observations.c.key,
        actions.c.character == observations.c.character,
        actions.c.once_key.is_not(None),
    )
    unanswered = (
        observations.c.character.in_(characters),
        *(observations.c[name] == value for name, value in _SETTLED_FIND.items()),
        ~answered.exists(),
    )
    path = open_home.home.data / "backups" / f"seen-{iso(open_home.runtime.clock.now()).replace(':', '')}.json"

    def reset(tx: Tx) -> int:
        if seen := [Seen.model_validate(row._mapping) for row in tx.execute(select(observations).where(*unanswered))]:
            path.parent.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
            _write(path, _BACKUP.dump_json(seen).decode())
            path.chmod(PRIVATE_FILE)
            tx.execute(delete(observations).where(*unanswered))
        return len(seen)

    count = await open_home.runtime.database.write(reset)
    return count, path if count else None


async def restore_seen(open_home: OpenHome, path: Path) -> int:
    try:
        saved = _BACKUP.validate_json(read_text(path, _MAX_BACKUP_BYTES))
    except ValidationError:
        raise GreenroomError(f"{path} is not a backup that `greenroom reset-seen` made.") from None

    def restore(tx: Tx) -> int:
        missing = [seen for seen in saved if unseen(tx, seen.character, [seen.key])]
        if missing:
            tx.execute(insert(observations), [seen.model_dump() | _SETTLED_FIND for seen in missing])
        return len(missing)

    return await open_home.runtime.database.write(restore)
