"""Who may be answered: nobody who has opted out, and nobody for ever."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from greenroom.core.clock import DAY
from greenroom.core.integration import Context
from greenroom.core.observation import Observation
from greenroom.core.text import words
from greenroom.integrations.x.reads import Reads
from greenroom.integrations.x.settings import XSettings
from greenroom.integrations.x.shapes import Post

OPTED_OUT = "its author has opted out of replies"
_ANSWERS_KEPT = 200

_POLITE = r"(?:(?:please|pls|plz|just|ok|okay|now|bot|hey|no|thanks|thank you|seriously|already|it|i said) )*"
_ALONE = re.compile(rf"{_POLITE}(?:(?:stop|quit|enough|mute|shut up|go away|unsubscribe|opt ?out) )+{_POLITE}")
_ADDRESSING = r"(?:repl|respond|answer|mention|tag|messag|contact|ping|talk|tweet|bother|spam|writ)\w*"
_ANYWHERE = re.compile(
    rf"""\b(?:stop|quit|don\ ?t|do\ not|never)\ (?:ever\ )?{_ADDRESSING}\ (?:to\ |at\ )?(?:me|my|us|again|any\ ?more)\b
    | ^{_POLITE.replace(" ", "[ ]")}(?:stop|quit|don\ ?t|do\ not)\ (?:repl|respond|mention|tag|messag|contact|spam)
    | \b(?:leave\ me\ alone|(?:unsubscribe|untag)\ me|opt\ me\ out|no\ more\ (?:replies|mentions|messages))\b
    | \bi\ (?:want\ to\ |would\ like\ to\ |d\ like\ to\ |am\ |m\ )?(?:opt(?:ing)?\ out|unsubscribe)\b
    | \bi\ (?:don\ ?t|do\ not)\ want\ (?:any\ |your\ |more\ )*(?:replies|you\ to\ {_ADDRESSING}|to\ hear\ from\ you)""",
    re.VERBOSE,
)
_BACK_IN = re.compile(rf"{_POLITE}(?:start|unstop|resume|opt in) {_POLITE}")


def wish_in(text: str) -> bool | None:
    """True for an opt-out, False for taking one back. In doubt it errs towards silence."""
    text = re.sub(r"@\w+", " ", text)
    for sentence in re.split(r"[.!?\n]+", text):
        plain = " ".join(words(sentence)) + " "
        if _ALONE.fullmatch(plain) or _ANYWHERE.search(plain):
            return True
    return False if _BACK_IN.fullmatch(" ".join(words(text)) + " ") else None


@dataclass(frozen=True)
class Consent:
    context: Context[XSettings]
    reads: Reads

    async def hear(self, mentions: Iterable[Post]) -> None:
        """Keeps each author's latest wish, in whatever order the pages come."""
        desk = self.context.desk
        for post in mentions:
            if post.author_id and (wish := wish_in(post.text)) is not None:
                said_in, _ = await desk.load(f"wish:{post.author_id}") or (0, False)
                if int(post.id) > int(said_in):
                    await desk.save(f"wish:{post.author_id}", (post.id, wish))

    async def heard_up_to(self, post_id: str) -> None:
        await self.context.desk.save("heard", post_id)

    async def catch_up(self, post_id: str) -> None:
        """Hears the mentions that no poll has reached yet, as after downtime or during a slow step."""
        desk = self.context.desk
        me = (await desk.standing()).remote_id
        since = newest = await desk.load("heard") or post_id
        token = None
        while True:
            page = await self.reads.mentions(me, since, 0, token)
            await self.hear(page.data)
            newest = max((newest, *(post.id for post in page.data)), key=int) if page.data else newest
            if not (token := page.meta.next_token):
                break
        if newest != since:
            await self.heard_up_to(newest)

    async def has_opted_out(self, subject: Observation) -> bool:
        if subject.author.casefold() in (name.lstrip("@").casefold() for name in self.context.settings.never_answer):
            return True
        _, is_out = await self.context.desk.load(f"wish:{subject.refs.get('author_id')}") or (0, False)
        return bool(is_out)

    async def _answers(self, subject: Observation) -> dict[str, tuple[float, str | None]]:
        """When, and in which conversation, each of the author's other posts was answered."""
        saved = await self.context.desk.load(f"answers:{subject.refs.get('author_id')}") or {}
        return {key: (at, thread) for key, (at, thread) in saved.items() if key != subject.key}

    async def note_answer(self, subject: Observation) -> None:
        if author_id := subject.refs.get("author_id"):
            answers = [
                *(await self._answers(subject)).items(),
                (subject.key, (self.context.clock.now(), subject.thread)),
            ]
            kept = max(_ANSWERS_KEPT, self.context.settings.max_replies_per_person)
            await self.context.desk.save(f"answers:{author_id}", dict(answers[-kept:]))

    async def objection(self, subject: Observation) -> str | None:
        if await self.has_opted_out(subject):
            return OPTED_OUT
        settings, answers = self.context.settings, (await self._answers(subject)).values()
        if sum(thread == subject.thread for _, thread in answers) >= settings.max_replies_per_conversation:
            return "this conversation has gone deep enough (x.max_replies_per_conversation)"
        if sum(at > self.context.clock.now() - DAY for at, _ in answers) >= settings.max_replies_per_person:
            return "its author has had enough answers for one day (x.max_replies_per_person)"
        return None
