"""Stores what a character learned and earned before the move."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from sqlalchemy import insert

from greenroom.app.installed import installed_catalogue
from greenroom.compat.history.held_notes import hold_agent_notes
from greenroom.compat.history.marks import ImportMarks, Past
from greenroom.compat.history.records import Savings
from greenroom.core.labels import FOR_OWNERS_EYES
from greenroom.features.economy.badges import BADGES, award, won
from greenroom.features.economy.ledger import Cause, Ledger, Line
from greenroom.features.economy.shop import is_starter
from greenroom.features.economy.tables import badges, purchases
from greenroom.features.learning.keywords import learned_keywords, save_keywords
from greenroom.features.memory.memories import remember
from greenroom.features.planning.plans import current_plan, save_plan
from greenroom.features.relationships.records import get_relationship, save_relationship


class CharacterPast(Past):
    @cached_property
    def _marks(self) -> ImportMarks:
        return ImportMarks(self.tx, self.character_id)

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self.tx, self.character_id)

    def store(self) -> Counter[str]:
        """Stores memories, plans, relationships, keywords and XP, and returns how much was new."""
        added = Counter([*self._memories(), *self._plans(), *self._relationships()])
        if self.history.had_mailbox:
            hold_agent_notes(self.tx, self.character_id)
        if new := [word for word in self.history.keywords if self._marks.claim("keyword", word)]:
            save_keywords(self.tx, self.character_id, [*learned_keywords(self.tx, self.character_id), *self.clean(new)])
        before = self._ledger.purse.lifetime
        if savings := self.history.savings:
            added.update(self._savings(savings))
        added.update({"keywords": len(new), "XP": self._ledger.purse.lifetime - before})
        return added

    def _memories(self) -> Iterator[str]:
        for memory in self.history.memories:
            if self._marks.claim("memory", memory.text, memory.person):
                remember(
                    self.tx,
                    self.character_id,
                    self.clean(memory.text),
                    category=memory.category,
                    label=memory.label,
                    origin=self.history.origin,
                    now=self.when(memory.at),
                    person=memory.person,
                    importance=memory.importance,
                    core=memory.core,
                )
                yield "memories"

    def _plans(self) -> Iterator[str]:
        """Stores the plans, but never displaces one that was made here."""
        last = current_plan(self.tx, self.character_id)
        for plan in self.history.plans:
            texts = [milestone.text for milestone in plan.milestones]
            if self._marks.claim("plan", plan.objective, plan.strategy, texts) and (
                not last or last.reason == plan.reason
            ):
                milestones = tuple(each.but(text=self.clean(each.text)) for each in plan.milestones)
                plan = replace(plan, objective=self.clean(plan.objective), strategy=self.clean(plan.strategy))
                save_plan(self.tx, self.character_id, replace(plan, milestones=milestones))
                yield "plan versions"

    def _relationships(self) -> Iterator[str]:
        for bond in self.history.relationships:
            is_new = self._marks.claim("relationship", bond.person)
            if is_new and not get_relationship(self.tx, self.character_id, bond.person).exchanges:
                save_relationship(self.tx, self.character_id, replace(bond, met_at=self.when(bond.met_at)))
                yield "relationships"

    def _line(self, cause: Cause, name: str, xp: int, key: str, at: float | None = None) -> bool:
        return self._ledger.append(Line(cause, name, xp, key, f"from {self.history.origin}"), self.when(at))

    def _savings(self, savings: Savings) -> Iterator[str]:
        """Replays the lines that the files keep, then squares the ledger with their totals. XP moves only once."""
        is_first, spent, tools = self._marks.claim("XP"), 0, installed_catalogue().tools.values()
        if is_first:
            unexplained, spent = savings.lifetime, savings.lifetime - savings.balance
            for number, reward in enumerate(savings.rewards):
                if reward.xp <= unexplained:
                    unexplained -= reward.xp
                    self._line(Cause.REWARD, reward.tool, reward.xp, f"moved:{number}", reward.at)
            if unexplained:
                self._line(Cause.BONUS, "earned before the move", unexplained, "moved:earned")
        for purchase in (each for each in savings.purchases if not is_starter(each.entry, tools)):
            price, key = min(purchase.price, spent), f"buy:{purchase.entry}"
            if self._line(Cause.PURCHASE, purchase.entry, price, key, purchase.at):
                spent -= price
                row = {"character": self.character_id, "entry": purchase.entry, "price": purchase.price, "action_id": 0}
                details = {"at": self.when(purchase.at), "reasoning": self.clean(purchase.reasoning)}
                self.tx.execute(insert(purchases), {**row, **details, **FOR_OWNERS_EYES.columns})
                yield "tools"
        if spent:
            self._line(Cause.PURCHASE, "spent before the move", spent, "moved:spent")
        for badge in sorted(({badge.id for badge in BADGES} & savings.badges.keys()) - won(self._ledger).keys()):
            row = {"character": self.character_id, "badge": badge, "at": self.when(savings.badges[badge])}
            self.tx.execute(insert(badges), row)
            yield "badges"
        yield from ("badges" for _ in award(self._ledger, tools, self.now))
