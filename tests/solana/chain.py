"""A Solana node in front of LiteSVM, which runs the real system, token and associated-account programs."""

import base64
import struct
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from solders.account import Account
from solders.address_lookup_table_account import AddressLookupTable
from solders.instruction import AccountMeta, Instruction
from solders.litesvm import LiteSVM
from solders.pubkey import Pubkey
from solders.token.associated import get_associated_token_address
from solders.transaction import VersionedTransaction
from solders.transaction_metadata import FailedTransactionMetadata
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tests.solana.parsing import shown
from tests.solana.router import AMM, JUPITER, LENDER, POOL, program

TOKEN = Pubkey.from_string("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
TOKEN_2022 = Pubkey.from_string("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
WSOL = Pubkey.from_string("So11111111111111111111111111111111111111112")
LOOKUP_TABLES = Pubkey.from_string("AddressLookupTab1e1111111111111111111111111")
BLOCKS_A_SECOND = 5
VALID_BLOCKS = 150


def instruction(program_id, data, *, writes=(), reads=(), signer=None):
    metas = [*(AccountMeta(key, False, True) for key in writes), *(AccountMeta(key, False, False) for key in reads)]
    return Instruction(program_id, data, metas + ([AccountMeta(signer, True, False)] if signer else []))


def _apart(run, transaction):
    """LiteSVM's compiled code leaves its thread's x87 registers unusable, and SQLite then misreads its indexes."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run, transaction).result()


def _shown(account):
    data = account and [base64.b64encode(account.data).decode(), "base64"]
    return account and {"lamports": account.lamports, "owner": str(account.owner), "data": data}


@dataclass
class Landing:
    at: float
    meta: dict
    keys: list


class Chain:
    def __init__(self, clock):
        self.clock, self.svm = clock, LiteSVM().with_sigverify(False)
        for address in (JUPITER, AMM, LENDER):
            self.svm.add_program(address, program())
        self.svm.warp_to_slot(self.svm.get_clock().slot + 1)
        self.programs = {}
        self.landed = {}
        self.received = {}
        """Every signed transaction that has reached the outside world, by signature."""
        self.dropping = False
        """Transactions are accepted and never land."""
        self.shows_calls = True
        self.trouble = lambda method: None
        """May return a response to give instead."""
        self._blockhash_at = self.height
        self.app = Starlette(routes=[Route("/{path:path}", self._rpc, methods=["POST"])])

    @property
    def height(self):
        return int(self.clock.now() * BLOCKS_A_SECOND)

    def blockhash(self):
        if self.height > self._blockhash_at + VALID_BLOCKS:
            self.svm.expire_blockhash()
            self._blockhash_at = self.height
        return self.svm.latest_blockhash()

    def put(self, address, data, owner, extra=0):
        lamports = self.svm.minimum_balance_for_rent_exemption(len(data)) + extra
        self.svm.set_account(address, Account(lamports, data, owner))

    def add_mint(self, mint, decimals, token_program=TOKEN):
        self.programs[mint] = token_program
        self.put(mint, struct.pack("<36xQB?36x", 2**62, decimals, True), token_program)
        self.give(POOL, mint, 10**17 if mint != WSOL else 10**12)

    def give(self, owner, mint, amount):
        rent, native = self.svm.minimum_balance_for_rent_exemption(165), mint == WSOL
        data = bytes(mint) + bytes(owner) + struct.pack("<Q36xBIQ44x", amount, 1, native, rent * native)
        self.put(self.account_of(owner, mint), data, self.programs[mint], amount * native)

    def add_lookup_table(self, address, entries):
        self.put(address, struct.pack("<IQ44x", 1, 2**64 - 1) + b"".join(map(bytes, entries)), LOOKUP_TABLES)

    def account_of(self, owner, mint):
        return get_associated_token_address(owner, mint, self.programs[mint])

    def tokens(self, owner, mint):
        account = self.svm.get_account(self.account_of(owner, mint))
        return struct.unpack_from("<Q", account.data, 64)[0] if account and account.data else 0

    def _keys(self, message):
        keys = [*message.account_keys]
        for indexes in ("writable_indexes", "readonly_indexes"):
            for lookup in message.address_table_lookups:
                table = AddressLookupTable.deserialize(self.svm.get_account(lookup.account_key).data).addresses
                keys += [table[index] for index in getattr(lookup, indexes)]
        return [*map(str, keys)]

    def _balances(self, owner, keys):
        held = {mint: self.tokens(owner, mint) for mint in self.programs if str(mint) in keys}
        tokens = [{"mint": str(m), "owner": str(owner), "uiTokenAmount": {"amount": str(n)}} for m, n in held.items()]
        return [self.svm.get_balance(owner)], tokens

    def receive(self, encoded):
        transaction = VersionedTransaction.from_bytes(base64.b64decode(encoded))
        transaction.verify_and_hash_message()
        signature, payer = str(transaction.signatures[0]), transaction.message.account_keys[0]
        self.received[signature] = transaction
        if self.dropping or signature in self.landed or transaction.message.recent_blockhash != self.blockhash():
            return signature
        keys = self._keys(transaction.message)
        before, result = self._balances(payer, keys), _apart(self.svm.send_transaction, transaction)
        after = self._balances(payer, keys)
        err = str(result.err()) if isinstance(result, FailedTransactionMetadata) else None
        names = ("preBalances", "preTokenBalances", "postBalances", "postTokenBalances")
        self.landed[signature] = Landing(self.clock.now(), dict(zip(names, before + after, strict=True), err=err), keys)
        return signature

    def simulate(self, encoded, options):
        transaction = VersionedTransaction.from_bytes(base64.b64decode(encoded))
        if transaction.message.recent_blockhash != self.blockhash():
            return {"err": "BlockhashNotFound", "accounts": None}
        result = _apart(self.svm.simulate_transaction, transaction)
        if isinstance(result, FailedTransactionMetadata):
            return {"err": str(result.err()), "logs": result.meta().logs(), "accounts": None}
        after, asked = dict(result.post_accounts()), options.get("accounts", {}).get("addresses", ())
        accounts = [_shown(after.get(key) or self.svm.get_account(key)) for key in map(Pubkey.from_string, asked)]
        keys, made = self._keys(transaction.message), enumerate(result.meta().inner_instructions())
        calls = [{"index": at, "instructions": [shown(call, keys) for call in each]} for at, each in made if each]
        shows_calls = self.shows_calls and options.get("innerInstructions")
        return {"err": None, "accounts": accounts, "innerInstructions": calls if shows_calls else None}

    def _answer(self, method, first=None, second=None, *_):
        key = Pubkey.from_string
        match method:
            case "getBalance":
                return {"value": self.svm.get_balance(key(first)) or 0}
            case "getTokenAccountsByOwner":
                info = {"tokenAmount": {"amount": str(self.tokens(key(first), key(second["mint"])))}}
                return {"value": [{"account": {"data": {"parsed": {"info": info}}}}]}
            case "getMinimumBalanceForRentExemption":
                return self.svm.minimum_balance_for_rent_exemption(first)
            case "getMultipleAccounts":
                accounts = [self.svm.get_account(key(address)) for address in first]
                # Programs are long, and their code is of no interest.
                return {
                    "value": [_shown(a and (Account(1, b"code", a.owner) if a.executable else a)) for a in accounts]
                }
            case "simulateTransaction":
                return {"value": self.simulate(first, second)}
            case "getLatestBlockhash":
                blockhash = str(self.blockhash())
                return {"value": {"blockhash": blockhash, "lastValidBlockHeight": self._blockhash_at + VALID_BLOCKS}}
            case "getBlockHeight":
                return self.height
            case "sendTransaction":
                return self.receive(first)
            case "getSignatureStatuses":
                found = [self.landed.get(signature) for signature in first]
                return {"value": [f and {"err": f.meta["err"], "confirmationStatus": "finalized"} for f in found]}
            case "getTransaction":
                landing = self.landed[first]
                return {"meta": landing.meta, "transaction": {"message": {"accountKeys": landing.keys}}}
            case "getSignaturesForAddress":
                found = [(name, each) for name, each in reversed(self.landed.items()) if first in each.keys]
                return [{"signature": name, "blockTime": int(each.at)} for name, each in found[: second["limit"]]]
        raise AssertionError(method)

    async def _rpc(self, request):
        call = await request.json()
        if isinstance(response := self.trouble(call["method"]), Response):
            return response
        return JSONResponse(
            {"jsonrpc": "2.0", "id": call["id"], "result": self._answer(call["method"], *call["params"])}
        )
