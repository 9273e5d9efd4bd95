"""Bundles as docs/bundles.md describes them, written apart from the C code."""

import ctypes
import hashlib
import struct
from collections.abc import Iterable

MAGIC = b"\x89SHDRBN\n"
COMPILER, CODE, RECIPE, MODULE = range(4)

Record = tuple[int, bytes, bytes]  # its kind, its name and its data

XXHASH = ctypes.CDLL("libxxhash.so.0")
XXHASH.XXH3_64bits.restype = ctypes.c_uint64


def checksum(data: bytes) -> bytes:
    return struct.pack("<Q", XXHASH.XXH3_64bits(data, ctypes.c_size_t(len(data))))


def sealed(row: bytes) -> bytes:
    return row + checksum(row)


def recipe_name(recipe: bytes, digests: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(digests)).digest()[:16] + hashlib.sha256(recipe).digest()[:16]


def pack(records: Iterable[Record], version: int = 1) -> bytes:
    ordered = sorted(records)
    index, pieces, places = b"", b"", dict[bytes, int]()
    for kind, name, data in ordered:
        if data not in places:
            places[data] = 64 * (1 + len(ordered)) + len(pieces)
            pieces += data
        index += sealed(name + struct.pack("<IIQ", kind, len(data), places[data]) + checksum(data))
    body = index + pieces
    header = MAGIC + struct.pack("<IIQ", version, len(ordered), 64 + len(body)) + hashlib.sha256(body).digest()
    return sealed(header) + body


def unpack(file: bytes) -> list[Record]:
    (count,) = struct.unpack_from("<I", file, 12)
    rows = (struct.unpack_from("<32sIIQ", file, 64 * (1 + i)) for i in range(count))
    return [(kind, name, file[offset:offset + size]) for name, kind, size, offset in rows]
