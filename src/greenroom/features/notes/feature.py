"""Notes: the documents that the owner wants the character to know. A step sees the passages that bear on it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import LRUCache

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import Action, Change, Draft, State
from greenroom.core.errors import GreenroomError
from greenroom.core.integration import Connection
from greenroom.core.labels import FROM_OWNER, Fragment
from greenroom.core.observation import Kind, Observation
from greenroom.core.opt_outs import OPTED_OUT
from greenroom.core.tool import Effect, Role, Tool
from greenroom.features.notes import gaps, small_models, strict
from greenroom.features.notes.asking import queries_for, question_in
from greenroom.features.notes.files import Finder
from greenroom.features.notes.library import Library
from greenroom.features.notes.quotes import ORIGIN, Quote, fitted
from greenroom.features.notes.settings import (
    LARGE_MODELS_TOKENS,
    SMALL_MODELS_TOKENS,
    STRICT_SMALL_MODELS_TOKENS,
    NotesSettings,
)
from greenroom.gate.repair import own_content
from greenroom.loop.feature import Engine, Feature
from greenroom.loop.prompting.gathering import is_open_for
from greenroom.store import activity
from greenroom.store.database import Tx

if TYPE_CHECKING:
    from greenroom.features.notes.search import Hit

_PRIORITY = -1.0
"""The lowest, which puts them next to the question."""
_CLOSE_COSINE, _CLOSE_WHEN_ASKED, _MOST_FAINT = 0.4, 0.3, 2


def _writing_tool(actor: Actor, subject: Observation) -> Tool | None:
    tool = actor.tools.get(next(iter(subject.tools), ""))
    return tool if tool and tool.text else None


def _is_answer(tool: Tool, subject: Observation) -> bool:
    return tool.uses_outbox and (tool.role in (Role.COMMENT, Role.REPLY) or subject.kind is Kind.REPLY)


class NotesFeature(Feature):
    name = ORIGIN
    section = NotesSettings
    eraser = gaps.GapsEraser()

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._libraries: dict[str, Library] = {}
        self._shown: LRUCache[tuple[str, str], Quote] = LRUCache(2000)
        self._told: dict[str, Sequence[str]] = {}

    def library(self, character_id: str) -> Library:
        return self._libraries[character_id]

    def _open(self, beside: Path, names: Sequence[str]) -> Library:
        """Characters with the same documents share one index, and a character keeps it when it is reloaded."""
        library = Library(Finder(self.engine.home, beside), names, self.engine.embedder)
        return next((other for other in self._libraries.values() if other.named == library.named), library)

    def connect(self, character: Character) -> Connection | None:
        settings, connection = character.section(NotesSettings), Connection()
        try:
            library = self._open(character.path.parent, settings.files)
            if not library.files and (settings.files or settings.strict):
                patterns = ", ".join(settings.files) or "notes.files"
                connection.notices = [f"it has no notes yet: no file matches {patterns}."]
        except GreenroomError as error:
            if self.name in character.named:
                raise GreenroomError(f"notes.files: {error}") from error
            # A predecessor's `.env` names a file of its own repository, and that should not stop the character.
            library = self._open(character.path.parent, ())
            connection.notices = [f"the notes file that `.env` names is not used: {error}"]
        self._libraries[character.id] = library
        if settings.base_url:
            connection.own_links = [settings.base_url.partition("{")[0]]
        return connection if connection.notices or connection.own_links else None

    async def _is_small(self, character: Character) -> bool:
        return not await is_open_for(character, self.engine.models.of(character)[0])

    async def room(self, character: Character) -> int:
        settings = character.section(NotesSettings)
        for_small = STRICT_SMALL_MODELS_TOKENS if settings.strict else SMALL_MODELS_TOKENS
        return settings.tokens or (for_small if await self._is_small(character) else LARGE_MODELS_TOKENS)

    async def _hits(self, character: Character, subject: Observation) -> Sequence["Hit"]:
        library = self._libraries[character.id]
        return await library.search(queries_for(subject)) if character.section(NotesSettings).files else ()

    async def quotes(self, character: Character, subject: Observation, tokens: int) -> list[Quote]:
        settings, hits = character.section(NotesSettings), await self._hits(character, subject)
        # A faint likeness is not worth the whole room, least of all where nobody asked.
        close = _CLOSE_WHEN_ASKED if subject.kind is Kind.REPLY else _CLOSE_COSINE
        is_faint = all(hit.cosine is not None and hit.cosine < close for hit in hits)
        return fitted(hits[:_MOST_FAINT] if is_faint else hits, tokens, settings.passages)

    async def develop(self, actor: Actor, subject: Observation) -> Observation:
        """In strict mode, spares the call where the model could only guess."""
        character, tool = actor.character, _writing_tool(actor, subject)
        settings = character.section(NotesSettings)
        if subject.skip or not (settings.strict and tool and _is_answer(tool, subject)):
            return subject
        hits, is_small = await self._hits(character, subject), await self._is_small(character)
        if subject.kind is Kind.FIND and not hits:
            return subject.but(skip=strict.UNRELATED)
        if not is_small:
            return subject
        known = " ".join((character.name, *map(str, fitted(hits, await self.room(character), settings.passages))))
        if not small_models.seems_covered(hits, question_in(subject) or "", known):
            return subject.but(skip=strict.UNRELATED if subject.kind is Kind.FIND else strict.UNCOVERED)
        is_owners = tool.role in (Role.COMMENT, Role.REPLY) and getattr(character.settings.requests, str(tool.role))
        return small_models.guided(subject, hits, keeps_request=bool(is_owners))

    async def search(self, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        character, engine = actor.character, self.engine
        settings = character.section(NotesSettings)
        if not (_writing_tool(actor, subject) and (settings.files or settings.strict)):
            return ()
        quotes = await self.quotes(character, subject, await self.room(character))
        await self._tell_problems(actor.id)
        self._shown.update({(actor.id, each.source): each for each in quotes})
        lines = [engine.journal.redactor.scrub(str(each)) for each in quotes]
        if settings.strict and not await self._is_small(character):
            lines.append(strict.RULE if quotes else f"{strict.NOTHING_FOUND} {strict.RULE}")
        return [Fragment(line, FROM_OWNER, self.name, _PRIORITY, has_own_room=True) for line in lines]

    async def _tell_problems(self, character_id: str) -> None:
        problems, engine = self._libraries[character_id].problems, self.engine
        news = [problem for problem in problems if problem not in self._told.get(character_id, ())]
        self._told[character_id] = problems
        if news:
            await engine.database.write(
                lambda tx: engine.journal.tell(tx, character_id, " ".join(news[:5]), activity.NOTICE)
            )

    def polish(self, actor: Actor, draft: Draft, tool: Tool) -> Draft:
        """Adds the link to the page that an answer was drawn from, where it fits."""
        base_url, rules, subject = actor.character.section(NotesSettings).base_url, tool.text, draft.subject
        if not (base_url and rules and rules.links == "allowed" and _is_answer(tool, subject)):
            return draft
        if not ((drawn := strict.drawn_from(draft)) and (quote := self._shown.get((actor.id, drawn[0])))):
            return draft
        link = quote.link(base_url)
        content = f"{own_content(draft)} {link} {subject.footer}".strip()
        fits = rules.measure(content) <= rules.max_length - subject.reserved
        return (
            draft.but(arguments={**draft.arguments, "content": content})
            if fits and link not in draft.content
            else draft
        )

    def fault(self, actor: Actor, draft: Draft) -> str | None:
        is_bound = actor.character.section(NotesSettings).strict and actor.tools[draft.tool].effect is Effect.PUBLISH
        return strict.invention(draft, [actor.character.name, *actor.character.settings.links]) if is_bound else None

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        subject, tool = action.subject, _writing_tool(actor, action.subject)
        is_verdict = change in (Change.DRAFTED, Change.PASSED, Change.SPOILT) or action.reason == strict.UNCOVERED
        if not (actor.character.section(NotesSettings).strict and is_verdict and tool and _is_answer(tool, subject)):
            return
        if action.parent_id or action.state is State.DROPPED or action.reason == OPTED_OUT or not question_in(subject):
            return
        gaps.note(tx, action, strict.is_invention(action.reason) or not strict.drawn_from(action))

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        files, lines = self._libraries[actor.id].files, {}
        if files:
            lines["notes"] = f"{len(files):,} file{'s' * (len(files) > 1)}, {sum(each.size for each in files):,} bytes"
        if actor.character.section(NotesSettings).strict and (waiting := gaps.count(tx, actor.id)):
            lines["not in the notes"] = f"{waiting:,} asked: `greenroom notes gaps {actor.id}`"
        return lines
