"""What an assistant is never shown: private texts, and whatever concerns money or permissions.

It is a model that reads strangers and can propose a public post, so the labels hold for it as they do for a step.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from greenroom.app.views.status import CharacterStatus
from greenroom.core.action import Action
from greenroom.core.labels import PUBLIC
from greenroom.core.tool import Approval, Effect
from greenroom.loop.catalogue import Catalogue

WITHHELD = "something needs the owner, and only `greenroom status` and the control room show it"


@dataclass(frozen=True)
class Discretion:
    catalogue: Catalogue

    @cached_property
    def _wallets(self) -> dict[str, list[str]]:
        """The integrations that can spend, each with its tools."""
        spending = (each for each in self.catalogue.integrations if any(t.effect is Effect.SPEND for t in each.tools))
        return {each.name: [tool.name for tool in each.tools] for each in spending}

    @cached_property
    def _money_words(self) -> set[str]:
        return {word for name, tools in self._wallets.items() for word in (name, *tools)}

    def shows(self, action: Action) -> bool:
        """A tool that always needs the owner's word changes what somebody may do. An unknown one might."""
        tool, subject = self.catalogue.tools.get(action.tool), action.subject
        is_permission = tool.approval is Approval.MANUAL if tool else action.account is not None
        is_trade = not self._money_words.isdisjoint((action.tool, *subject.tools))
        return (action.label | subject.label).audience == PUBLIC and not (is_permission or is_trade)

    def status(self, status: CharacterStatus) -> CharacterStatus:
        wallets = [each for each in status.accounts if each.id.partition(":")[0] in self._wallets]
        troubles = [text for each in wallets for text in (each.frozen, each.problem, each.delivery) if text]

        def is_of_money(line: str) -> bool:
            names_it = not self._money_words.isdisjoint(re.findall(r"\w+", line.lower()))
            return names_it or any(trouble in line for trouble in troubles)

        def told(lines: Iterable[str]) -> list[str]:
            return [*dict.fromkeys(WITHHELD if is_of_money(line) else line for line in lines)]

        changes = {
            "why": told([status.why])[0],
            "problems": told(status.problems),
            "held_back": [line for line in status.held_back if not is_of_money(line)],
            "accounts": [each for each in status.accounts if each not in wallets],
        }
        return status.model_copy(update=changes)
