"""The tools that change nothing. Their docstrings are what the assistant reads."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from pydantic import Field

from greenroom.app.journal import JournalFilter, read_details, read_entries
from greenroom.app.opening import OpenHome
from greenroom.app.review import Review
from greenroom.app.views.status import AccountStatus, CharacterStatus, statuses
from greenroom.core.action import Action, State
from greenroom.core.clock import iso
from greenroom.core.errors import GreenroomError
from greenroom.mcp.discretion import Discretion
from greenroom.mcp.shapes import Cast, Explanation, Listing, Mind, Reasons, Report, Waiting, entry_of, time_of
from greenroom.store.database import Tx

Whose = Annotated[str, Field(max_length=200, description="A character's id. Leave it out for all of them.")]
Id = Annotated[int, Field(ge=1, le=2**53, description="The `id` of an entry.")]
Limit = Annotated[int, Field(ge=1, le=50)]
After = Annotated[int, Field(ge=0, le=2**53, description="The `next` of the answer before.")]
_MOST_PAGES = 20


def _account_line(account: AccountStatus) -> str:
    quotas = (f"{name} {each.used_today} of {each.most_a_day or 'any'} today" for name, each in account.quotas.items())
    return ", ".join(filter(None, (account.id, account.handle, *quotas, account.delivery)))


@dataclass(frozen=True)
class Reading:
    open_home: OpenHome

    @cached_property
    def _discretion(self) -> Discretion:
        return Discretion(self.open_home.runtime.surroundings.catalogue)

    def _known(self, character: str) -> str | None:
        self.open_home.cast_files.only([character] if character else [])
        return character or None

    async def action(self, action_id: int) -> Action:
        if not self._discretion.shows(action := await Review(self.open_home.runtime).get(action_id)):
            raise GreenroomError(f"action {action_id} is shown only in the control room and the terminal.")
        return action

    async def get_status(self, character: Whose = "") -> Cast:
        """How the characters are doing: what each is at, or why it is not acting and when it next will."""
        found = await statuses(self.open_home, [character] if character else [], with_details=False)
        told = [*map(self._discretion.status, found)]
        return Cast(
            characters=await self.open_home.runtime.database.read(lambda tx: [self._report(tx, s) for s in told])
        )

    def _report(self, tx: Tx, status: CharacterStatus) -> Report:
        runtime = self.open_home.runtime
        actor = runtime.cast.get(status.id)
        copied = {"id", "name", "state", "why", "paused", "held_back", "calls_today", "tokens_today", "dollars_today"}
        return Report(
            **status.model_dump(include=copied),
            next_at=time_of(status.next_at),
            problems=[*status.problems, *status.warnings],
            waiting=status.drafts.get(State.WAITING, 0),
            model=status.model or "",
            accounts=[*map(_account_line, status.accounts)],
            untrusted=Mind(details=runtime.features.status(tx, actor) if actor else {}),
        )

    async def list_waiting(self, character: Whose = "", limit: Limit = 10, after: After = 0) -> Waiting:
        """The drafts that wait for the owner's approval, oldest first, each beside what it answers."""
        waiting = await Review(self.open_home.runtime).waiting(self._known(character))
        shown = [*filter(self._discretion.shows, waiting)]
        rest = [action for action in shown if action.id > after]
        return Waiting(
            entries=[*map(entry_of, rest[:limit])],
            next=rest[limit - 1].id if rest[limit:] else None,
            total=len(shown),
            only_in_the_control_room=len(waiting) - len(shown),
        )

    async def search_journal(
        self,
        character: Whose = "",
        words: Annotated[str, Field(max_length=200, description="All must occur in the text or its source.")] = "",
        state: State | None = None,
        limit: Limit = 10,
        after: After = 0,
    ) -> Listing:
        """What the characters have done, newest first: texts sent, blocked or passed over, each with the reason."""
        wanted = JournalFilter(self._known(character), [state] if state else [], None, after or None, words)

        def read(tx: Tx) -> Listing:
            # It reads on past what is withheld, or a short page would tell that a private text has the words.
            found, rest = list[Action](), wanted
            for _ in range(_MOST_PAGES):
                page = read_entries(tx, rest, 100)
                found += filter(self._discretion.shows, page.actions)
                if found[limit:] or not page.rest:
                    rest = replace(rest, before_id=found[limit - 1].id if found[limit:] else None)
                    break
                rest = page.rest
            return Listing(entries=[*map(entry_of, found[:limit])], next=rest.before_id)

        return await self.open_home.runtime.database.read(read)

    async def explain_action(self, id: Id) -> Explanation:
        """One entry, and why it came about: how its subject scored, what the model was shown, and its history."""
        action = await self.action(id)
        history = (await self.open_home.runtime.database.read(lambda tx: read_details(tx, action)))["history"]
        reasons = Reasons(
            history=[f"{iso(each.at)} {each.kind} {each.message}".strip() for each in history],
            shown_to_the_model=[f"{origin}: {text}" for origin, text in action.background],
        )
        return Explanation(entry=entry_of(action), picked_for=dict(action.subject.card.parts), untrusted=reasons)
