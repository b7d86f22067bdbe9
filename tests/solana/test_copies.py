"""A trade that another copy of the home has made is found on the chain, and is not made again."""

import base64

import pytest
from solders.keypair import Keypair
from solders.message import MessageV0
from solders.system_program import transfer
from solders.transaction import VersionedTransaction

from greenroom.core.errors import NotSent
from tests.solana.exchange import FUNDS, OWNER, STRANGER, WALLET
from tests.solana.router import POOL
from tests.solana.trader import open_desk, status_of, trader, trades

BUY, SELL = ("buy_token", "half"), ("sell_token", "full")


def connection(theatre):
    return theatre.runtime.cast["wren"].channels["solana"].connection


async def waiting(stage, *plan):
    theatre, exchange = open_desk(stage, trader(*plan), {"live": True}, approve=False)
    await theatre.play(0.1)
    for _ in plan[1:]:
        await approve(theatre)
        while len(trades(theatre)) < len(plan):
            await theatre.play(0.1)
    return theatre, exchange, trades(theatre)[-1]


async def approve(theatre):
    await theatre.review.approve({trades(theatre)[-1].id: None})
    await theatre.play(0.1)
    return trades(theatre)[-1]


async def send_from_a_copy(theatre, action):
    """Nothing of it reaches this database."""

    async def lose(progress):
        pass

    return await connection(theatre).send(action, lose)


@pytest.mark.parametrize("plan", [[BUY], [BUY, SELL]], ids=["purchase", "sale"])
async def test_a_trade_that_a_copy_made_enters_the_books_and_is_not_repeated(stage, plan):
    theatre, exchange, draft = await waiting(stage, *plan)
    made = await send_from_a_copy(theatre, draft)
    assert (await connection(theatre).look_up(draft)).remote_id == made.remote_id
    trade = await approve(theatre)
    assert (trade.state, trade.remote_id) == ("published", made.remote_id)
    assert len(exchange.chain.received) == len(plan)
    spent = sum(each.progress["fill"]["lamports"] for each in trades(theatre))
    assert spent == exchange.chain.svm.get_balance(OWNER) - FUNDS
    assert ("positions" in await status_of(theatre)) == (len(plan) == 1)


async def test_a_clock_that_was_ahead_at_the_drafting_hides_nothing(stage):
    theatre, exchange, draft = await waiting(stage, BUY, SELL)
    made = await send_from_a_copy(theatre, draft)
    exchange.chain.landed[made.remote_id].at -= 30 * 86_400
    assert (await approve(theatre)).remote_id == made.remote_id


async def test_a_copys_failure_on_the_chain_uses_up_the_approval(stage):
    theatre, exchange, draft = await waiting(stage, BUY)

    def drain_the_pool(signed):
        exchange.chain.give(POOL, exchange.swaps[0].gets, 0)
        exchange.chain.receive(signed)

    exchange.on_execute = drain_the_pool
    await send_from_a_copy(theatre, draft)
    assert "failed on the chain" in (await approve(theatre)).reason and len(exchange.swaps) == 1


async def test_an_unknown_purchase_of_another_size_stops_the_trade_and_stays_out_of_the_books(stage):
    theatre, exchange, draft = await waiting(stage, BUY)
    await send_from_a_copy(theatre, draft.but(refs={**draft.refs, "amount": "90000000"}))
    trade = await approve(theatre)
    assert trade.state == "failed" and "elsewhere" in trade.reason and not trade.progress
    assert len(exchange.chain.received) == 1


async def test_gifts_and_the_owners_other_payments_stop_nothing(stage):
    theatre, exchange, draft = await waiting(stage, BUY)
    for payer, recipient in ((Keypair.from_seed(bytes([7] * 32)), OWNER), (WALLET, STRANGER)):
        payment = transfer({"from_pubkey": payer.pubkey(), "to_pubkey": recipient, "lamports": 1000})
        message = MessageV0.try_compile(payer.pubkey(), [payment], [], exchange.chain.blockhash())
        exchange.chain.receive(base64.b64encode(bytes(VersionedTransaction(message, [payer]))))
    assert await connection(theatre).look_up(draft) is None
    assert (await approve(theatre)).state == "published" and len(exchange.swaps) == 1


async def test_what_a_killed_process_signed_is_waited_out(stage):
    theatre, exchange, draft = await waiting(stage, BUY)
    chain, in_flight = exchange.chain, []
    chain.dropping, exchange.on_execute = True, in_flight.append
    with pytest.raises(Exception, match="not settled"):
        await send_from_a_copy(theatre, draft)
    chain.dropping, exchange.on_execute = False, chain.receive
    assert await connection(theatre).look_up(draft) is None
    with pytest.raises(NotSent, match="land or expire"):
        await send_from_a_copy(theatre, draft)
    signature = chain.receive(in_flight[0])
    assert (await approve(theatre)).remote_id == signature and len(chain.received) == 1
