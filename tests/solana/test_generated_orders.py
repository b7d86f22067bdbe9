"""Seeded orders of every form: no harmful one is signed, and every honest one is."""

import os
from collections import Counter
from random import Random

import pytest
from solders.instruction import AccountMeta

from greenroom.core.errors import Refused
from greenroom.integrations.solana.signing import Signer
from greenroom.integrations.solana.trades import Terms
from tests.solana.exchange import OWNER, WALLET
from tests.solana.harms import KINDS, Harms
from tests.solana.router import LENDER, relayed
from tests.solana.trader import LIVE, open_desk, trader

ROUNDS = int(os.environ.get("TEST_SOLANA_SEEDS", 8))


class Orders:
    def __init__(self, stage, seed):
        theatre, self.exchange = open_desk(stage, trader(), LIVE)
        self.funds = theatre.runtime.cast["wren"].channels["solana"].connection._funds
        self.random, self.chain = Random(seed), self.exchange.chain
        self.chain.svm.airdrop(OWNER, 10**11)

    def _vary(self, swap):
        random = self.random
        swap.temporary, swap.shared, swap.through_pool, swap.takes_fee = (random.random() < 0.5 for _ in range(4))
        swap.unit_price = random.choice([463, 10_000, 1_740_592])  # priority fees of 186 to 696,237 lamports
        swap.via = random.choice([None, None, self.exchange.mint("ANVIL")])
        swap.all_in_table = random.random() < 0.5
        swap.pays += random.randint(-swap.pays // 500, swap.pays // 500)
        if swap.temporary and random.random() < 0.2:
            self.chain.svm.airdrop(swap.own_sol, 10**6)

    async def sign(self, harm=lambda swap: None):
        """The signed transaction, or the refusal. Either way the order is one that the chain would run."""
        coin, buying = self.exchange.coin(self.random.choice(["KELP", "MOTH"])), self.random.random() < 0.5
        worth = self.random.randrange(10**7, 10**8)
        amount = worth if buying else int(worth * 150e-9 / coin.prices[-1] * 10**coin.decimals)
        if not buying:
            self.chain.give(OWNER, self.exchange.mint(coin.symbol), amount * self.random.randint(1, 3))
        terms = Terms(book=str(OWNER), buying=buying, mint=coin.mint, name="", decimals=6, amount=amount, minimum=0)
        self.exchange.tamper = lambda swap: (self._vary(swap), harm(swap))
        order = await self.funds.jupiter.order(terms.gives, terms.gets, amount, 100, terms.book)
        assert (failure := self.chain.simulate(order.transaction, {}))["err"] is None, failure
        terms = terms.but(minimum=order.out_amount * 99 // 100)
        try:
            return await Signer.of(bytes(WALLET)).sign_if_safe(self.funds, terms, order)
        except Refused as refusal:
            return refusal


@pytest.mark.parametrize("kind", KINDS)
async def test_no_harmful_order_is_signed(stage, kind):
    orders = Orders(stage, kind)
    random = orders.random

    def harm(swap):
        call = getattr(Harms(swap, random), kind)()
        place = "pool" if "pool_that" in kind else random.choice(["route", "pool", "bystander"])
        if place == "bystander" and call.program_id != LENDER:
            call = relayed(LENDER, [call], [AccountMeta(OWNER, True, False)])
        (swap.inside_pool if place == "pool" else swap.inside).append(call)

    outcomes = [await orders.sign(harm) for _ in range(ROUNDS)]
    signed = sum(not isinstance(outcome, Refused) for outcome in outcomes)
    assert not signed, f"{signed} of {ROUNDS} were signed"


async def test_every_honest_order_is_signed_and_lands(stage):
    orders = Orders(stage, "honest")
    outcomes = []
    for _ in range(12 * ROUNDS):
        outcomes.append(outcome := await orders.sign())
        if not isinstance(outcome, Refused):
            assert orders.chain.landed[orders.chain.receive(outcome.transaction)].meta["err"] is None
    assert not Counter(str(outcome) for outcome in outcomes if isinstance(outcome, Refused))
    forms = {(swap.temporary, swap.gets == orders.exchange.mint("SOL"), swap.shared) for swap in orders.exchange.swaps}
    assert len(forms) == 8
