"""What one turn costs in a session that has been opened before, whatever its size."""

import shutil
import sys
import time
from functools import partial

from bench.big import peak_memory, restored
from bench.data import text
from bench.harness import PROGRAMS, against_a_tenth, bounded
from bench.response import append_record, open_timeline

_TARGET = 1.5  # times the cost at a tenth of the size
_MOST_MEMORY = 150  # MB
# A child starts with its parent's peak memory, so a small parent has to start it.
_MEASURING = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class LastTurn:
    """Each measure returns seconds, or MB."""

    def __init__(self, subject, terminal):
        self.subject = subject
        self.terminal = terminal
        self.last = subject.turns - 1
        self.screen_memory = None  # from the last preview on screen
        self._rewind = ("rewind", subject.session.id, "--before", str(self.last))

    def open_once(self):
        self.subject.clear_cache()
        open_timeline(self.subject, self.terminal)
        self.terminal.stop()

    def preview(self):
        return self.subject.grokview(*self._rewind, expect="restore")

    def preview_after_growth(self):
        append_record(self.subject, "agent_message_chunk", content=text("replymark0"))
        return self.preview()

    def diff(self):
        arguments = ("diff", self.subject.session.id, "--prompts", str(self.last))
        return self.subject.grokview(*arguments, expect="@@")

    def preview_on_screen(self):
        elapsed = self._time_key("r", f"before #{self.last}")
        self.screen_memory = peak_memory(self.terminal)
        self.terminal.stop()
        return elapsed

    def diff_on_screen(self):
        elapsed = self._time_key("d", f".py · #{self.last} ")
        self.terminal.stop()
        return elapsed

    def _time_key(self, key, shown):
        open_timeline(self.subject, self.terminal)
        time.sleep(0.5)
        began = self.terminal.press(key)
        return self.terminal.wait_for(shown) - began

    def cold_memory(self):
        self.subject.clear_cache()
        return self._memory_of(*self._rewind)

    def applying_memory(self):
        """It is undone afterwards, so that the workspace is as it was too."""
        memory = self._memory_of(*self._rewind, "--yes")
        self.subject.grokview("undo", self.subject.session.id, "--yes")
        shutil.rmtree(self.subject.home / ".local/state/grokview")
        return memory

    def _memory_of(self, *arguments):
        self.subject.run(sys.executable, "-c", _MEASURING, PROGRAMS / "grokview", *arguments)
        return int(self.subject.output) * 1024 / 1e6


def against_a_shorter_session(huge, big, runs):
    huge.open_once()
    big.open_once()
    for work, measure in (
        ("Rewind preview of the last turn, opened before", LastTurn.preview),
        ("`diff` of the last turn", LastTurn.diff),
        ("`r` on the last turn, until the preview shows", LastTurn.preview_on_screen),
        ("`d` on the last turn, until its diff shows", LastTurn.diff_on_screen),
    ):
        against_a_tenth(work, partial(measure, huge), partial(measure, big), _TARGET, runs)
    bounded("Peak memory of `r`, with 300 MB of points", huge.screen_memory, _MOST_MEMORY, "MB")
    bounded("Peak memory of a rewind preview, cold", huge.cold_memory(), _MOST_MEMORY, "MB")
    with restored(huge.subject), restored(big.subject):
        work = "Rewind preview, after the session has grown"
        against_a_tenth(work, huge.preview_after_growth, big.preview_after_growth, _TARGET, runs)
        bounded("Peak memory of applying it", huge.applying_memory(), _MOST_MEMORY, "MB")
