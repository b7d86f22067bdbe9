"""A column type that keeps long texts compressed. SQL cannot look into it, or compare it."""

import zlib
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import Dialect, LargeBinary, TypeDecorator

_BARE = -zlib.MAX_WBITS  # no header and no checksum


@cache
def _dictionary() -> bytes:
    """Common words and keys, which a short text cannot teach the compressor. Stored values need it byte for byte."""
    return b" ".join(files(__package__).joinpath("packing_dictionary.txt").read_bytes().splitlines())


def _pack(content: bytes) -> bytes:
    packer = zlib.compressobj(wbits=_BARE, zdict=_dictionary())
    return packer.compress(content) + packer.flush()


def _unpack(packed: bytes) -> bytes:
    return zlib.decompressobj(_BARE, _dictionary()).decompress(packed)


class Packed(TypeDecorator[Any]):
    """Any value that JSON can hold. None is NULL."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes | None:
        return None if value is None else _pack(to_json(value))

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return None if value is None else from_json(_unpack(value))
