"""Keeps the reading of strangers' addresses off this machine and its network."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from greenroom.core.errors import NotSent, Refused

LookUp = Callable[[str], Awaitable[Sequence[str]]]
Locate = Callable[[str], Awaitable[str]]
"""Gives the one address at which a host may be contacted."""

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Older Pythons call some of these global. The last IPv4 one is Azure's host agent, which is in public space.
_SPECIAL = [*map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16"))]


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _SPECIAL)


async def _system_look_up(host: str) -> Sequence[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


async def public_address(host: str, look_up: LookUp = _system_look_up) -> str:
    """Resolves a host to a public address. The request goes to that, so a second DNS answer cannot change it."""
    try:
        addresses = [ip_address(each) for each in await look_up(host)]
    except (OSError, UnicodeError) as error:
        raise NotSent(f"cannot find {host} ({error})") from error
    if not addresses or not all(map(is_public, addresses)):
        raise Refused(f"{host} is not at a public address, so it is not read")
    return str(addresses[0])
