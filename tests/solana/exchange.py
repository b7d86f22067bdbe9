"""A Jupiter that builds real transactions, in the shape of real orders, for the chain in LiteSVM."""

import base64
import struct
from dataclasses import dataclass, field
from itertools import pairwise

from solders.address_lookup_table_account import AddressLookupTableAccount
from solders.compute_budget import set_compute_unit_limit, set_compute_unit_price
from solders.instruction import AccountMeta, Instruction
from solders.keypair import Keypair
from solders.message import MessageV0
from solders.pubkey import Pubkey
from solders.signature import Signature
from solders.system_program import ID as SYSTEM
from solders.system_program import allocate, assign, create_account, transfer
from solders.transaction import VersionedTransaction
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from greenroom.core.integration import Enrolment
from greenroom.integrations.solana.integration import Solana
from greenroom.integrations.solana.sandbox import Market
from tests.solana.chain import TOKEN, TOKEN_2022, WSOL, Chain, instruction
from tests.solana.router import AMM, JUPITER, POOL, ROUTE_V2, SHARED_ROUTE_V2, monitor, relayed

ASSOCIATED = Pubkey.from_string("ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL")
WALLET = Keypair.from_seed(bytes(range(101, 133)))
OWNER = WALLET.pubkey()
STRANGER = Keypair.from_seed(bytes([7] * 32)).pubkey()
TABLE = Keypair.from_seed(bytes([8] * 32)).pubkey()
FEE_TAKER = Keypair.from_seed(bytes([9] * 32)).pubkey()
TEMPORARY_SEEDS = (b"token_account", bytes(OWNER), bytes(WSOL))
OPEN_TEMPORARY = bytes.fromhex("93f17b64f484ae76ff")
RPC_TOKEN = "5f1c0e0a-rpc-token-for-tests-77aa"
FUNDS = 10**9


def pay(recipient, lamports):
    return transfer({"from_pubkey": OWNER, "to_pubkey": recipient, "lamports": lamports})


@dataclass
class Swap:
    """An order before it is compiled. Tests tamper with it."""

    chain: Chain
    reply: dict
    gives: Pubkey
    gets: Pubkey
    amount: int
    quoted: int
    slippage_bps: int
    takes: int
    pays: int
    recipient: Pubkey = OWNER
    payer: Pubkey = OWNER
    unit_price: int = 10_000
    shared: bool = False
    temporary: bool = False
    """Wrapped SOL is kept in Jupiter's temporary account, and not in the associated one."""
    through_pool: bool = False
    """The transfers are made by a pool's program, which is handed the wallet's signature."""
    via: Pubkey | None = None
    """A token on the way, which passes through the wallet."""
    takes_fee: bool = False
    pool_pays: bool = True
    all_in_table: bool = False
    inside: list = field(default_factory=list)
    inside_pool: list = field(default_factory=list)
    after: list = field(default_factory=list)
    empty: bool = False
    unwraps: bool = True

    @property
    def own_sol(self):
        return monitor(JUPITER, TEMPORARY_SEEDS) if self.temporary else self.chain.account_of(OWNER, WSOL)

    def own(self, mint):
        return self.own_sol if mint == WSOL else self.chain.account_of(OWNER, mint)

    def token_call(self, mint, data, *writes, reads=()):
        return instruction(self.chain.programs[mint], data, writes=writes, reads=reads, signer=OWNER)

    def opening(self, mint):
        reads = [AccountMeta(key, False, False) for key in (OWNER, mint, SYSTEM, self.chain.programs[mint])]
        metas = [AccountMeta(OWNER, True, True), AccountMeta(self.own(mint), False, True), *reads]
        return Instruction(ASSOCIATED, b"\1", metas)

    def _route(self):
        programs, source = self.chain.programs, self.own(self.gives)
        destination = (
            self.own(self.gets) if self.recipient == OWNER else self.chain.account_of(self.recipient, self.gets)
        )
        pool_in, pool_out = (self.chain.account_of(POOL, mint) for mint in (self.gives, self.gets))
        fees = self.chain.account_of(FEE_TAKER, self.gets)
        fee = self.pays // 1000 if self.takes_fee and not self.shared else 0
        stops = [(self.gives, self.takes), *([(self.via, 10**6)] if self.via else []), (self.gets, self.pays + fee)]
        calls = []
        for (gives, taken), (gets, paid) in pairwise(stops):
            is_last, vault = gets == self.gets, self.chain.account_of(POOL, gets)
            leg = [
                self.token_call(
                    gives, struct.pack("<BQ", 3, taken), self.own(gives), self.chain.account_of(POOL, gives)
                )
            ]
            if self.pool_pays or not is_last:
                accounts = [vault, destination if is_last else self.own(gets)]
                leg += [instruction(programs[gets], struct.pack("<BQ", 3, paid), writes=accounts, signer=POOL)]
            extra = self.inside_pool if is_last else []
            calls += [relayed(AMM, leg + extra, [])] if self.through_pool or extra else leg
        calls += self.inside
        if fee:
            calls += [self.token_call(self.gets, struct.pack("<BQ", 3, fee), destination, fees)]
        mints = [self.gives, self.gets, programs[self.gives], programs[self.gets]]
        if self.shared:
            name, keys = SHARED_ROUTE_V2 + b"\1", [POOL, OWNER, source, pool_in, pool_out, destination, *mints]
        else:
            name, keys = ROUTE_V2, [OWNER, source, destination, *mints, JUPITER, POOL, JUPITER, fees]
        head = name + struct.pack("<QQHHH", self.amount, self.quoted, self.slippage_bps, 10, 0)
        return relayed(JUPITER, calls, [AccountMeta(key, key == OWNER, False) for key in keys], head)

    def _wrapping(self):
        wrapped, buying = self.own_sol, self.gives == WSOL
        if not self.temporary:
            wrap = [pay(wrapped, self.amount), instruction(TOKEN, b"\x11", writes=[wrapped])]
            return [self.opening(WSOL), *(wrap if buying else [])]
        rent = self.chain.svm.minimum_balance_for_rent_exemption(165)
        calls = [allocate({"pubkey": wrapped, "space": 165}), assign({"pubkey": wrapped, "owner": TOKEN})]
        if not buying and self.chain.svm.get_balance(wrapped):
            calls.insert(0, pay(wrapped, rent))
        elif not buying:
            accounts = {"from_pubkey": OWNER, "to_pubkey": wrapped, "owner": TOKEN}
            calls = [create_account(accounts | {"lamports": rent, "space": 165})]
        calls.append(instruction(TOKEN, b"\x12" + bytes(OWNER), writes=[wrapped], reads=[WSOL]))
        metas = [AccountMeta(key, key == OWNER, False) for key in (wrapped, OWNER, WSOL, TOKEN, SYSTEM)]
        opening = relayed(JUPITER, calls, metas, OPEN_TEMPORARY, TEMPORARY_SEEDS)
        return [pay(wrapped, self.amount + rent), opening] if buying else [opening]

    def instructions(self):
        budget = [set_compute_unit_limit(400_000), set_compute_unit_price(self.unit_price)]
        opening = [self.opening(mint) for mint in (self.via, self.gets) if mint not in (None, WSOL)]
        unwrap = [self.token_call(WSOL, b"\x09", self.own_sol, OWNER)] if self.unwraps else []
        swap = [*budget, *self._wrapping(), *opening, self._route(), *unwrap, *self.after]
        return [] if self.empty else swap


class Exchange(Market):
    def __init__(self, stage, integration):
        super().__init__(stage, integration)
        self.chain, self.swaps = Chain(stage.clock), []
        self.tamper = lambda swap: None
        self.trouble = self.price_list = None
        """Responses to give in place of an order, and of prices."""
        self.usual_unit_price = 10_000
        self.on_execute = self.chain.receive
        """May return a response to give instead."""
        for coin in self.coins.values():
            program = TOKEN_2022 if coin.symbol == "MOTH" else TOKEN
            self.chain.add_mint(Pubkey.from_string(coin.mint), coin.decimals, program)
            self.chain.give(FEE_TAKER, Pubkey.from_string(coin.mint), 0)
        for key, lamports in ((OWNER, FUNDS), (STRANGER, FUNDS)):
            self.chain.svm.airdrop(key, lamports)
        mints = [*self.chain.programs]
        self._table = AddressLookupTableAccount(TABLE, [*mints, *(self.chain.account_of(POOL, m) for m in mints)])
        self.chain.add_lookup_table(TABLE, self._table.addresses)
        routes = [*self.routes, Route("/swap/v2/execute", self._execute, methods=["POST"])]
        self.interruption = None
        """Awaited before each request is served, and again before its answer arrives."""
        self.apps = {"api.jup.ag": self._wired(Starlette(routes=routes)), "node.test": self._wired(self.chain.app)}

    def _wired(self, app):
        async def wire(scope, receive, send):
            if self.interruption:
                await self.interruption()
            await app(scope, receive, send)
            if self.interruption:
                await self.interruption()

        return wire

    def enrol(self, profile, settings):
        return Enrolment({"SOLANA_PRIVATE_KEY": str(WALLET)}, {"rpc_url": f"https://node.test/?api-key={RPC_TOKEN}"})

    def coin(self, symbol):
        return next(coin for coin in self.coins.values() if coin.symbol == symbol)

    def mint(self, symbol):
        return Pubkey.from_string(self.coin(symbol).mint)

    async def _prices(self, request):
        return self.price_list or await super()._prices(request)

    def _table_for(self, swap, instructions):
        if not swap.all_in_table:
            return self._table
        address = monitor(AMM, [len(self.swaps).to_bytes(4)])
        keys = [*dict.fromkeys(meta.pubkey for each in instructions for meta in each.accounts)]
        self.chain.add_lookup_table(address, keys)
        return AddressLookupTableAccount(address, keys)

    async def _order(self, request):
        if self.trouble:
            return self.trouble
        asked = request.query_params
        reply = self.quote(asked)
        if "taker" not in asked:
            return JSONResponse(reply)
        assert asked["taker"] == str(OWNER) and "jupiterz" in asked["excludeRouters"]
        gives, gets = (Pubkey.from_string(asked[name]) for name in ("inputMint", "outputMint"))
        amount, out = int(asked["amount"]), int(reply["outAmount"])
        swap = Swap(self.chain, {}, gives, gets, amount, out, int(asked["slippageBps"]), amount, out)
        cap = int(asked["priorityFeeLamports"]) if asked.get("broadcastFeeType") == "maxCap" else 2**60
        swap.unit_price = min(self.usual_unit_price, cap * 10**6 // 400_000)
        self.tamper(swap)
        self.swaps.append(swap)
        instructions = swap.instructions()
        message = MessageV0.try_compile(
            swap.payer, instructions, [self._table_for(swap, instructions)], self.chain.blockhash()
        )
        unsigned = VersionedTransaction.populate(
            message, [Signature.default()] * message.header.num_required_signatures
        )
        order = {"transaction": base64.b64encode(bytes(unsigned)).decode(), "requestId": str(len(self.swaps))}
        return JSONResponse(reply | order | {"signatureFeePayer": str(OWNER), "lastValidBlockHeight": "1"} | swap.reply)

    async def _execute(self, request):
        outcome = self.on_execute((await request.json())["signedTransaction"])
        return outcome if isinstance(outcome, JSONResponse) else JSONResponse({"status": "Success", "code": 0})


class OnChain(Solana):
    def sandbox(self, stage):
        return Exchange(stage, Solana())
