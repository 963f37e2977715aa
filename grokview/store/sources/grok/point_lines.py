"""Scans `rewind_points.jsonl` for where each point lies, without loading its snapshots."""

import sys
from pathlib import Path
from typing import Any

import msgspec

from grokview.store.disk.lines import DECODE_ERRORS, fault, is_blank, parse, read_lines
from grokview.store.disk.values import as_dict, as_index
from grokview.store.model.clock import parse_time
from grokview.store.model.progress import Slices
from grokview.store.sources.grok.snapshots import CARRIED_FIELD

_SLICE_BYTES = 1 << 19


class PointLine(msgspec.Struct, array_like=True, gc=False):
    start: int
    end: int
    index: int | None = None  # the number of its prompt, as stored; None if it is damaged
    created_ms: float = 0
    paths: tuple[str, ...] = ()  # of the files that it has snapshots of
    has_carried_pairs: bool = False  # a rewind of ours has put later turns' snapshots in it
    fault: str = ""


class _Skimmed(msgspec.Struct):
    prompt_index: Any = None
    created_at: Any = None
    after_snapshots: dict[str, msgspec.Raw] = {}
    carried: msgspec.Raw = msgspec.field(name=CARRIED_FIELD, default=msgspec.Raw())


_skim = msgspec.json.Decoder(_Skimmed).decode


class PointLines:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.ended: list[PointLine] = []
        self.size = 0  # the offset after the last newline
        self._unended: list[PointLine] = []  # what follows that, which may still grow

    def all(self) -> list[PointLine]:
        return self.ended + self._unended

    def scan(self) -> Slices:
        """Take in the lines that have been appended."""
        self._unended = []
        if not self.path.exists():
            return
        total = max(1, self.path.stat().st_size)
        pause_at = self.size + _SLICE_BYTES
        for start, end, line in read_lines(self.path, self.size):
            found = [] if is_blank(line) else [_point_line(start, end, line)]
            if line is not None and not line.endswith(b"\n"):
                self._unended = found
                return
            self.ended += found
            self.size = end
            if end >= pause_at:
                pause_at = end + _SLICE_BYTES
                yield min(1.0, end / total)


def _point_line(start: int, end: int, line: bytes | None) -> PointLine:
    try:
        skimmed = _skim(line or b"")
        index = as_index(skimmed.prompt_index)
        created_at = skimmed.created_at
        has_carried = len(skimmed.carried) > 0
        paths = list(skimmed.after_snapshots)
    except DECODE_ERRORS:
        data = parse(line) or {}
        index = as_index(data.get("prompt_index"))
        created_at = data.get("created_at")
        has_carried = CARRIED_FIELD in data
        paths = list(as_dict(data.get("after_snapshots")))
    if index is None:
        return PointLine(start, end, fault=fault(line))
    created = parse_time(created_at) or 0
    return PointLine(start, end, index, created * 1000, tuple(map(sys.intern, paths)), has_carried)
