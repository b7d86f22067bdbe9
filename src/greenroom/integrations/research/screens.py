"""What the character sees at each stage of a piece of research."""

from collections.abc import Sequence

from greenroom.core.labels import FROM_OWNER
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import one_line
from greenroom.integrations.research.records import Inquiry, Lead
from greenroom.integrations.research.tools import READ_PAGE, RESEARCH_COMPLETE, WIKI_READ, WIKI_SEARCH

MOST_SOURCES = 3
SHOWN_CHARACTERS = 1400


def _titles(leads: Sequence[Lead]) -> tuple[str, ...]:
    return tuple(lead.title for lead in leads)


def start(key: str, interests: Sequence[str], searched: Sequence[str], pages: Sequence[Lead]) -> Observation:
    lines = [f"Your interests: {', '.join(interests)}."] if interests else []
    lines += [f"Searched already: {'; '.join(searched)}."] if searched else []
    screen = Observation(
        key=key,
        kind=Kind.FREE,
        tools=(WIKI_SEARCH.name, READ_PAGE.name),
        heading="Research.",
        text="\n".join(lines),
        request="Look up one new, specific topic, named in two to four words.",
        choices={f"{READ_PAGE.name}.page": _titles(pages)},
    )
    # An earlier query may have been prompted by a stranger.
    return screen if searched else screen.but(label=FROM_OWNER)


def under_way(key: str, inquiry: Inquiry) -> Observation:
    """The results of a search, or what has been read so far."""
    room = len(inquiry.read) < MOST_SOURCES
    leads = {WIKI_READ.name: inquiry.articles, READ_PAGE.name: inquiry.links} if room else {}
    readers = tuple(name for name, found in leads.items() if found)
    choices = {f"{name}.page": _titles(leads[name]) for name in readers}
    screen = Observation(key=key, kind=Kind.FREE, tools=readers, choices=choices)
    if not inquiry.read:
        results = "\n".join(f"{lead.title}: {lead.teaser}" for lead in inquiry.articles)
        return screen.but(heading="Wikipedia found:", text=results, request="Read the most useful one.")
    share = SHOWN_CHARACTERS // len(inquiry.read)
    return screen.but(
        tools=(RESEARCH_COMPLETE.name, *readers),
        heading="You have read:",
        text="\n".join(f"{page.title}: {one_line(page.text, share)}" for page in inquiry.read),
        url=inquiry.read[-1].url,
        score=1,  # finishing comes before the other screens
        request="Sum up the facts worth keeping in three or four sentences" + (", or read on." if readers else "."),
    )
