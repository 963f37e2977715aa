"""Telling, without reading all of a large file, that it has at most grown."""

import zlib
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.posix import read_at
from grokview.store.disk.stamps import ChangeStamp, target_stamp

_SAMPLES = 32
_SAMPLE_BYTES = 2048
_TAIL_BYTES = 1 << 18  # the last turns are the ones most likely to be looked at


class Seal(NamedTuple):
    """What a file was like when its first `length` bytes were read.

    It notices every change but one: bytes were overwritten between two samples, nothing moved,
    and the file has grown too. So it is good enough for showing, and never for writing.
    """

    stamp: ChangeStamp  # from before the reading
    length: int
    checksum: int | None  # of the samples

    @classmethod
    def of(cls, path: Path, stamp: ChangeStamp, length: int) -> "Seal":
        return cls(stamp, length, _sampled(path, length))

    def holds(self, path: Path) -> bool:
        now = target_stamp(path)
        if now is None or self.checksum is None:
            return False
        has_grown = now.inode == self.stamp.inode and now.size > self.stamp.size
        if now != self.stamp and not has_grown:
            return False
        return _sampled(path, self.length) == self.checksum


def _sampled(path: Path, length: int) -> int | None:
    """Return a checksum of even samples of the first `length` bytes, and of the last of them."""
    tail = max(0, length - _TAIL_BYTES)
    step = max(_SAMPLE_BYTES, tail // _SAMPLES)
    samples = [(offset, _SAMPLE_BYTES) for offset in range(0, tail, step)]
    checksum = 0
    try:
        with open(path, "rb", buffering=0) as file:
            for offset, size in (*samples, (tail, length - tail)):
                checksum = zlib.crc32(read_at(file.fileno(), offset, size), checksum)
    except OSError:
        return None
    return checksum
