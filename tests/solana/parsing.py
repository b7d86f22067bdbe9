"""Shows an inner instruction as a node does: parsed for the chain's own programs, and listed for any other."""

import struct

from greenroom.core import base58

_TOKEN = {
    3: ("transfer", "source", "destination", "authority"),
    4: ("approve", "source", "delegate", "owner"),
    6: ("setAuthority", "account", "authority"),
    7: ("mintTo", "mint", "account", "mintAuthority"),
    8: ("burn", "account", "mint", "authority"),
    9: ("closeAccount", "account", "destination", "owner"),
    10: ("freezeAccount", "account", "mint", "freezeAuthority"),
    12: ("transferChecked", "source", "mint", "destination", "authority"),
    17: ("syncNative", "account"),
    18: ("initializeAccount3", "account", "mint"),
    21: ("getAccountDataSize", "mint"),
    22: ("initializeImmutableOwner", "account"),
}
_PROGRAMS = {
    "11111111111111111111111111111111": {
        0: ("createAccount", "source", "newAccount"),
        1: ("assign", "account"),
        2: ("transfer", "source", "destination"),
        5: ("withdrawFromNonce", "nonceAccount", "destination", "recentBlockhashesSysvar", "rentSysvar", "authority"),
        7: ("authorizeNonce", "nonceAccount", "nonceAuthority"),
        8: ("allocate", "account"),
        10: ("assignWithSeed", "account", "base"),
        11: ("transferWithSeed", "source", "sourceBase", "destination"),
    },
    "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA": _TOKEN,
    "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb": _TOKEN,
    "ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL": {1: ("createIdempotent", "source", "account", "wallet", "mint")},
    "Stake11111111111111111111111111111111111111": {1: ("authorize", "stakeAccount", "clockSysvar", "authority")},
}


def shown(inner, keys):
    call = inner.instruction()
    program, accounts, data = keys[call.program_id_index], [keys[index] for index in call.accounts], call.data
    common = {"programId": program, "stackHeight": inner.stack_height()}
    if not (layout := _PROGRAMS.get(program, {}).get(data[0])):
        return common | {"accounts": accounts, "data": base58.encode(data)}
    kind, *names = layout
    info = dict(zip(names, accounts, strict=False))
    if _PROGRAMS[program] is _TOKEN:
        if signers := accounts[len(names) :]:
            info |= {"multisigAuthority": info.pop(names[-1]), "signers": signers}
        if data[0] in (3, 4, 7, 8, 12):
            amount = {"amount": str(struct.unpack_from("<Q", data, 1)[0])}
            info |= {"tokenAmount": amount} if kind == "transferChecked" else amount
        if kind == "initializeAccount3":
            info["owner"] = base58.encode(data[1:33])
    return common | {"parsed": {"type": kind, "info": info}}
