"""The tools of research. The model types a query and its findings; what it reads is always picked from a list."""

from dataclasses import replace

from greenroom.core.tool import Arguments, Effect, Example, Role, Tool


class Query(Arguments):
    query: str


class PageChoice(Arguments):
    page: str


class FindingsText(Arguments):
    topic: str
    content: str


WIKI_SEARCH = Tool(
    "wiki_search",
    "search Wikipedia",
    Effect.READ,
    Query,
    example=Example("Research something about gardens.", {"query": "crop rotation"}),
    mode="research",
    xp=10,
    shop="wiki_search",
    role=Role.RESEARCH,
)
WIKI_READ = Tool(
    "wiki_read",
    "read an article",
    Effect.READ,
    PageChoice,
    chosen=("page",),
    mode="research",
    xp=5,
    shop="wiki_read",
    needs="wiki_search",
)
READ_PAGE = replace(WIKI_READ, name="read_page", description="read a web page")
RESEARCH_COMPLETE = Tool(
    "research_complete",
    "save your findings",
    Effect.LOCAL,
    FindingsText,
    example=Example(
        'You have read:\n"""\nMulch is a layer on soil. It slows evaporation and shades weeds.\n"""\nSum up.',
        {"topic": "Mulch", "content": "Covered soil dries more slowly, and gives weeds less light to sprout in."},
    ),
    mode="research",
    xp=40,
    shop="research_complete",
    needs="wiki_read",
)
TOOLS = (WIKI_SEARCH, WIKI_READ, READ_PAGE, RESEARCH_COMPLETE)
