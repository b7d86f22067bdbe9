"""What is installed: the integrations that have registered, and the built-in features."""

from sqlalchemy import MetaData

from greenroom.core.registry import integration_classes
from greenroom.features.backstage.feature import BackstageFeature
from greenroom.features.economy.focus_feature import FocusFeature
from greenroom.features.economy.shop_feature import EconomyFeature
from greenroom.features.economy.xp_feature import XpFeature
from greenroom.features.events.feature import EventsFeature
from greenroom.features.learning.feature import LearningFeature
from greenroom.features.memory.feature import MemoryFeature
from greenroom.features.mood.feature import MoodFeature
from greenroom.features.notes.feature import NotesFeature
from greenroom.features.planning.plan_feature import PlanFeature
from greenroom.features.planning.reflection_feature import ReflectionFeature
from greenroom.features.planning.workspace_feature import WorkspaceFeature
from greenroom.features.relationships.feature import RelationshipFeature
from greenroom.features.reports.feature import ReportsFeature
from greenroom.features.style.feature import StyleFeature
from greenroom.features.topics.feature import TopicsFeature
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.feature import Feature
from greenroom.loop.ranking.shortlist import Ranking
from greenroom.store.tables import imported, loop, models, outbox  # noqa: F401
from greenroom.store.tables.base import metadata

# Every hook runs in this order, and it breaks ties between fragments and between screens. What depends on it:
# a purchase and a free step are stored before XP counts them; the plan clears old to-dos before a reflection adds
# one; a report is written after the session's suggestions and lesson; and a story's secrets are taken out of a post's
# subject after its topic is chosen.
FEATURES: tuple[type[Feature], ...] = (
    BackstageFeature,
    EconomyFeature,
    FocusFeature,
    LearningFeature,
    MemoryFeature,
    MoodFeature,
    NotesFeature,
    PlanFeature,
    Ranking,
    ReflectionFeature,
    RelationshipFeature,
    ReportsFeature,
    StyleFeature,
    TopicsFeature,
    EventsFeature,
    WorkspaceFeature,
    XpFeature,
)


def installed_catalogue() -> Catalogue:
    return Catalogue([kind() for kind in integration_classes()], FEATURES)


def all_tables() -> MetaData:
    """The engine's tables and the features', which are declared by the imports above."""
    return metadata
