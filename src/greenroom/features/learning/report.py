"""What a character has learnt and suggested, for the owner to read, export and prune."""

from typing import Literal

from greenroom.core.action import IN_FLIGHT, Action, State
from greenroom.core.clock import DAY
from greenroom.core.errors import GreenroomError
from greenroom.core.observation import Record
from greenroom.core.saved import Saved
from greenroom.features.learning.keywords import learned_keywords, save_keywords
from greenroom.features.learning.outcomes import SUMMARISED_DAYS, Outcome, Received, best_and_worst, summarise
from greenroom.features.learning.suggestions import PROPOSE_IMPROVEMENT, LearningConnection, suggested, text_of
from greenroom.store.actions import get_action
from greenroom.store.database import Tx
from greenroom.store.values import load, save

Status = Literal["waiting", "backlog", "unreviewed", "approved", "rejected", "closed"]
_CLOSED: Saved[list[int]] = Saved("closed_suggestions", list[int], [])
_HEADINGS: dict[Status, str] = {"waiting": "Waiting for review", "backlog": "Backlog", "unreviewed": "Never reviewed"}


class Suggestion(Record):
    id: int
    kind: Literal["keyword", "proposal"]
    text: str
    evidence: str
    status: Status
    created_at: float


class LearningReport(Record):
    character: str
    keywords: list[str]
    outcomes: list[Outcome]
    best: list[Received]
    worst: list[Received]
    suggestions: list[Suggestion]

    def as_text(self) -> str:
        parts = {
            "Learned keywords": self.keywords,
            f"Outcomes of the last {SUMMARISED_DAYS} days": [str(outcome) for outcome in self.outcomes],
            "Best received": [*map(str, self.best)],
            "Least well received": [*map(str, self.worst)],
        }
        for status, heading in _HEADINGS.items():
            listed = (each for each in self.suggestions if each.status == status)
            parts[heading] = [f"{each.id} {each.kind}: {each.text}\n    {each.evidence}" for each in listed]
        sections = ["\n  ".join([f"{heading}:", *lines]) for heading, lines in parts.items() if lines]
        return "\n\n".join([self.character, *(sections or ["Nothing has been measured or suggested yet."])])


def _suggestion(action: Action, closed: list[int]) -> Suggestion:
    is_proposal = action.tool == PROPOSE_IMPROVEMENT.name
    accepted: Status = "backlog" if is_proposal else "approved"
    statuses: dict[State, Status] = dict.fromkeys((State.APPROVED, *IN_FLIGHT, State.PUBLISHED), accepted)
    statuses |= {State.WAITING: "waiting", State.REJECTED: "rejected"}
    return Suggestion(
        id=action.id,
        kind="proposal" if is_proposal else "keyword",
        text=text_of(action),
        evidence=action.summary,
        status="closed" if action.id in closed else statuses.get(action.state, "unreviewed"),
        created_at=action.created_at,
    )


def read_learning(tx: Tx, character_id: str, now: float) -> LearningReport:
    closed = load(tx, character_id, _CLOSED)
    return LearningReport(
        character=character_id,
        keywords=learned_keywords(tx, character_id),
        outcomes=summarise(tx, character_id, now),
        **vars(best_and_worst(tx, character_id, now - SUMMARISED_DAYS * DAY)),
        suggestions=[_suggestion(action, closed) for action in suggested(tx, character_id)],
    )


def close_suggestion(tx: Tx, action_id: int) -> None:
    """Takes a suggestion off the backlog."""
    action = get_action(tx, action_id)
    if action.tool not in {tool.name for tool in LearningConnection.tools}:
        raise GreenroomError(f"action {action_id} is not a suggestion. `greenroom learning show` lists them.")
    if action.state is State.WAITING:
        raise GreenroomError(f"suggestion {action_id} is waiting. Approve or reject it with `greenroom review`.")
    save(tx, action.character, _CLOSED, sorted({*load(tx, action.character, _CLOSED), action_id}))


def drop_keyword(tx: Tx, character_id: str, keyword: str) -> None:
    learned = learned_keywords(tx, character_id)
    kept = [each for each in learned if each.casefold() != keyword.strip().casefold()]
    if kept == learned:
        raise GreenroomError(f"{character_id} has not learned `{keyword}`. It has: {', '.join(learned) or 'none'}.")
    save_keywords(tx, character_id, kept)
