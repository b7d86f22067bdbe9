"""A small service, handed in as a feature, whose chores, tools and screens a test controls."""

from itertools import count

from greenroom.core.action import Receipt, Result
from greenroom.core.integration import Connection
from greenroom.core.labels import FROM_OWNER
from greenroom.core.observation import Findings, Kind, Observation, Source
from greenroom.core.tool import Arguments, Effect, Tool
from greenroom.features.economy.focus_feature import FocusFeature
from greenroom.features.economy.ledger import Cause, Ledger, Line
from greenroom.features.economy.progress import read_ledger, read_progress
from greenroom.features.economy.shop_feature import EconomyFeature
from greenroom.features.economy.xp_feature import XpFeature
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.feature import Feature
from greenroom.loop.ranking.settings import RankingSettings
from greenroom.loop.ranking.shortlist import Ranking
from tests.support.models import Puppet, offered


class Text(Arguments):
    content: str


class Pick(Arguments):
    item: str


CHORE = Tool("chore", "routine work", Effect.LOCAL)
CHEER = Tool("cheer", "cheer in public", Effect.PUBLISH, xp=10)
JOT = Tool("jot", "make a note", Effect.LOCAL, Text, mode="memory", xp=7, shop="jot")
SEEK = Tool("seek", "search", Effect.READ, Text, mode="research", xp=10, shop="seek")
SKIM = Tool("skim", "read a result", Effect.READ, Pick, chosen=("item",), mode="research", xp=5, shop="seek")
FILE = Tool("file", "file a letter", Effect.LOCAL, Text, private=True, mode="email", xp=1)
SHOUT = Tool("shout", "post", Effect.PUBLISH, Pick, chosen=("item",), xp=15, shop="shout")


def screen(*tools, **fields):
    names = tuple(tool.name for tool in tools)
    return Observation(**{"key": "props:screen", "kind": Kind.FREE, "tools": names, "label": FROM_OWNER, **fields})


class Props(Connection):
    def __init__(self, screens=None, *, chores=1, routine=(CHORE,), tools=(CHORE, CHEER, JOT, SEEK, SKIM, FILE, SHOUT)):
        self.screens, self.chores, self.routine, self.tools = screens or {}, chores, routine, tools
        self.sources = (Source("chores", Kind.FIND, self._finds),) if routine else ()
        self._numbers = count()

    async def _finds(self, cursor):
        numbers = [next(self._numbers) for _ in range(self.chores)]
        fields = {"kind": Kind.FIND, "text": "memory notes and backups", "choices": {"item": ("x",)}}
        return Findings([screen(*self.routine, key=f"props:{number}", **fields) for number in numbers])

    async def screen(self, mode):
        if isinstance(shown := self.screens.get(mode), Exception):
            raise shown
        return shown

    async def run(self, draft):
        if draft.tool == SEEK.name and draft.content == "tides":
            found = screen(SKIM, key=f"props:{next(self._numbers)}", text="Tide tables", choices={"item": ("Tides",)})
            return Result(summary="found one", next=found)
        return Result(summary="done", earns=draft.content != "junk")

    async def send(self, action, save):
        return Receipt(remote_id=str(action.id))


class TakeEverything(RankingSettings):
    enabled: bool = False
    shortlist: int = 20


class Unranked(Ranking):
    section = TakeEverything


def catalogue(*connections):
    def feature(number, connection):
        members = {"name": f"props{number}", "tools": connection.tools, "connect": lambda self, character: connection}
        return type("Props", (Feature,), members)

    return Catalogue([], [EconomyFeature, FocusFeature, XpFeature, Unranked, *map(feature, count(), connections)])


def is_free(request):
    return not {CHORE.name, CHEER.name} & offered(request).keys()


def in_free_steps(*decisions):
    """Gives these answers in turn, and then passes."""
    answers = iter(decisions)
    return Puppet(lambda request: next(answers, {"tool": "pass"}) if is_free(request) else None)


def free_requests(theatre):
    return [*filter(is_free, theatre.model.requests)]


def choices(request, tool, argument):
    return offered(request)[tool]["properties"][argument]["enum"]


def grant(theatre, xp):
    with theatre.runtime.database.writing() as tx:
        Ledger(tx, "wren").append(Line(Cause.BONUS, "gift", xp, "gift"), theatre.clock.now())


def endowed(stage, settings, props, xp, *decisions):
    """A character with so much XP, which makes these decisions in its free steps."""
    theatre = stage(settings, catalogue=catalogue(props), model=in_free_steps(*decisions))
    grant(theatre, xp)
    return theatre


def progress(theatre):
    with theatre.runtime.database.reading() as tx:
        return read_progress(tx, theatre.runtime.cast["wren"], sessions=200)


def lines(theatre, kind=None):
    with theatre.runtime.database.reading() as tx:
        return [line for line in reversed(read_ledger(tx, "wren", limit=None)) if kind in (None, line.kind)]
