"""A network on which a test decides what turns up, and a character that has only its mind."""

from dataclasses import replace
from itertools import count
from types import SimpleNamespace

from greenroom.core.action import Receipt
from greenroom.core.integration import Connection, Enrolment, Integration, Sandbox, Standing
from greenroom.core.labels import FROM_OWNER, FROM_STRANGER, Label, Trust
from greenroom.core.observation import Kind, Observation
from greenroom.core.settings import Section
from greenroom.core.tool import Arguments, Effect, Role, TextRules, Tool
from greenroom.features.memory.feature import MemoryFeature
from greenroom.features.memory.memories import find_memories
from greenroom.features.mood.feature import MoodFeature
from greenroom.features.planning.plan_feature import PlanFeature
from greenroom.features.planning.reflection_feature import ReflectionFeature
from greenroom.features.planning.workspace_feature import WorkspaceFeature
from greenroom.features.relationships.feature import RelationshipFeature
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.inbox import Inbox
from greenroom.store.leases import think_unit, wake
from tests.support.models import Puppet, offered, prompt_of

FEATURES = [MemoryFeature, MoodFeature, PlanFeature, ReflectionFeature, RelationshipFeature, WorkspaceFeature]


class Words(Arguments):
    content: str


SAY = Tool("say", "answer", Effect.PUBLISH, Words, text=TextRules(max_length=900))
WHISPER = replace(SAY, name="whisper", private=True)
FOLLOW, UNFOLLOW = (Tool(f"{role}_agent", role, Effect.PUBLISH, role=role) for role in (Role.FOLLOW, Role.UNFOLLOW))
TOOLS = (SAY, WHISPER, FOLLOW, UNFOLLOW)


class Street(Connection):
    def __init__(self, handle, tools):
        self.handle, self.tools = handle, tools

    async def check(self):
        return Standing(handle=self.handle)

    async def send(self, action, save):
        return Receipt(remote_id=str(action.id))


class TownSandbox(Sandbox):
    def __init__(self, integration):
        self.integration = integration

    def enrol(self, profile, settings):
        return Enrolment()

    def breaches(self):
        return []


class TownNetwork(Integration[Section]):
    name, network, default_stage = "town", True, True
    section, tools = type("TownSettings", (Section,), {}), TOOLS

    def identity(self, profile, settings, secrets):
        return profile.id

    def connect(self, context):
        return Street(f"{context.profile.id}_bot", self.tools)

    def sandbox(self, stage):
        return TownSandbox(self)


class CityNetwork(TownNetwork):
    name, tools = "city", ()


class Town:
    def __init__(self, stage, settings=None, **options):
        self.answers, self.reflection, self._numbers = [], None, count()
        self.model = Puppet(self._decide)
        catalogue = Catalogue([TownNetwork(), CityNetwork()], FEATURES)
        self.theatre = stage(settings, model=self.model, catalogue=catalogue, **options)

    def _decide(self, request):
        if offered(request):
            return self.answers.pop(0) if self.answers else None
        if isinstance(self.reflection, Exception):
            raise self.reflection
        return self.reflection

    @property
    def runtime(self):
        return self.theatre.runtime

    @property
    def reflections(self):
        return [prompt_of(request) for request in self.model.requests if not offered(request)]

    def read(self, work, *arguments):
        with self.runtime.database.reading() as tx:
            return work(tx, *arguments)

    def memories(self):
        return self.read(find_memories)[::-1]

    def wait(self, hours):
        self.theatre.clock.time += hours * 3600

    async def meet(self, *subjects, answers=()):
        """Runs a session on the subjects, and returns what its steps were shown and offered."""
        self.answers, before = [*answers], len(self.model.requests)
        self.wait(1)
        with self.runtime.database.writing() as tx:
            Inbox(self.runtime.journal, self.runtime.cast["wren"]).add(tx, "town", subjects)
            wake(tx, think_unit("wren"), self.theatre.clock.now())
        await self.theatre.play(0.05)
        steps = [request for request in self.model.requests[before:] if offered(request)]
        return [SimpleNamespace(prompt=step.messages[-1]["content"], tools=offered(step)) for step in steps]

    async def prompt_for(self, subject, answer=None):
        return (await self.meet(subject, answers=[answer]))[0].prompt

    def subject(self, text="", author="ada", kind=Kind.REPLY, service="town", **fields):
        key = f"{service}:{next(self._numbers)}"
        usual = {"tools": ("say",), "label": FROM_STRANGER, "thread": key, "request": "Answer."}
        return Observation(key=key, kind=kind, author=author, text=text, **usual | fields)

    def letter(self, text, author="ada"):
        return self.subject(text, author, tools=("whisper",), label=Label(Trust.STRANGER, f"mail:{author}"))

    def post_slot(self, topic="something"):
        return self.subject(author="", kind=Kind.POST, label=FROM_OWNER, request=f"Write about {topic}.")

    async def screen(self, mode):
        screens = [await link.connection.screen(mode) for link in self.runtime.cast["wren"].channels.values()]
        return next(filter(None, screens))

    async def use(self, mode, tool, **arguments):
        """Uses a tool on a mode's screen. Returns the steps taken, and the tool's result."""
        steps = await self.meet(await self.screen(mode), answers=[{"tool": tool, **arguments}, {"tool": "pass"}])
        return steps, self.theatre.actions(tool=tool)[-1].result
