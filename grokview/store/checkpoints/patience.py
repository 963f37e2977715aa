"""How long one run of the hook may take."""

import time

from grokview.store.checkpoints.problems import OutOfTimeError


class Patience:
    def __init__(self, seconds: float) -> None:
        self._began = time.monotonic()
        self._end = self._began + seconds

    @property
    def seconds_spent(self) -> float:
        return time.monotonic() - self._began

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def cut_to(self, seconds: float) -> None:
        """Allow no more than this in all."""
        self._end = min(self._end, self._began + seconds)

    def allow(self, seconds: float) -> None:
        """Allow at least this from now."""
        self._end = max(self._end, time.monotonic() + seconds)

    def check(self) -> None:
        if not self.seconds_left:
            raise OutOfTimeError
