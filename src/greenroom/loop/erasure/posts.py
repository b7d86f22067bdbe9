"""Erases a post that was deleted at its service."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, select, update

from greenroom.character.actor import Actor
from greenroom.core import look_ups
from greenroom.core.action import QUEUED, SENT, Action, State, uncited
from greenroom.core.observation import Observation
from greenroom.core.quoting import MARK
from greenroom.loop.erasure.eraser import ERASED, Echo, Eraser, Unwanted
from greenroom.loop.erasure.following import Forgotten, echo_of, forget
from greenroom.loop.erasure.journal import (
    actions_by,
    actions_from,
    asks_for_change,
    blank,
    drop_waiting_subjects,
    first_unrecorded,
    strike_findings,
)
from greenroom.loop.inbox import Inbox
from greenroom.outbox.journal import Journal
from greenroom.store.actions import find_actions
from greenroom.store.database import Database, Tx, change_row
from greenroom.store.derivations import batches, children, ids_among, trace_source
from greenroom.store.tables.loop import observations
from greenroom.store.tables.models import traces
from greenroom.store.tables.outbox import actions, activity

_WORDS_IN_A_PROMPT = 7
"""So many in a row are no accident, even in a text as long as a prompt."""


def _said(subject: Observation) -> list[str]:
    return [subject.title, subject.text, *(turn.text for turn in subject.context if turn.author != "you")]


def _written(action: Action) -> str:
    versions = [action.arguments, action.original or {}, *(take.arguments for take in action.takes)]
    versions += [take.original or {} for take in action.takes]
    return "\n".join(map(str, (*(value for each in versions for value in each.values()), action.summary)))


@dataclass(frozen=True)
class Erasure:
    erasers: Sequence[Eraser]
    journal: Journal
    cast: Mapping[str, Actor]
    account: str
    keys: Collection[str]
    reason: str

    async def carry_out(self, database: Database) -> None:
        unrecorded = await database.read(lambda tx: {*self._unrecorded(tx)})
        await database.write(lambda tx: self._erase(tx, unrecorded))

    @property
    def _users(self) -> list[Actor]:
        return [actor for actor in self.cast.values() if actor.uses(self.account)]

    def _wording(self, tx: Tx, own: Sequence[Action]) -> Unwanted:
        characters = {*(actor.id for actor in self._users), *(action.character for action in own)}
        return Unwanted(
            characters={*characters, *(name for eraser in self.erasers for name in eraser.listeners(tx, characters))},
            sources={*self.keys},
            copies=[copy for eraser in self.erasers for copy in eraser.copies(tx, self.keys)],
            texts=[text for action in own for text in _said(action.subject)],
            unrecorded_since=first_unrecorded(tx, {each.subject.key: each.created_at for each in own if each.trace_id}),
            spares_approved=True,
        )

    def _unrecorded(self, tx: Tx) -> Iterator[str]:
        """The calls that show the text, with or without a derivation. This reads much, so it takes no lock."""
        own, users = actions_by(tx, "subject_key", self.keys), [actor.id for actor in self._users]
        unsettled = (observations.c.character.in_(users), observations.c.body.is_not(None))
        bodies = tx.scalars(select(observations.c.body).where(*unsettled, observations.c.key.in_(self.keys)))
        subjects = [*map(Observation.model_validate, bodies), *(action.subject for action in own)]
        echo = Echo.of([text for subject in subjects for text in _said(subject)], run=_WORDS_IN_A_PROMPT)
        words = self._wording(tx, own)
        since, traceless = words.unrecorded_since, echo_of(tx, self.erasers, words)
        for character in words.characters if subjects else ():
            calls = select(traces.c.id, traces.c.at, traces.c.messages, traces.c.answer)
            for row in tx.execute(calls.where(traces.c.character == character)).all():
                prompt = "".join(message["content"] for message in row.messages[-1:])
                strangers = " ".join((*prompt.split(MARK)[1::2], row.answer))
                is_suspect = since is not None and row.at >= since and traceless.is_heard_in(strangers)
                if is_suspect or echo.is_quoted_in(f"{prompt} {row.answer}"):
                    yield trace_source(row.id)
            if since is not None:
                later = (actions.c.character == character, actions.c.created_at >= since)
                for action in find_actions(tx, *later, actions.c.trace_id.is_not(None)):
                    if traceless.is_heard_in(" ".join((_written(action), *(text for _, text in action.background)))):
                        yield trace_source(action.trace_id or 0)

    def _erase(self, tx: Tx, unrecorded: set[str]) -> None:
        for actor in self._users:
            Inbox(self.journal, actor).withdraw(tx, self.keys, self.reason)
        own = actions_by(tx, "subject_key", self.keys)
        words = self._wording(tx, own)
        neighbours = self._strike_from_contexts(tx, own, Echo.of(words.texts))
        calls = {trace_source(action.trace_id) for action in own if action.trace_id} | unrecorded | neighbours
        gone = forget(tx, self.erasers, words, influence=False, also_shown=calls)
        affected = actions_from(tx, gone.sources)
        for character in words.characters:
            affected |= {action.id: action for each in self.erasers for action in each.citing(tx, character, gone.echo)}
            drop_waiting_subjects(tx, character, gone.sources)
        blanked = [action for action in affected.values() if self._strike_from(tx, action, gone)]
        for eraser in self.erasers:
            eraser.forget_post(tx, self.cast.values(), own, blanked)
        for batch in batches(ids_among(gone.sources, trace_source)):
            tx.execute(delete(traces).where(traces.c.id.in_(batch)))

    def _strike_from_contexts(self, tx: Tx, own: Sequence[Action], echo: Echo) -> set[str]:
        """Returns the calls that were shown those contexts."""
        calls = set[int]()
        for action in actions_by(tx, "thread", {action.subject.thread for action in own} - {None}):
            subject = action.subject
            turns = tuple(turn.but(text=ERASED) if echo.is_quoted_in(turn.text) else turn for turn in subject.context)
            if turns != subject.context and subject.key not in self.keys:
                struck = subject.but(context=turns).model_dump(mode="json")
                change_row(tx, actions, {"id": action.id}, {"subject": struck})
                calls |= {*ids_among(children(tx, [subject.key]), trace_source), action.trace_id or 0}
        return set(map(trace_source, calls))

    def _strike_from(self, tx: Tx, action: Action, gone: Forgotten) -> bool:
        """Returns whether the action's own text went too."""
        subject, echo, journal = action.subject, gone.echo, self.journal
        is_own, written = subject.key in self.keys, _written(action)
        # One shared word is no reason to take back a draft that is meant for somebody else.
        is_draft = action.state in (*QUEUED, *SENT) and not asks_for_change(self.erasers, action)
        holds_it = echo.is_quoted_in(written) if is_draft and not is_own else echo.is_heard_in(written)
        # A look-up's query was made from the subject, in too few words to be recognised.
        kept = [
            (origin, ERASED if gone.shows_in(text) or (is_own and origin == look_ups.ORIGIN) else text)
            for origin, text in action.background
        ]
        change: dict[str, Any] = {"background": kept}
        is_made_here = not subject.author or any(subject.place in eraser.places for eraser in self.erasers)
        if is_own or (is_made_here and any(map(gone.shows_in, _said(subject)))):
            erased = subject.but(title="", text=f"[erased: {self.reason}]", pictures=(), context=())
            change["subject"] = erased.model_dump(mode="json")
        change_row(tx, actions, {"id": action.id}, change)
        is_pooled = any(action.tool in eraser.pooled for eraser in self.erasers)
        if action.state in QUEUED and (is_own or holds_it) and not is_pooled:
            journal.move(tx, action, State.EXPIRED, self.reason)
        strike_findings(tx, action)
        if not holds_it:
            return False
        if is_pooled:
            change_row(tx, actions, {"id": action.id}, {"summary": ""})
            return True
        blank(tx, self.erasers, action)
        if action.state is State.BLOCKED and "(" in action.reason:  # the gate cites a draft in brackets
            reason = uncited(action.reason)
            change_row(tx, actions, {"id": action.id}, {"reason": reason})
            tx.execute(update(activity).where(activity.c.action_id == action.id), {"message": reason})
        return True
