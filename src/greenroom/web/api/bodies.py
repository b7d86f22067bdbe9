"""What the API takes. Puppet Engine's names are kept where it had one."""

from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from greenroom.core.clock import DAY
from greenroom.core.settings import Settings
from greenroom.features.events.injecting import Injection
from greenroom.features.memory.settings import MAX_MEMORY_CHARACTERS
from greenroom.web.room import LARGEST_ID

Json = dict[str, Any]
Name = Annotated[str, Field(max_length=200)]
Line = Annotated[str, Field(max_length=1000)]
Text = Annotated[str, Field(max_length=60_000)]
Revision = Annotated[int, Field(ge=1, le=LARGEST_ID)]


class Problem(BaseModel):
    error: str


class Body(Settings):
    # FastAPI silences a warning of Pydantic's only while it builds the routes, so the building cannot wait.
    model_config = ConfigDict(defer_build=False, use_attribute_docstrings=True)


class Verdict(Body):
    undoable: bool = False
    """Takes effect after five seconds, during which `undo` calls it off and the draft stays."""


class Approval(Verdict):
    revision: Revision
    """The revision that was read. If the draft has been edited since, the answer is 409."""


class Edit(Approval):
    title: Line | None = None
    content: Text | None = None
    approve: bool = False
    """Approves the new text as well."""


class Rejection(Verdict):
    reason: Line = ""
    """For the journal."""
    advice: bool = False
    """Makes the reason standing advice for later drafts."""


class Editor(Body):
    open: bool


class Colleague(Body):
    name: Name
    """As the journal will name them."""


class Whom(Body):
    characters: list[Name] = Field(default=[], max_length=1000)
    """With none, every character."""


class Unfreezing(Whom):
    account: Name | None = None
    """Only this account, such as `moltbook:wren`."""


class Persona(BaseModel):
    """A Puppet Engine character. Fields that grant permissions are left out, and secrets are refused."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    id: Name
    name: Name | None = None
    description: Text | None = None
    custom_system_prompt: Text | None = None
    personality: Json | None = None
    style_guide: Json | None = None
    initial_memory: Json | None = None
    behavior: Json | None = None


class Post(Body):
    topic: Line = ""
    """What the character should write about."""
    thread_length: int = Field(default=1, ge=1, le=25, validation_alias=AliasChoices("threadLength", "thread_length"))
    force: bool = False
    """Skips the character's own gap between posts. The network's limits still hold."""
    title: Line = ""
    content: Text = ""
    """A finished text. With one, no model is asked."""
    network: Name | None = None
    """Defaults to the first that the character can post on."""


class Reply(Body):
    post_id: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$", validation_alias=AliasChoices("tweetId", "post_id"))
    content: Text
    network: Name | None = None
    """Defaults to the network that has such ids."""


class MoodShift(Body):
    valence: float = Field(default=0, ge=-2, le=2, validation_alias=AliasChoices("valenceShift", "valence"))
    arousal: float = Field(default=0, ge=-1, le=1, validation_alias=AliasChoices("arousalShift", "arousal"))
    dominance: float = Field(default=0, ge=-1, le=1, validation_alias=AliasChoices("dominanceShift", "dominance"))


class Recollection(Body):
    content: str = Field(min_length=1, max_length=MAX_MEMORY_CHARACTERS)
    type: Name = "general"
    """`core`, `event`, `interaction`, `general`, or a category of memory such as `learnings`."""
    importance: float = Field(default=0.5, ge=0, le=1)


class NewEvent(Injection, Body):
    delay: float = Field(default=0, ge=0, le=3650 * DAY * 1000)
    """Milliseconds, added to `delay_seconds`."""
