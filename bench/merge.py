"""How the time of a three-way merge grows with the length of the file."""

import time
from functools import partial
from typing import NamedTuple

from bench.harness import against_a_tenth
from grokview.store.files.merge import merge

_LINES = 200_000
_CHANGE_EVERY = 500  # lines
_REPEAT_EVERY = 50  # lines


class _Versions(NamedTuple):
    base: bytes
    ours: bytes
    theirs: bytes
    merged: bytes


def _versions(line_count, repeated):
    """Return a file and two edits of it, whose changes take turns."""
    period = _REPEAT_EVERY if repeated else line_count
    base = [b"line %d\n" % (number % period) for number in range(line_count)]
    ours = list(base)
    theirs = list(base)
    merged = list(base)
    for change, at in enumerate(range(_CHANGE_EVERY // 2, line_count, _CHANGE_EVERY)):
        side = ours if change % 2 == 0 else theirs
        side[at] = b"change %d\n" % change
        merged[at] = side[at]
    return _Versions(
        base=b"".join(base), ours=b"".join(ours), theirs=b"".join(theirs), merged=b"".join(merged)
    )


def _time_merge(versions):
    began = time.perf_counter()
    merged = merge(versions.base, versions.ours, versions.theirs)
    elapsed = time.perf_counter() - began
    if merged != versions.merged:
        raise RuntimeError("The merge was refused or wrong, so its time means nothing.")
    return elapsed


def against_a_shorter_file(runs):
    for kind, repeated in (("unique", False), ("repeated", True)):
        large = partial(_time_merge, _versions(_LINES, repeated))
        small = partial(_time_merge, _versions(_LINES // 10, repeated))
        against_a_tenth(f"Merge of {_LINES:,} {kind} lines", large, small, target=10, runs=runs)
