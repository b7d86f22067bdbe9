"""What is installed: the integrations that have registered, and the built-in features."""

from importlib.metadata import entry_points

from greenroom.features.economy.free_steps import FocusFeature
from greenroom.features.economy.rewarding import XpFeature
from greenroom.features.economy.selling import EconomyFeature
from greenroom.features.events.backstage_talk import Backstage
from greenroom.features.events.feature import Events
from greenroom.features.learning.feature import Learning
from greenroom.features.memory.feature import MemoryFeature
from greenroom.features.mood.feature import MoodFeature
from greenroom.features.notes.feature import Notes
from greenroom.features.planning.pins import WorkspaceFeature
from greenroom.features.planning.planner import PlanFeature
from greenroom.features.planning.reflection import ReflectionFeature
from greenroom.features.relationships.feature import RelationshipFeature
from greenroom.features.reports.feature import Reports
from greenroom.features.style.feature import Styling
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.ranking.feature import Ranking

ENTRY_POINTS = "greenroom.integrations"
FEATURES = (
    Backstage,
    EconomyFeature,
    Events,
    FocusFeature,
    Learning,
    MemoryFeature,
    MoodFeature,
    Notes,
    PlanFeature,
    Ranking,
    ReflectionFeature,
    RelationshipFeature,
    Reports,
    Styling,
    WorkspaceFeature,
    XpFeature,
)


def installed_catalogue() -> Catalogue:
    points = sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name)
    return Catalogue([point.load()() for point in points], FEATURES)
