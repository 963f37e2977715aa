"""When a scan has to stop, and leave the rest to the next."""

import time

from grokview.store.checkpoints.problems import OutOfTimeError


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def check(self) -> None:
        if not self.seconds_left:
            raise OutOfTimeError
