"""The contents of files: compressed, and named by their hash."""

import zstandard
from blake3 import blake3

_HASH_BYTES = 20
_LEVEL = 3


def hash_of(data: bytes) -> bytes:
    return blake3(data).digest(_HASH_BYTES)


def compressor() -> zstandard.ZstdCompressor:
    return zstandard.ZstdCompressor(level=_LEVEL)


def unpack(packed: bytes, size: int, expected_hash: bytes) -> bytes | None:
    """Return None if the blob is not what was stored."""
    try:
        data = zstandard.ZstdDecompressor().stream_reader(packed).read(size + 1)
    except zstandard.ZstdError:
        return None
    return data if len(data) == size and hash_of(data) == expected_hash else None
