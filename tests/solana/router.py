"""A real on-chain program that stands at Jupiter's address in LiteSVM, assembled here so that no toolchain is needed.

It takes a route instruction's accounts and amounts as Jupiter's does. In place of a route plan it reads a list of
calls to make, and signs them for the pool. So a test can also hide something harmful inside a route.
"""

import struct

from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

JUPITER = Pubkey.from_string("JUP6LkbZbjS1jKKwapdHNy74zcZ3tLUZoi5QNyVTaV4")
AMM, LENDER = Pubkey(bytes([21] * 32)), Pubkey(bytes([22] * 32))
"""The same code stands at these addresses too, as a pool's program and as one that has no part in a swap."""
POOL = Pubkey.find_program_address([], JUPITER)[0]
ROUTE_V2, SHARED_ROUTE_V2 = bytes.fromhex("bb64facc31c4af14"), bytes.fromhex("d19853937cfed8e9")
_PLAN_AT = 32
_OPCODES = {
    "mov": 0xB7, "movr": 0xBF, "add": 0x07, "addr": 0x0F, "mul": 0x27, "and": 0x57, "shl": 0x67,
    "load8": 0x71, "load": 0x79, "store8": 0x73, "store": 0x7B,
    "jump": 0x05, "jeq": 0x15, "jeqr": 0x1D, "call": 0x85, "exit": 0x95,
}  # fmt: skip
# Each is: operation, destination register, source register, offset or label, constant.
_SOURCE = f"""
    mov 9 0 0 3; shl 9 0 0 32           # r9: the table of accounts, on the heap
    load 8 1 0 0; add 1 0 0 8           # r8: their number
    mov 2 0 0 0; movr 3 9 0 0
account:
    jeqr 2 8 plan 0; load8 4 1 0 0; jeq 4 0 fresh 255
    mul 4 0 0 56; addr 4 9 0 0          # a repeated account
    {"; ".join(f"load 5 4 {at} 0; store 3 5 {at} 0" for at in range(0, 56, 8))}
    add 1 0 0 8; jump 0 0 next 0
fresh:
    {"; ".join(f"movr 4 1 0 0; add 4 0 0 {at}; store 3 4 {to} 0" for at, to in ((8, 0), (72, 8), (88, 24), (40, 32)))}
    {"; ".join(f"load8 4 1 {1 + flag} 0; store8 3 4 {48 + flag} 0" for flag in range(3))}
    load 4 1 80 0; store 3 4 16 0
    addr 1 4 0 0; add 1 0 0 {88 + 10240 + 7}; and 1 0 0 -8; add 1 0 0 8
next:
    add 2 0 0 1; add 3 0 0 56; jump 0 0 account 0
plan:
    load 7 1 0 0; add 1 0 0 8; addr 7 1 0 0; movr 6 1 0 0; add 6 0 0 {_PLAN_AT}     # r6 to r7: the plan
    load8 2 6 0 0; load8 3 6 1 0; add 6 0 0 2                                       # the signer's seed, in 3 parts
    store 10 6 -128 0; store 10 2 -120 0; addr 6 2 0 0; store 10 6 -112 0; store 10 2 -104 0; addr 6 2 0 0
    store 10 6 -96 0; store 10 3 -88 0; addr 6 3 0 0
    movr 5 10 0 0; add 5 0 0 -128; store 10 5 -32 0; mov 4 0 0 3; store 10 4 -24 0
step:
    jeqr 6 7 done 0
    load8 4 6 0 0; mul 4 0 0 56; addr 4 9 0 0; load 4 4 0 0; store 10 4 -72 0       # the program
    movr 3 9 0 0; add 3 0 0 8192; store 10 3 -64 0
    load8 2 6 1 0; store 10 2 -56 0; load8 0 6 2 0; store 10 0 -40 0; add 6 0 0 3
meta:
    jeq 2 0 invoke 0
    load8 4 6 0 0; mul 4 0 0 56; addr 4 9 0 0; load 4 4 0 0; store 3 4 0 0
    load8 4 6 1 0; store8 3 4 8 0; load8 4 6 2 0; store8 3 4 9 0
    add 3 0 0 16; add 6 0 0 3; add 2 0 0 -1; jump 0 0 meta 0
invoke:
    store 10 6 -48 0; addr 6 0 0 0
    movr 1 10 0 0; add 1 0 0 -72; movr 2 9 0 0; movr 3 8 0 0; movr 4 10 0 0; add 4 0 0 -32; mov 5 0 0 1
    call 0 0 0 -1; jump 0 0 step 0
done:
    mov 0 0 0 0; exit 0 0 0 0
"""


def _assembled():
    lines, labels = [], {}
    for line in _SOURCE.splitlines():
        if line.endswith(":"):
            labels[line[:-1]] = len(lines)
        else:
            lines += [part.split() for part in line.partition("#")[0].split(";") if part.strip()]
    code = b""
    for index, (name, target, source, offset, constant) in enumerate(lines):
        offset = labels[offset] - index - 1 if offset in labels else int(offset)
        code += struct.pack("<BBhi", _OPCODES[name], int(source) << 4 | int(target), offset, int(constant))
    return code, 8 * [line[0] for line in lines].index("call")


def program():
    """A shared object with one import, the system call that invokes another program."""
    code, call_at = _assembled()
    text = 64 + 56
    dynamic = text + len(code)
    symbols = dynamic + 7 * 16
    relocations = symbols + 2 * 24
    strings = relocations + 16
    names = b"\0sol_invoke_signed_c\0.text\0.dynamic\0.dynsym\0.rel.dyn\0.dynstr\0"
    names += bytes(-len(names) % 8)
    tags = {17: relocations, 18: 16, 19: 16, 6: symbols, 5: strings, 10: len(names), 0: 0}
    body = code + b"".join(struct.pack("<QQ", *tag) for tag in tags.items())
    body += bytes(24) + struct.pack("<IBBHQQ", 1, 0x10, 0, 0, 0, 0) + struct.pack("<QII", text + call_at, 10, 1) + names
    ends = [text, dynamic, symbols, relocations, strings, strings + len(names)]
    kinds = {b".text": 1, b".dynamic": 6, b".dynsym": 11, b".rel.dyn": 9, b".dynstr": 3}
    sections = bytes(64)
    for (name, kind), start, end in zip(kinds.items(), ends, ends[1:], strict=False):
        flags = 6 if name == b".text" else 2
        sections += struct.pack("<IIQQQQIIQQ", names.index(name), kind, flags, start, start, end - start, 0, 0, 8, 0)
    header = b"\x7fELF\2\1\1" + bytes(9)
    header += struct.pack("<HHIQQQIHHHHHH", 3, 247, 1, text, 64, ends[-1], 0, 64, 56, 1, 64, 6, 5)
    return header + struct.pack("<IIQQQQQQ", 1, 6, text, text, text, len(body), len(body), 8) + body + sections


def monitor(program_id, seeds=()):
    return Pubkey.find_program_address([*seeds], program_id)[0]


def relayed(program_id, calls, accounts, head=b"\xff", seeds=()):
    """Has the program make the calls, signing for the address of its `seeds`.

    `head` is the data before the plan, and `accounts` are those that have fixed places.
    """
    signer, bump = Pubkey.find_program_address([*seeds], program_id)
    metas = [*accounts]
    for call in calls:
        wanted = [AccountMeta(call.program_id, False, False), *call.accounts]
        metas += [AccountMeta(m.pubkey, m.is_signer and m.pubkey != signer, m.is_writable) for m in wanted]
    keys = [meta.pubkey for meta in metas]
    seed = b"".join(seeds) + bytes([bump])
    plan = bytes([len(seed) // 3, len(seed) - len(seed) // 3 * 2]) + seed
    for call in calls:
        plan += bytes([keys.index(call.program_id), len(call.accounts), len(call.data)])
        plan += b"".join(bytes([keys.index(m.pubkey), m.is_writable, m.is_signer]) for m in call.accounts) + call.data
    return Instruction(program_id, head.ljust(_PLAN_AT, b"\0") + plan, metas)
