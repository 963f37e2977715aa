"""What every measurement shares: a store with its scratch home, and the table of results."""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench.data import SessionWriter, make_store
from tests.rig.grok import Rig

PROGRAMS = Path(sys.executable).parent


class Subject:
    """A generated store. Every program runs with this directory as its home."""

    def __init__(self, home, sessions, turns, eventful=False, padding=0, writer=SessionWriter):
        self.home = home
        self.sessions = sessions
        self.turns = turns
        self.session = make_store(home, sessions, turns, eventful, padding, writer)
        self.rig = Rig(home)
        self.env = {**self.rig.env, "COLORTERM": "truecolor"}
        self.output = b""  # of the last program that was run

    def clear_cache(self, program="grokview"):
        shutil.rmtree(self.home / ".cache" / program, ignore_errors=True)

    def run(self, *argv, expect=""):
        """Return the seconds that a whole process takes. It must succeed, and print `expect`."""
        began = time.perf_counter()
        done = subprocess.run(argv, cwd=self.session.cwd, env=self.env, capture_output=True)
        elapsed = time.perf_counter() - began
        if done.returncode or expect.encode() not in done.stdout:
            raise RuntimeError(f"{argv} gave {done.stdout[-300:]} {done.stderr[-300:]}")
        self.output = done.stdout
        return elapsed

    def grokview(self, *arguments, expect=""):
        return self.run(PROGRAMS / "grokview", *arguments, expect=expect)

    def open(self, terminal, *arguments, cwd=None):
        """Start grokview in the terminal, and return the moment of the start."""
        argv = [str(PROGRAMS / "grokview"), *arguments]
        return terminal.start(argv, cwd or self.session.cwd, self.env)


def medians(runs, *measures):
    """Return each measure's median. They take turns, so that a busy moment affects all alike."""
    results = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def _shown(value, unit):
    if unit == "s":
        return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.2f} s"
    return f"{value:.1f}%" if unit == "%" else f"{value:.0f} MB"


def heading(title):
    print(f"\n### {title}\n")
    print("| Work | grokview | Against | Ratio | Target | |\n|---|---|---|---|---|---|")


def compared(work, ours, peer_name, peer, target, unit="s"):
    """Print a row whose target is the greatest ratio of ours to the peer's."""
    ratio = ours / peer
    cells = [
        _shown(ours, unit),
        f"{peer_name}: {_shown(peer, unit)}",
        f"{ratio:.2f}x",
        f"{target}x",
    ]
    _row(work, cells, is_met=ratio <= target)


def against_a_tenth(work, measure_large, measure_small, target, runs):
    """Measure the same work at two sizes, and print a row that compares them."""
    large, small = medians(runs, measure_large, measure_small)
    compared(work, large, "a tenth of it", small, target)


def bounded(work, ours, target, unit="s"):
    """Print a row whose target is the greatest value."""
    _row(work, [_shown(ours, unit), "", "", _shown(target, unit)], is_met=ours <= target)


def _row(work, cells, is_met):
    verdict = "met" if is_met else "**missed**"
    print(f"| {' | '.join([work, *cells, verdict])} |", flush=True)
