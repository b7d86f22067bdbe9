"""Suggestions are actions, so that they reach the owner through the review queue like any draft."""

from collections.abc import Collection

from greenroom.character.actor import Actor
from greenroom.core.action import Action, Draft, Receipt, State
from greenroom.core.integration import Connection, SaveProgress
from greenroom.core.labels import FOR_OWNERS_EYES
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import words
from greenroom.core.tool import Approval, Arguments, Effect, Tool
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions

NAME = "learning"
_MOST_READ = 500


class Keyword(Arguments):
    keyword: str


class Proposal(Arguments):
    proposal: str


def _reviewed(name: str, description: str, arguments: type[Arguments]) -> Tool:
    return Tool(name, description, Effect.LOCAL, arguments, once="about", approval=Approval.MANUAL, private=True)


SUGGEST_KEYWORD = _reviewed("suggest_keyword", "suggest a keyword for ranking", Keyword)
PROPOSE_IMPROVEMENT = _reviewed("propose_improvement", "propose a change to the character", Proposal)


class LearningConnection(Connection):
    """Accepts approved suggestions. They take effect in the transaction that records them."""

    tools = (SUGGEST_KEYWORD, PROPOSE_IMPROVEMENT)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        return Receipt(note="ranking now uses it" if action.tool == SUGGEST_KEYWORD.name else "added to the backlog")

    async def look_up(self, action: Action) -> Receipt:
        return Receipt()


def suggestion(tool: Tool, text: str, evidence: str) -> Draft:
    [argument], about = tool.arguments.model_fields, " ".join(words(text))
    subject = Observation(key=f"{NAME}:{tool.name}:{about}", kind=Kind.TASK, tools=(tool.name,), label=FOR_OWNERS_EYES)
    return Draft(
        tool=tool.name,
        arguments={argument: text},
        subject=subject,
        label=FOR_OWNERS_EYES,
        refs={"about": about},
        summary=evidence,
    )


def text_of(action: Action) -> str:
    return str(next(iter(action.arguments.values())))


def suggested(tx: Tx, character_id: str, tools: Collection[Tool] = LearningConnection.tools) -> list[Action]:
    """A character's suggestions, newest first."""
    wanted = actions.c.account == f"{NAME}:{character_id}", actions.c.tool.in_([tool.name for tool in tools])
    return find_actions(tx, *wanted, actions.c.state != State.SKIPPED, limit=_MOST_READ)


def room_for(tool: Tool, actor: Actor, earlier: Collection[Action], most: int) -> int:
    if not actor.has_tool(tool.name):
        return 0
    return max(most - sum(action.state is State.WAITING for action in earlier), 0)
