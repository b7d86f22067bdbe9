"""Real transactions in LiteSVM: sound orders move real balances, and harmful ones are never signed."""

import struct
from random import Random

import pytest
from solders.pubkey import Pubkey
from solders.system_program import advance_nonce_account, assign
from solders.token.associated import get_associated_token_address as account_of

from greenroom.integrations.solana.instructions import JITO_TIPS, Inspection, Instruction
from greenroom.integrations.solana.trades import Terms
from tests.solana.chain import TOKEN, WSOL, instruction
from tests.solana.exchange import FUNDS, OWNER, STRANGER, pay
from tests.solana.harms import Harms
from tests.solana.router import JUPITER, ROUTE_V2
from tests.solana.trader import LIVE, change_settings, open_desk, status_of, trader, trades

BUY, SELL = ("buy_token", "full"), ("sell_token", "full")


def only(theatre, exchange, symbol):
    change_settings(theatre, always_tradable=(exchange.coin(symbol).mint,), consider_trending=False)
    return exchange.mint(symbol)


@pytest.mark.parametrize("temporary", [False, True], ids=["associated", "temporary"])
@pytest.mark.parametrize(("symbol", "shared"), [("KELP", False), ("MOTH", True)], ids=["token", "token-2022"])
async def test_signed_swaps_move_real_balances(stage, symbol, shared, temporary):
    theatre, exchange = open_desk(stage, trader(("buy_token", "half"), SELL), LIVE)
    chain, mint = exchange.chain, only(theatre, exchange, symbol)
    exchange.tamper = lambda swap: vars(swap).update(shared=shared, temporary=temporary)
    await theatre.play(0.5)
    (purchase,) = trades(theatre)
    assert (purchase.state, [*chain.landed]) == ("published", [purchase.remote_id]), purchase.reason
    assert chain.tokens(OWNER, mint) == exchange.swaps[0].pays >= int(purchase.refs["minimum"])
    rent = chain.svm.get_balance(chain.account_of(OWNER, mint))
    assert chain.svm.get_balance(OWNER) == FUNDS - 50_000_000 - 9_000 - rent
    assert symbol in (await status_of(theatre))["positions"]

    await theatre.play(3)
    assert [trade.state for trade in trades(theatre)] == ["published"] * 2
    assert chain.tokens(OWNER, mint) == 0
    assert sum(trade.progress["fill"]["lamports"] for trade in trades(theatre)) == chain.svm.get_balance(OWNER) - FUNDS
    status = await status_of(theatre)
    realised = float(status["profit and loss"].split()[0])
    assert "positions" not in status and realised == pytest.approx((chain.svm.get_balance(OWNER) - FUNDS) / 1e9, 1e-3)


async def test_a_congested_chain_is_met_with_a_fee_cap(stage):
    theatre, exchange = open_desk(stage, trader(BUY), LIVE)
    exchange.usual_unit_price = 10**7
    await theatre.play(0.1)
    assert trades(theatre)[0].state == "published" and exchange.swaps[0].unit_price * 0.4 == 995_000


def approval(swap):
    return swap.token_call(swap.gets, struct.pack("<BQ", 4, 2**60), swap.own(swap.gets), reads=[STRANGER])


def authority(kind):
    return lambda swap: swap.token_call(swap.gets, bytes([6, kind, 1]) + bytes(STRANGER), swap.own(swap.gets))


def savings_transfer(swap):
    usdc = Pubkey.from_string("EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v")
    for owner in (OWNER, STRANGER):
        swap.chain.give(owner, usdc, 500)
    return swap.token_call(usdc, struct.pack("<BQ", 3, 1), swap.own(usdc), swap.chain.account_of(STRANGER, usdc))


def reassignment(swap):
    return assign({"pubkey": OWNER, "owner": JUPITER})


def after(make):
    return lambda swap: swap.after.append(make(swap))


def inside(make):
    return lambda swap: swap.inside.append(make(swap))


def changing(name, change):
    return lambda swap: setattr(swap, name, change(swap))


def saying(**fields):
    return lambda swap: swap.reply.update(fields)


def to_a_stranger(swap):
    swap.chain.give(STRANGER, swap.gets, 0)
    swap.recipient = STRANGER


def other_mint(swap):
    return next(mint for mint in swap.chain.programs if mint not in (swap.gives, swap.gets))


def nonce(swap):
    return advance_nonce_account({"nonce_pubkey": STRANGER, "authorized_pubkey": OWNER})


def harm(kind):
    return inside(lambda swap: getattr(Harms(swap, Random(kind)), kind)())


def in_temporary(tamper):
    return lambda swap: (setattr(swap, "temporary", True), tamper(swap))


HARMFUL = {
    "SOL from a nonce account": (harm("sol_from_a_nonce_account"), "that the wallet controls"),
    "SOL from a seeded account": (harm("sol_from_a_seeded_account"), "SOL from another account"),
    "delegated tokens": (harm("delegated_tokens"), "that the wallet controls"),
    "a mint's authority": (harm("a_mints_authority"), "that the wallet controls"),
    "temporary account left open": (in_temporary(changing("unwraps", lambda swap: False)), "never closed"),
    "temporary account overfilled": (in_temporary(after(lambda swap: pay(swap.own_sol, 10**8))), "an extra transfer"),
    "extra transfer of one lamport": (after(lambda swap: pay(STRANGER, 1)), "an extra transfer"),
    "extra transfer of a token": (after(savings_transfer), "an extra transfer"),
    "extra transfer inside the route": (inside(lambda swap: pay(STRANGER, 1)), "loses more"),
    "extra token transfer inside the route": (inside(savings_transfer), "loses more"),
    "delegate approval": (after(approval), "a delegate approval"),
    "delegate approval inside the route": (inside(approval), "who controls"),
    "authority change": (after(authority(2)), "an authority change"),
    "owner change inside the route": (inside(authority(2)), "less than the minimum"),
    "close authority inside the route": (inside(authority(3)), "who controls"),
    "wallet reassigned": (after(reassignment), "a reassignment"),
    "wallet reassigned inside the route": (inside(reassignment), "hand it to a program"),
    "wrong mint in the transaction": (changing("gets", other_mint), "another mint"),
    "wrong mint in the reply": (saying(outputMint=str(STRANGER)), "another mint"),
    "wrong recipient": (to_a_stranger, "pays somebody else"),
    "too little in the reply": (saying(outAmount="1"), "less than the minimum"),
    "too little guaranteed": (changing("quoted", lambda swap: swap.quoted // 2), "less than the minimum"),
    "too little paid": (changing("pays", lambda swap: swap.pays * 98 // 100), "receives less than the minimum"),
    "too much slippage": (changing("slippage_bps", lambda swap: 5000), "too much slippage"),
    "too much taken": (changing("amount", lambda swap: swap.amount + 1), "an extra transfer"),
    "excessive priority fee": (changing("unit_price", lambda swap: 10**7), "above max_fee_sol"),
    "excessive tip": (after(lambda swap: pay(Pubkey.from_string(JITO_TIPS[0]), 10**7)), "above max_fee_sol"),
    "excessive service fee": (saying(feeBps=300), "fee is above"),
    "excessive price impact": (saying(priceImpact=-9.5), "price impact"),
    "empty string": (saying(transaction="", errorCode=1), "no transaction"),
    "no instructions": (changing("empty", lambda swap: True), "no swap"),
    "garbage": (saying(transaction="AAAA"), "cannot be decoded"),
    "another fee payer": (changing("payer", lambda swap: STRANGER), "fee payer"),
    "unknown program": (after(lambda swap: instruction(STRANGER, b"")), "not allowed"),
    "durable nonce": (after(nonce), "durable nonce"),
    "close to a stranger": (after(lambda swap: swap.token_call(WSOL, b"\x09", swap.own(WSOL), STRANGER)), "closing"),
    "failing route": (changing("takes", lambda swap: swap.takes + 1), "fails in simulation"),
}


async def test_harmful_orders_are_refused_unsigned(stage):
    """One wallet meets them all in turn, and then a sound order with a small tip."""
    theatre, exchange = open_desk(stage, trader(*[BUY] * (len(HARMFUL) + 1)), LIVE | {"look_minutes": 6})
    only(theatre, exchange, "KELP")
    await theatre.play(0)
    for number, (name, (tamper, expected)) in enumerate(HARMFUL.items()):
        exchange.tamper = tamper
        await theatre.play(0.1 if number else 0.05)
        refused = trades(theatre)[number]
        assert refused.state == "failed" and expected in refused.reason, (name, refused.reason)
        assert not refused.progress and not exchange.chain.received, name
    assert exchange.chain.svm.get_balance(OWNER) == FUNDS

    tips = Pubkey.from_string(JITO_TIPS[0])
    exchange.chain.svm.airdrop(tips, FUNDS)
    exchange.tamper = after(lambda swap: pay(tips, 10_000))
    await theatre.play(0.1)
    assert trades(theatre)[-1].state == "published"


async def test_a_harmful_sale_is_refused_too(stage):
    theatre, exchange = open_desk(stage, trader(("buy_token", "half"), SELL, SELL), LIVE)
    mint = only(theatre, exchange, "KELP")
    await theatre.play(0.5)
    handover = inside(lambda swap: swap.token_call(mint, bytes([6, 2, 1]) + bytes(STRANGER), swap.own(mint)))
    for tamper, hours in ((handover, 2), (inside(lambda swap: pay(STRANGER, 5_000_000)), 1)):
        exchange.tamper = tamper
        await theatre.play(hours)
    _, given_away, skimmed = trades(theatre)
    assert "give away" in given_away.reason and "less than the minimum" in skimmed.reason
    assert len(exchange.chain.received) == 1


def test_jupiters_own_helpers_for_opening_and_unwrapping_pass():
    wallet, mint, jupiter = str(OWNER), str(STRANGER), str(JUPITER)
    held, wrapped = str(account_of(OWNER, STRANGER)), str(account_of(OWNER, WSOL))
    terms = Terms(book=wallet, buying=False, mint=mint, name="", decimals=6, amount=2_500_000, minimum=9_900_000)
    accounts = [wallet, held, wrapped, mint, str(WSOL), str(TOKEN), str(TOKEN), jupiter]
    swap = [
        Instruction(jupiter, [wallet, wrapped, wallet, str(WSOL)], bytes.fromhex("5368c096b4479cc6")),
        Instruction(jupiter, accounts, ROUTE_V2 + struct.pack("<QQHHH", 2_500_000, 10_000_000, 100, 2, 0)),
        Instruction(jupiter, [wrapped, wallet], bytes.fromhex("cb816785c57d6b56")),
    ]
    assert Inspection(terms, 100, 0).fee(swap) == 5_000
