"""The time of the demo's sessions."""

import time

MINUTES_PER_DAY = 24 * 60

_SECONDS_PER_READING = 0.01


class Clock:
    """Starts in the past, and advances by as long as each step would have taken."""

    def __init__(self, minutes_ago: float) -> None:
        self._now = time.time() - 60 * minutes_ago

    def __call__(self) -> float:
        self._now += _SECONDS_PER_READING
        return self._now

    def wait(self, seconds: float) -> None:
        self._now += seconds
