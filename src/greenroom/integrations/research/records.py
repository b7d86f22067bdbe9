"""What a piece of research keeps between its steps."""

from greenroom.core.observation import Record


class Lead(Record):
    """Something that may be read next. The model sees its title, and code keeps its address."""

    title: str
    url: str
    teaser: str = ""


class Page(Record):
    title: str
    url: str
    text: str
    links: tuple[Lead, ...] = ()
    is_new: bool = True
    """False when the character has read it before."""


class Inquiry(Record):
    """Research in progress, which outlasts a session."""

    step: int = 0
    """Counts the tools run, so that each result has a key of its own."""
    query: str = ""
    repeated: bool = False
    """The search has been made before, so nothing that follows from it earns XP."""
    articles: tuple[Lead, ...] = ()
    links: tuple[Lead, ...] = ()
    read: tuple[Page, ...] = ()
    touched_at: float = 0.0
