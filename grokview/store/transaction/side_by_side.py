"""Writes many files side by side, so that the disk can sync them together."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from grokview.store.model.progress import Progress, unreported

MOST_IN_TURN = 64  # files; so few are written one after another
_THREADS = 32

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def write_each(
    write: Callable[[_Item], _Result], items: Sequence[_Item], progress: Progress = unreported
) -> list[_Result]:
    """Return the results in order. However it ends, no write goes on afterwards."""
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and readers need none

    pool = ThreadPoolExecutor(_THREADS)
    results = []
    try:
        coming = pool.map(write, items) if len(items) > MOST_IN_TURN else map(write, items)
        for result in coming:
            results.append(result)
            progress(len(results) / (len(items) + 1))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
