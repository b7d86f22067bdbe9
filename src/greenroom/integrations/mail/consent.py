"""Hears a correspondent ask for no more mail, or take that back."""

import re
from contextlib import suppress
from dataclasses import dataclass

from greenroom.core.errors import ServiceError
from greenroom.core.opt_outs import OptOuts
from greenroom.core.wishes import wish_in
from greenroom.integrations.mail.letters import Letter
from greenroom.integrations.mail.post_office import Mailbox, StoredLetter

_LATEST = 3
# A signature, or somebody else's message that is forwarded or cited without marks.
_END_OF_OWN_WORDS = re.compile(r"^(?:--|_{5}|From: |Begin forwarded|Sent from my )", re.MULTILINE)
_INHERITED_SUBJECT = re.compile(r"\w{2,3} ?[:：]")


def _wish(letter: Letter) -> bool | None:
    wish = wish_in(_END_OF_OWN_WORDS.split(letter.text, maxsplit=1)[0])
    return wish_in(letter.subject) if wish is None and not _INHERITED_SUBJECT.match(letter.subject) else wish


@dataclass(frozen=True)
class Consent:
    opt_outs: OptOuts
    mailbox: Mailbox

    async def keep(self, address: str, is_out: bool, arrived_at: float | None) -> None:
        await self.opt_outs.keep(address, is_out, None if arrived_at is None else int(arrived_at * 1000))

    async def hear(self, filed: StoredLetter) -> None:
        """Mail that is automatic, or known to be forged, speaks for nobody."""
        if not filed.letter.unanswerable and (is_out := _wish(filed.letter)) is not None:
            await self.keep(filed.letter.sender, is_out, filed.arrived_at)

    async def catch_up(self, address: str, since: float) -> None:
        """Hears what has come while a draft waited. A mailbox that is down holds no mail back."""
        with suppress(ServiceError):
            for listed in await self.mailbox.newest(_LATEST, address):
                is_news = listed.letter.sender == address and listed.arrived_at > since
                if is_news and (filed := await self.mailbox.fetch(listed.place)):
                    await self.hear(filed)
