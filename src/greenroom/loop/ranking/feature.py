"""Holds the vectors that ranking keeps between sessions."""

from typing import TYPE_CHECKING

from greenroom.loop.feature import Feature
from greenroom.loop.ranking.settings import RankingSettings
from greenroom.models.likeness import Likeness

if TYPE_CHECKING:
    from greenroom.loop.runtime import Runtime


class Ranking(Feature):
    name = "ranking"
    section = RankingSettings

    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self.likeness = Likeness(runtime.embedder)
