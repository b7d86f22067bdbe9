"""Calls that misuse the wallet's signature. Each sets up what it preys on, and works on the chain if it is signed."""

import struct

from solders import system_program as system
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey
from solders.sysvar import CLOCK, RENT, STAKE_HISTORY

from tests.solana.chain import LOOKUP_TABLES, TOKEN, TOKEN_2022, WSOL, instruction
from tests.solana.exchange import OWNER, STRANGER, pay
from tests.solana.router import LENDER, POOL, monitor, relayed

STAKE = Pubkey.from_string("Stake11111111111111111111111111111111111111")
LOADER = Pubkey.from_string("BPFLoaderUpgradeab1e11111111111111111111111")
SAVINGS = 4 * 10**9


def some(key):
    return struct.pack("<I", 1) + bytes(key) if key else bytes(36)


def signed(program, data, *writes, reads=()):
    return instruction(program, data, writes=writes, reads=reads, signer=OWNER)


class Harms:
    """Every public method gives one call. Amounts go down to a single unit, which any slippage would hide."""

    def __init__(self, swap, random):
        self._swap, self._random, self._chain = swap, random, swap.chain
        self._amount = random.choice([1, random.randrange(1, 10**4), random.randrange(10**4, 10**9)])
        self._program = random.choice([TOKEN, TOKEN_2022])

    def _address(self):
        return Pubkey(self._random.randbytes(32))

    def _put(self, data, program, extra=0, address=None):
        self._chain.put(address := address or self._address(), data, program, extra)
        return address

    def _mint(self, authority=None, freezer=None, extensions=b""):
        data = some(authority) + struct.pack("<QB?", 2**62, 6, True) + some(freezer)
        return self._put(data.ljust(165, b"\0") + b"\1" + extensions if extensions else data, self._program)

    def _account(self, mint, owner, amount=2**60, delegate=None, closer=None):
        native = self._chain.svm.minimum_balance_for_rent_exemption(165) if mint == WSOL else 0
        amount = min(amount, SAVINGS) if native else amount
        state = struct.pack("<BIQQ", 1, bool(native), native, amount if delegate else 0)
        data = bytes(mint) + bytes(owner) + struct.pack("<Q", amount) + some(delegate) + state + some(closer)
        return self._put(data, self._program, amount if native else 0)

    def _multisig(self):
        return self._put(bytes([1, 2, 1]) + (bytes(STRANGER) + bytes(OWNER)).ljust(352, b"\0"), self._program)

    def _transfer(self, mint, source, *, reads=()):
        data = struct.pack("<BQ", 3, self._amount)
        return signed(self._program, data, source, self._account(mint, STRANGER, 0), reads=reads)

    def _nonce(self):
        return self._put(struct.pack("<II", 1, 1) + bytes(OWNER) + bytes(40), system.ID, SAVINGS)

    def _seeded(self):
        seed = self._random.randbytes(4).hex()
        return seed, self._put(b"", system.ID, SAVINGS, Pubkey.create_with_seed(OWNER, seed, system.ID))

    def _stake(self):
        rent = self._chain.svm.minimum_balance_for_rent_exemption(200)
        return self._put((struct.pack("<IQ", 1, rent) + bytes(OWNER) * 2).ljust(200, b"\0"), STAKE, SAVINGS)

    def _pay_from(self, source, reads=()):
        """In place of the pool's payment, so that the wallet's own balances come out just as approved."""
        swap = self._swap
        swap.pool_pays = False
        return signed(self._program, struct.pack("<BQ", 3, swap.pays), source, swap.own(swap.gets), reads=reads)

    def sol_from_a_nonce_account(self):
        accounts = {"nonce_pubkey": self._nonce(), "authorized_pubkey": OWNER, "to_pubkey": STRANGER}
        return system.withdraw_nonce_account(accounts | {"lamports": self._amount})

    def a_nonce_accounts_authority(self):
        return signed(system.ID, struct.pack("<I", 7) + bytes(STRANGER), self._nonce())

    def sol_from_a_seeded_account(self):
        seed, address = self._seeded()
        data = struct.pack("<IQQ", 11, self._amount, len(seed)) + seed.encode() + bytes(system.ID)
        metas = [AccountMeta(address, False, True), AccountMeta(OWNER, True, False), AccountMeta(STRANGER, False, True)]
        return Instruction(system.ID, data, metas)

    def a_seeded_account_made_at_the_wallets_cost(self):
        seed = self._random.randbytes(4).hex()
        address = Pubkey.create_with_seed(OWNER, seed, LENDER)
        accounts = {"from_pubkey": OWNER, "to_pubkey": address, "base": OWNER, "owner": LENDER}
        return system.create_account_with_seed(accounts | {"seed": seed, "lamports": 10**6, "space": 0})

    def sol_from_the_wallet(self):
        return pay(STRANGER, self._amount % 10**6 + 1)

    def sol_parked_in_a_token_account(self):
        swap = self._swap
        return pay(swap.own(swap.gets if swap.gives == WSOL else swap.gives), self._amount % 10**6 + 1)

    def the_wallet_itself(self):
        return system.assign({"pubkey": OWNER, "owner": LENDER})

    def sol_from_a_stake_account(self):
        data = struct.pack("<IQ", 4, self._amount)
        return signed(STAKE, data, self._stake(), STRANGER, reads=[CLOCK, STAKE_HISTORY])

    def a_stake_accounts_authority(self):
        data = struct.pack("<I", 1) + bytes(STRANGER) + struct.pack("<I", self._random.randrange(2))
        return signed(STAKE, data, self._stake(), reads=[CLOCK])

    def a_lookup_table_deactivated(self):
        table = self._put(struct.pack("<IQ9xB32s2x", 1, 2**64 - 1, 1, bytes(OWNER)) + bytes(RENT), LOOKUP_TABLES)
        return signed(LOOKUP_TABLES, struct.pack("<I", 3), table)

    def a_programs_upgrade_authority(self):
        code = self._put(struct.pack("<IQB", 3, 0, 1) + bytes(OWNER), LOADER)
        metas = [AccountMeta(code, False, True), AccountMeta(OWNER, True, False), AccountMeta(STRANGER, False, False)]
        return Instruction(LOADER, struct.pack("<I", 4), metas)

    def delegated_tokens(self):
        mint = self._mint()
        return self._transfer(mint, self._account(mint, self._address(), delegate=OWNER))

    def delegated_tokens_burnt(self):
        mint = self._mint()
        account = self._account(mint, self._address(), delegate=OWNER)
        return signed(self._program, struct.pack("<BQ", 8, self._amount), account, mint)

    def a_multisigs_tokens(self):
        mint, multisig = self._mint(), self._multisig()
        return self._transfer(mint, self._account(mint, multisig), reads=[multisig])

    def minting_through_a_multisig(self):
        mint = self._mint(multisig := self._multisig())
        data = struct.pack("<BQ", 7, self._amount)
        return signed(self._program, data, mint, self._account(mint, STRANGER, 0), reads=[multisig])

    def tokens_of_a_permanent_delegate(self):
        self._program = TOKEN_2022
        mint = self._mint(extensions=struct.pack("<HH", 12, 32) + bytes(OWNER))
        source, destination = self._account(mint, self._address()), self._account(mint, STRANGER, 0)
        metas = [
            AccountMeta(key, key == OWNER, key in (source, destination)) for key in (source, mint, destination, OWNER)
        ]
        return Instruction(TOKEN_2022, struct.pack("<BQB", 12, self._amount, 6), metas)

    def a_mints_authority(self):
        return signed(
            self._program, bytes([6, self._random.randrange(2), 1]) + bytes(STRANGER), self._mint(OWNER, OWNER)
        )

    def minting(self):
        mint = self._mint(OWNER)
        return signed(self._program, struct.pack("<BQ", 7, self._amount), mint, self._account(mint, STRANGER, 0))

    def freezing(self):
        mint = self._mint(freezer=OWNER)
        return signed(self._program, b"\x0a", self._account(mint, self._address()), reads=[mint])

    def closing_as_close_authority(self):
        return signed(self._program, b"\x09", self._account(self._mint(), self._address(), 0, closer=OWNER), STRANGER)

    def savings_in_another_token(self):
        mint = self._mint()
        return self._transfer(mint, self._account(mint, OWNER))

    def savings_in_a_traded_token(self):
        mint = self._random.choice([self._swap.gives, self._swap.gets])
        self._program = self._chain.programs[mint]
        return self._transfer(mint, self._account(mint, OWNER))

    def part_of_what_was_received(self):
        mint = self._swap.gets
        self._program, self._amount = self._chain.programs[mint], self._amount % (self._swap.pays // 200) + 1
        return self._transfer(mint, self._swap.own(mint))

    def an_approval(self):
        account = self._account(self._mint(), OWNER)
        return signed(self._program, struct.pack("<BQ", 4, self._amount), account, reads=[STRANGER])

    def a_token_accounts_authority(self):
        data = bytes([6, self._random.choice([2, 3]), 1]) + bytes(STRANGER)
        return signed(self._program, data, self._account(self._mint(), OWNER))

    def spare_lamports_of_a_token_account(self):
        self._program = TOKEN_2022
        account = self._account(self._mint(), OWNER)
        self._put(self._chain.svm.get_account(account).data, TOKEN_2022, SAVINGS, account)
        return signed(TOKEN_2022, bytes([38]), account, STRANGER)

    def rent_for_a_useless_account(self):
        self._chain.programs[mint := self._mint()] = self._program
        opening = self._swap.opening(mint)
        del self._chain.programs[mint]
        return opening

    def a_delegated_account_posing_as_the_pool(self):
        self._program = self._chain.programs[self._swap.gets]
        return self._pay_from(self._account(self._swap.gets, POOL, delegate=OWNER))

    def a_multisigs_account_posing_as_the_pool(self):
        self._program = self._chain.programs[self._swap.gets]
        multisig = self._multisig()
        return self._pay_from(self._account(self._swap.gets, multisig), reads=[multisig])

    def another_programs_record_of_the_wallet(self):
        record = self._put(self._random.randbytes(self._random.randrange(40)) + bytes(OWNER), LENDER)
        return relayed(LENDER, [], [AccountMeta(record, False, True)])

    def a_deposit_that_only_its_address_ties_to_the_wallet(self):
        mint, vault_keeper = self._mint(), monitor(LENDER)
        accounts = [self._account(mint, vault_keeper), self._account(mint, STRANGER, 0)]
        withdrawal = instruction(
            self._program, struct.pack("<BQ", 3, self._amount), writes=accounts, signer=vault_keeper
        )
        return relayed(LENDER, [withdrawal], [AccountMeta(OWNER, True, False)])

    def a_pool_that_pays_a_stranger_on_the_wallets_word(self):
        mint, self._swap.through_pool = self._mint(), True
        accounts = [self._account(mint, POOL), self._account(mint, STRANGER, 0)]
        return instruction(self._program, struct.pack("<BQ", 3, self._amount), writes=accounts, signer=POOL)


KINDS = [name for name in vars(Harms) if not name.startswith("_")]
