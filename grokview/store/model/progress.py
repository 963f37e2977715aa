"""How long work reports on itself."""

from collections.abc import Callable, Iterator

# Called with the share done, from 0 to 1. It may raise, to cancel.
Progress = Callable[[float], None]

# Work cut into steps of a millisecond or two, so that an event loop can interleave it.
Slices = Iterator[float]


def unreported(_share: float) -> None:
    """The progress of work that nobody watches."""


def finish(steps: Slices, progress: Progress = unreported) -> None:
    for share in steps:
        progress(share)


def between(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one phase of a larger job."""
    return lambda share: progress(start + share * (end - start))
