"""The contents of files, named by their hash.

Neighbours are compressed together, as a pack. That takes a fifth less room than one by one.
"""

import sqlite3

import zstandard
from blake3 import blake3

PACK_BYTES = 2**20  # a larger file has a pack to itself
BATCH_BYTES = 4 * 2**20  # of packs, which wait in memory until they are written

_HASH_BYTES = 16
_LARGEST_PACK = 2**30
_LEVEL = 3


def hash_of(data: bytes) -> bytes:
    return blake3(data).digest(_HASH_BYTES)


class Packer:
    """Adds contents to a database. Only `flush` writes."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.packed_bytes = 0
        self._database = database
        self._compressor = zstandard.ZstdCompressor(level=_LEVEL, write_checksum=True)
        self._added: set[bytes] = set()
        self._loose: dict[bytes, bytes] = {}  # by hash, for the next pack
        self._loose_bytes = 0
        self._packs: list[tuple[bytes, dict[bytes, int]]] = []  # each with its blobs' sizes

    def add(self, data: bytes) -> bytes:
        """Return the hash."""
        digest = hash_of(data)
        query = "SELECT 1 FROM blobs WHERE hash = ?"
        if digest in self._added or self._database.execute(query, (digest,)).fetchall():
            return digest
        if self._loose_bytes + len(data) > PACK_BYTES:
            self._pack()
        self._added.add(digest)
        self._loose[digest] = data
        self._loose_bytes += len(data)
        return digest

    def _pack(self) -> None:
        if not self._loose:
            return
        packed = self._compressor.compress(b"".join(self._loose.values()))
        self._packs.append((packed, {digest: len(data) for digest, data in self._loose.items()}))
        self.packed_bytes += len(packed)
        self._loose = {}
        self._loose_bytes = 0

    def flush(self) -> None:
        self._pack()
        for packed, sizes in self._packs:
            added = self._database.execute("INSERT INTO packs (data) VALUES (?)", (packed,))
            places = []
            start = 0
            for digest, size in sizes.items():
                places.append((digest, added.lastrowid, start, size))
                start += size
            self._database.executemany("INSERT INTO blobs VALUES (?, ?, ?, ?)", places)
        self._packs = []
        self.packed_bytes = 0


def fetch_pack(database: sqlite3.Connection, pack: object) -> bytes:
    query = "SELECT CAST(data AS BLOB) FROM packs WHERE id = ?"
    found = database.execute(query, (pack,)).fetchone()
    return bytes(found[0] or b"") if found else b""


def unpack(packed: bytes) -> bytes | None:
    """Return None if the pack is damaged."""
    try:
        if not 0 <= zstandard.frame_content_size(packed) <= _LARGEST_PACK:
            return None
        return zstandard.ZstdDecompressor().decompress(packed)
    except zstandard.ZstdError:
        return None


def cut_out(unpacked: bytes | None, start: object, size: object, digest: object) -> bytes | None:
    """Return one content of a pack, or None if it is not what was stored."""
    if unpacked is None or not isinstance(start, int) or not isinstance(size, int):
        return None
    data = unpacked[start : start + size]
    return data if hash_of(data) == digest else None


def drop_unused(database: sqlite3.Connection) -> None:
    """Delete the contents that no change names. What shared their packs is packed anew."""
    unused = "hash NOT IN (SELECT hash FROM changes WHERE hash IS NOT NULL)"
    packs = database.execute(f"SELECT DISTINCT pack FROM blobs WHERE {unused}").fetchall()
    database.execute(f"DELETE FROM blobs WHERE {unused}")
    repack(database, [pack for (pack,) in packs])


def repack(database: sqlite3.Connection, packs: list[int]) -> None:
    """Replace packs by new ones, of those of their blobs that are sound."""
    places: dict[int, list[tuple[bytes, int, int]]] = {pack: [] for pack in packs}
    for pack, digest, start, size in database.execute(
        "SELECT pack, hash, start, size FROM blobs ORDER BY start"
    ):
        if pack in places:
            places[pack].append((digest, start, size))
    packer = Packer(database)
    has_lost_some = False
    for pack, kept in places.items():
        unpacked = unpack(fetch_pack(database, pack)) if kept else None
        database.execute("DELETE FROM packs WHERE id = ?", (pack,))
        for digest, start, size in kept:
            database.execute("DELETE FROM blobs WHERE hash = ?", (digest,))
            data = cut_out(unpacked, start, size, digest)
            if data is None:
                has_lost_some = True
            else:
                packer.add(data)
        if packer.packed_bytes > BATCH_BYTES:
            packer.flush()
    packer.flush()
    if has_lost_some:  # the next scan reads every file, and so brings back those that are there
        database.execute("UPDATE folders SET stamps = NULL")


def damaged_packs(database: sqlite3.Connection) -> list[int]:
    """Check one pack at a time, so that a hook can write between them."""
    packs = database.execute("SELECT DISTINCT pack FROM blobs").fetchall()
    return [pack for (pack,) in packs if unpack(fetch_pack(database, pack)) is None]
