"""What the owner asks of a character's notes."""

from dataclasses import dataclass

from greenroom.core.errors import GreenroomError
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import ends, estimate_tokens
from greenroom.features.notes import gaps
from greenroom.features.notes.feature import NotesFeature
from greenroom.features.notes.library import Library
from greenroom.features.notes.settings import LARGE_MODELS_TOKENS, NotesSettings
from greenroom.loop.admission import LONGEST_TEXT
from greenroom.loop.runtime import Runtime
from greenroom.models.likeness import Likeness


@dataclass(frozen=True)
class Found:
    source: str
    file: str
    headings: list[str]
    text: str
    url: str | None
    score: float
    tokens: int


class Notes:
    def __init__(self, runtime: Runtime, character_id: str) -> None:
        self._runtime, self._character = runtime, runtime.cast[character_id].character
        self._feature = next(each for each in runtime.features if isinstance(each, NotesFeature))
        self.settings = self._character.section(NotesSettings)

    @property
    def is_used(self) -> bool:
        return self.settings.enabled and bool(self.settings.files)

    @property
    def library(self) -> Library:
        if not self.is_used:
            raise GreenroomError(f"{self._character.id} has no notes. Name them in `notes: {{files: [docs]}}`.")
        return self._feature.library(self._character.id)

    async def room(self) -> int:
        try:
            return await self._feature.room(self._character)
        except GreenroomError:  # notes can be tried before the model has its key
            return LARGE_MODELS_TOKENS

    async def search(self, question: str) -> list[Found]:
        """What a prompt would hold if somebody put this to the character."""
        if not self.is_used or not question.strip():
            return []
        subject = Observation(key="", kind=Kind.REPLY, tools=(), text=ends(question, LONGEST_TEXT))
        scrub, base_url = self._runtime.redactor.scrub, self.settings.base_url
        return [
            Found(
                scrub(each.source),
                each.file,
                [*map(scrub, each.headings)],
                scrub(each.text),
                base_url and each.link(base_url),
                round(each.score, 3),
                estimate_tokens(str(each)),
            )
            for each in await self._feature.quotes(self._character, subject, await self.room())
        ]

    async def gaps(self) -> list[gaps.Gap]:
        return await gaps.read_gaps(self._runtime.database, Likeness(self._runtime.embedder), self._character.id)

    async def dismiss(self, *gap_ids: int) -> int:
        """Takes groups off the list, and returns how many questions they held."""
        listed, character_id = {gap.id: gap for gap in await self.gaps()}, self._character.id
        for unknown in sorted(set(gap_ids) - listed.keys()):
            raise GreenroomError(f"{unknown} is not on the list. `greenroom notes gaps {character_id}` shows it.")
        chosen = {question.action_id for each in gap_ids for question in listed[each].questions}
        await self._runtime.database.write(lambda tx: gaps.dismiss(tx, character_id, chosen))
        return len(chosen)
