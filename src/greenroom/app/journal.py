"""Reads, searches and exports the journal."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import inf
from typing import Any

from sqlalchemy import Row, and_, case, select, true

from greenroom.core.action import Action, State
from greenroom.core.clock import iso
from greenroom.core.text import printable
from greenroom.store.actions import SUBJECT, find_actions
from greenroom.store.activity import Entry, entries_after
from greenroom.store.database import Database, Tx
from greenroom.store.tables.models import traces
from greenroom.store.tables.outbox import actions, activity

LOOKED_AT = 3000
"""The most entries that one page of a search reads, so that its cost does not grow with the journal."""
MOST_WORDS = 8
CSV_HEADER = (
    "\ufeffid,created_at,character,tool,state,reason,title,content,summary,url,author,source,source_url,"
    "details,decided_by\r\n"
)
"""With a byte order mark, which tells a spreadsheet that the file is UTF-8."""

_BATCH = 500
_OWN_TEXTS = ("summary", "reason", "url", "character", "tool", "decided_by")
_SEARCHED = (actions.c.arguments, SUBJECT, *(actions.c[name] for name in _OWN_TEXTS))
_TERM = re.compile(r'["“„]([^"“”„]*)["“”]|(\S+)')
_NUMBER = re.compile(r"#([0-9]{1,15})")
_APOSTROPHE = "['’‘]"


@dataclass(frozen=True)
class JournalFilter:
    character: str | None = None
    states: Sequence[State] = ()
    tool: str | None = None
    before_id: int | None = None
    search: str = ""
    """Words and quoted phrases that must all occur in the text, its source or the reason. `#7` is entry 7."""
    ids: Sequence[int] = ()


@dataclass(frozen=True)
class JournalPage:
    actions: list[Action]
    """Newest first. A search may give few or none, and still have a `rest`."""
    rest: JournalFilter | None


def written(value: object) -> str:
    """An argument's value as a person would write it."""
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return written([*value.values()])
    if isinstance(value, list | tuple):
        return "; ".join(filter(None, map(written, value)))
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else "" if value is None else str(value)


def _details(action: Action) -> str:
    return written({name: value for name, value in action.arguments.items() if name not in ("title", "content")})


def _terms(search: str) -> list[str]:
    found = (phrase or word.strip('"“”„').removeprefix("@") for phrase, word in _TERM.findall(printable(search)))
    return [term for term in found if term.strip()][:MOST_WORDS]


def _pattern(term: str) -> re.Pattern[str]:
    """Finds a term in lowered text, whatever its spacing and its apostrophes."""
    return re.compile(r"\s+".join(re.sub(_APOSTROPHE, _APOSTROPHE, re.escape(word)) for word in term.lower().split()))


def _holds_all(row: Row[*tuple[Any, ...]], patterns: Sequence[re.Pattern[str]]) -> bool:
    _, arguments, subject, *own = row
    source = map(subject.get, ("author", "place", "title", "text"))
    text = "; ".join(filter(None, (written(arguments), *source, *own, row.tool.replace("_", " ")))).lower()
    return all(pattern.search(text) for pattern in patterns)


def _page_of_ids(tx: Tx, wanted: JournalFilter, limit: int) -> tuple[Sequence[int], JournalFilter | None]:
    """A page of matching ids. One condition walks an index, and the others are tried on its next `LOOKED_AT`."""
    conditions = [actions.c.state == wanted.states[0]] if len(wanted.states) == 1 else []
    conditions += [actions.c.character == wanted.character] if wanted.character else []
    walked, tried = conditions[:1], conditions[1:]
    walked += [actions.c.id < wanted.before_id] if wanted.before_id else []
    tried += [actions.c.state.in_(wanted.states)] if len(wanted.states) > 1 else []
    tried += [actions.c.tool == wanted.tool] if wanted.tool else []
    terms = _terms(wanted.search)
    walked += [actions.c.id == int(number[1]) for number in map(_NUMBER.fullmatch, terms) if number]
    walked += [actions.c.id.in_(wanted.ids)] if wanted.ids else []
    patterns = [_pattern(term) for term in terms if not _NUMBER.fullmatch(term)]
    matches = walk = select(actions.c.id).where(*walked).order_by(actions.c.id.desc())
    if is_sifted := bool(tried or patterns):
        # Within a CASE, no condition can lead the database to another index.
        window = actions.c.id.in_(walk.limit(LOOKED_AT).correlate(None))
        matches = select(actions.c.id).where(window, case((and_(true(), *tried), True))).order_by(actions.c.id.desc())
    with tx.execute(matches.add_columns(*_SEARCHED) if patterns else matches.limit(limit + 1)) as rows:
        ids = [*islice((row.id for row in rows if not patterns or _holds_all(row, patterns)), limit + 1)]
    following = ids[limit] if len(ids) > limit else tx.scalar(walk.offset(LOOKED_AT).limit(1)) if is_sifted else None
    return ids[:limit], replace(wanted, before_id=following + 1) if following else None


def read_entries(tx: Tx, wanted: JournalFilter, limit: int) -> JournalPage:
    ids, rest = _page_of_ids(tx, wanted, limit)
    return JournalPage(find_actions(tx, actions.c.id.in_(ids)), rest)


def read_all(
    database: Database, wanted: JournalFilter, limit: int | None = None, *, oldest_first: bool = False
) -> Iterator[list[Action]]:
    """The newest matches, in batches. Only their ids are held all at once, and no transaction lasts between batches."""
    batches, left = [], limit or sys.maxsize
    rest: JournalFilter | None = wanted
    while rest and left:
        with database.reading() as tx:
            ids, rest = _page_of_ids(tx, rest, min(left, _BATCH))
        batches.append(ids)
        left -= len(ids)
    for ids in reversed(batches) if oldest_first else batches:
        with database.reading() as tx:
            found = find_actions(tx, actions.c.id.in_(ids), oldest_first=oldest_first)
        yield found


def read_trace(tx: Tx, trace_id: int | None) -> dict[str, Any] | None:
    """An action's prompt and answer, or None once they have passed the retention limit."""
    row = tx.execute(select(traces).where(traces.c.id == trace_id)).first()
    return dict(row._mapping) if row else None


def read_details(tx: Tx, action: Action) -> dict[str, Any]:
    """An action's changes of state, oldest first, with its XP and its trace."""
    from greenroom.features.economy.progress import xp_by_action

    changes = tx.execute(select(activity).where(activity.c.action_id == action.id).order_by(activity.c.id))
    xp = xp_by_action(tx, [action.id]).get(action.id, 0)
    return {"history": [Entry(*row) for row in changes], "xp": xp, "trace": read_trace(tx, action.trace_id)}


def news_after(tx: Tx, entry_id: int, until: float = inf) -> list[tuple[Entry, Action | None]]:
    """Entries of the activity feed, each with its action as it is now."""
    entries = [entry for entry in entries_after(tx, entry_id) if entry.id <= until]
    ids = {entry.action_id for entry in entries}
    known = {action.id: action for action in find_actions(tx, actions.c.id.in_(ids))} if ids else {}
    return [(entry, known.get(entry.action_id or 0)) for entry in entries]


def as_json(action: Action) -> dict[str, Any]:
    """The form in which commands and the API give an action."""
    subject = action.subject
    return {
        "id": action.id,
        "tool": action.tool,
        "state": action.state,
        "content": action.content,
        "title": action.title or None,
        "character": action.character,
        "account": action.account,
        "revision": action.revision,
        "reason": action.reason,
        "decided_by": action.decided_by,
        "summary": action.summary,
        "image": action.image,
        "pictures": [picture.model_dump() for picture in action.pictures],
        "takes": [take.model_dump(include={"arguments", "note"}) for take in action.takes],
        "arguments": action.arguments,
        "original": action.original,
        "target": action.refs,
        "source": subject.model_dump(
            mode="json", include={"kind", "author", "title", "text", "url", "place", "context"}
        ),
        "score": {"total": subject.score, "parts": subject.card.parts, "sources": subject.card.sources},
        "background": [{"origin": origin, "text": text} for origin, text in action.background],
        "audience": action.label.audience,
        "remote_id": action.remote_id,
        "url": action.url,
        "created_at": iso(action.created_at),
        "updated_at": iso(action.updated_at),
        "auto_at": iso(action.auto_at) if action.auto_at else None,
        "send_at": iso(action.send_at) if action.send_at else None,
        "expires_at": iso(action.expires_at) if action.expires_at else None,
        "trace_id": action.trace_id,
    }


def _cell(text: str) -> str:
    """A value as a CSV cell, defused if a spreadsheet would run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(("\t", "\n")) else text


def as_csv(found: Iterable[Action], clean: Callable[[str], str]) -> str:
    """The rows that go under `CSV_HEADER`."""
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    for action in found:
        subject = action.subject
        facts = (str(action.id), iso(action.created_at), action.character, action.tool, action.state, action.reason)
        said = (action.title, action.content, action.summary, action.url or "")
        source = (subject.author, subject.title or subject.text, subject.url or "")
        rest = (_details(action), action.decided_by or "")
        writer.writerow(_cell(clean(text)) for text in (*facts, *said, *source, *rest))
    return output.getvalue()
