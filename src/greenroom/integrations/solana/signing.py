"""The only holder of the key. It signs nothing that it has not decoded and seen simulated."""

import base64
from dataclasses import dataclass

from solders.address_lookup_table_account import AddressLookupTable
from solders.errors import BincodeError
from solders.keypair import Keypair
from solders.message import Message, MessageV0, to_bytes_versioned
from solders.transaction import SanitizeError, VersionedTransaction

from greenroom.core.errors import AccountProblem, GreenroomError, NotSent, Refused
from greenroom.integrations.solana.answers import Call
from greenroom.integrations.solana.calls import Trace
from greenroom.integrations.solana.effects import Accounts, Allowance, check_others, check_reach, check_wallet
from greenroom.integrations.solana.funds import Funds
from greenroom.integrations.solana.instructions import Inspection, Instruction
from greenroom.integrations.solana.jupiter import Order
from greenroom.integrations.solana.rpc import Rpc, by_address
from greenroom.integrations.solana.settings import KEY
from greenroom.integrations.solana.trades import Signed, Terms
from greenroom.integrations.solana.units import in_sol, lamports

_MOST_ACCOUNTS = 100
"""What a node reports in one answer. A transaction may lock only 64."""
_PASSING_ERRORS = ("BlockhashNotFound", "AccountInUse", "ClusterMaintenance", "ProgramCacheHitMaxLimit")


def _encoded(transaction: VersionedTransaction) -> str:
    return base64.b64encode(bytes(transaction)).decode()


def _decoded(order: Order, wallet: str) -> VersionedTransaction:
    if not order.transaction:
        if order.error_code is None:
            raise NotSent("Jupiter's order holds no transaction, and gives no reason", retry_after=120)
        raise Refused(f"the order holds no transaction (code {order.error_code}; 1 means too little in the wallet)")
    try:
        transaction = VersionedTransaction.from_bytes(base64.b64decode(order.transaction, validate=True))
        transaction.sanitize()
    except (ValueError, BincodeError, SanitizeError):
        raise Refused("the order's transaction cannot be decoded") from None
    message = transaction.message
    is_ours = str(message.account_keys[0]) == wallet and order.signature_fee_payer in (None, wallet)
    if not is_ours or message.header.num_required_signatures != 1:
        raise Refused("the wallet is not the order's fee payer and only signer")
    return transaction


async def _addresses(rpc: Rpc, message: Message | MessageV0) -> tuple[list[str], list[str]]:
    """Every account in the order of the instructions' indexes, and the writable ones. Our own node gives the tables."""
    addresses, read_only = [*message.account_keys], []
    named = len(addresses)
    if isinstance(message, MessageV0) and (lookups := message.address_table_lookups):
        tables = await rpc.accounts([str(lookup.account_key) for lookup in lookups])
        for lookup in lookups:
            table = tables[str(lookup.account_key)]
            try:
                entries = AddressLookupTable.deserialize(table.content if table else b"").addresses
                addresses += [entries[index] for index in lookup.writable_indexes]
                read_only += [entries[index] for index in lookup.readonly_indexes]
            except (ValueError, IndexError):
                raise Refused("the order names a lookup table that the node does not have") from None
    if len(addresses) + len(read_only) > _MOST_ACCOUNTS:
        raise Refused("the order names more accounts than a transaction can use")
    writable = addresses[: named - message.header.num_readonly_unsigned_accounts] + addresses[named:]
    return [*map(str, addresses + read_only)], [*map(str, writable)]


async def _simulated(rpc: Rpc, transaction: str, writable: list[str]) -> tuple[Accounts, list[Call]]:
    """The writable accounts after a simulation, and the calls that programs made in it."""
    simulation = await rpc.simulate(transaction, writable)
    if simulation.err in _PASSING_ERRORS:
        raise NotSent(f"the node cannot simulate the order yet ({simulation.err})")
    if simulation.err is not None:
        raise Refused("the order fails in simulation")
    if not (calls := [call for each in simulation.inner_instructions or () for call in each.instructions]):
        raise AccountProblem("the Solana node's simulations show no inner instructions; set SOLANA_RPC_URL to another")
    return by_address(writable, simulation.accounts), calls


@dataclass(frozen=True, repr=False)
class Signer:
    _keypair: Keypair

    @classmethod
    def of(cls, key: bytes) -> "Signer":
        keypair = Keypair.from_seed(key[:32])
        if bytes(keypair) != key:
            raise GreenroomError(f"{KEY} is damaged: its two halves do not belong together. Copy it again.")
        return cls(keypair)

    async def sign_if_safe(self, funds: Funds, terms: Terms, order: Order) -> Signed:
        settings, rpc = funds.context.settings, funds.rpc
        transaction = _decoded(order, terms.book)
        if not isinstance(message := transaction.message, Message | MessageV0):
            raise Refused("the order's transaction is of a version that cannot be checked")
        addresses, writable = await _addresses(rpc, message)
        instructions = [
            Instruction(addresses[each.program_id_index], [addresses[index] for index in each.accounts], each.data)
            for each in message.instructions
        ]
        inspection = Inspection(terms, settings.slippage_bps, await funds.rent_allowance())
        fee = inspection.fee(instructions)
        if fee > lamports(settings.max_fee_sol):
            raise Refused(f"the order's fee of {in_sol(fee)} is above max_fee_sol")

        before = await rpc.accounts(writable)
        check_reach(terms.book, before)
        after, calls = await _simulated(rpc, _encoded(transaction), writable)
        trace = Trace(terms, calls, before, after)
        check_wallet(terms, before, after, Allowance(fee, inspection.rent, lamports(settings.min_wallet_balance_sol)))
        check_reach(terms.book, after)
        check_others(terms.book, before, after, trace.opened)
        trace.check(inspection.swaps[0])

        # Jupiter's own figure is not used: one that is too low would write off a trade that can still land.
        last_valid_height = await rpc.last_valid_height()
        signature = self._keypair.sign_message(to_bytes_versioned(message))
        signed = _encoded(VersionedTransaction.populate(message, [signature]))
        return Signed(signature=str(signature), transaction=signed, last_valid_height=last_valid_height)
