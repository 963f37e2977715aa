"""How long work reports on itself."""

from collections.abc import Callable, Iterator

# Called with the share done, from 0 to 1. It may raise, to cancel.
Progress = Callable[[float], None]

# Work that yields its share done every millisecond or two, for an event loop to interleave.
Slices = Iterator[float]


def unreported(_share: float) -> None:
    """Ignore the progress of work that nobody watches."""


def finish(slices: Slices, progress: Progress = unreported) -> None:
    """Run all the slices, without a pause."""
    for share in slices:
        progress(share)


def between(progress: Progress, start: float, end: float) -> Progress:
    """Return a `Progress` for one phase, which fills `start` to `end` of the whole."""
    return lambda share: progress(start + share * (end - start))
