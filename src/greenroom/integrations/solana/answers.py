"""The shapes of a node's answers."""

from typing import Any, Generic, TypeVar

from pydantic import AliasPath, Base64Bytes, ConfigDict, Field

from greenroom.integrations.solana.replies import Shape
from greenroom.integrations.solana.units import SOL

T = TypeVar("T")


class Fault(Shape):
    code: int = 0


class Envelope(Shape):
    result: Any = None
    error: Fault | None = None


class Valued(Shape, Generic[T]):
    value: T


class Account(Shape):
    lamports: int
    owner: str
    data: tuple[Base64Bytes, str]

    @property
    def content(self) -> bytes:
        return self.data[0]


class Blockhash(Shape):
    last_valid_block_height: int


class Status(Shape):
    confirmation_status: str | None = None


class Amount(Shape):
    amount: int


class CallInfo(Shape):
    model_config = ConfigDict(extra="allow")

    source: str | None = None
    destination: str | None = None
    new_account: str | None = None
    account: str | None = None
    mint: str | None = None
    owner: str | None = None
    amount: int = 0
    token_amount: Amount | None = None

    @property
    def units(self) -> int:
        return self.token_amount.amount if self.token_amount else self.amount


class ParsedCall(Shape):
    type: str
    info: CallInfo = CallInfo()


class Call(Shape):
    """A call by one program to another. The node parses those to the chain's own programs, and lists the others."""

    program_id: str
    stack_height: int
    parsed: ParsedCall | str | None = None
    accounts: list[str] | None = None

    @property
    def kind(self) -> str | None:
        return self.parsed.type if isinstance(self.parsed, ParsedCall) else None

    @property
    def info(self) -> CallInfo:
        return self.parsed.info if isinstance(self.parsed, ParsedCall) else CallInfo()

    def names(self, address: str) -> bool:
        """Whether the call names the address. True as well if the node does not say."""
        return address in self.model_dump_json() or not (self.parsed or self.accounts is not None)


class Calls(Shape):
    instructions: list[Call]


class Simulation(Shape):
    err: Any
    accounts: list[Account | None] | None = None
    inner_instructions: list[Calls] | None = None


class Listed(Shape):
    signature: str
    block_time: int | None = None


class TokenBalance(Shape):
    mint: str
    owner: str | None = None
    ui_token_amount: Amount


class Meta(Shape):
    err: Any
    pre_balances: list[int] = Field(min_length=1)
    post_balances: list[int] = Field(min_length=1)
    pre_token_balances: list[TokenBalance] | None = None
    post_token_balances: list[TokenBalance] | None = None

    def token_change(self, owner: str, mint: str) -> int:
        before, after = (
            sum(each.ui_token_amount.amount for each in balances or () if (each.owner, each.mint) == (owner, mint))
            for balances in (self.pre_token_balances, self.post_token_balances)
        )
        return after - before

    def sol_change(self, payer: str) -> int:
        return self.post_balances[0] - self.pre_balances[0] + self.token_change(payer, SOL)

    def involves(self, mint: str) -> bool:
        return any(each.mint == mint for each in (*(self.pre_token_balances or ()), *(self.post_token_balances or ())))


class Landed(Shape):
    meta: Meta
    payer: str = Field(validation_alias=AliasPath("transaction", "message", "accountKeys", 0))


class Holding(Shape):
    amount: int = Field(validation_alias=AliasPath("account", "data", "parsed", "info", "tokenAmount", "amount"))
