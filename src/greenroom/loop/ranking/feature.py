"""Holds the vectors that ranking keeps between sessions."""

from greenroom.loop.feature import Engine, Feature
from greenroom.loop.ranking.settings import RankingSettings
from greenroom.models.likeness import Likeness


class Ranking(Feature):
    name = "ranking"
    section = RankingSettings

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.likeness = Likeness(engine.embedder)
