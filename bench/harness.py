"""What every measurement shares: a store with its scratch home, and the table of results."""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench.data import make_store
from tests.rig.grok import Rig

PROGRAMS = Path(sys.executable).parent


class Subject:
    """A generated store. Every program runs with this directory as its home."""

    def __init__(self, home, sessions, turns, eventful=False):
        self.home, self.sessions, self.turns = home, sessions, turns
        self.session = make_store(home, sessions, turns, eventful)
        self.rig = Rig(home)
        self.env = {**self.rig.env, "COLORTERM": "truecolor"}

    def forget(self, name="grokview"):
        shutil.rmtree(self.home / ".cache" / name, ignore_errors=True)

    def run(self, *argv, expect=""):
        """Seconds for a whole process."""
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
        argv = [str(PROGRAMS / "grokview"), *arguments]
        return terminal.start(argv, cwd or self.session.cwd, self.env)


def medians(runs, *measures):
    """The measures take turns, so that a busy moment falls on all alike."""
    results = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def _shown(value, unit):
    if unit == "s":
        return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.2f} s"
    return f"{value:.1f}%" if unit == "%" else f"{value:.0f} MB"


def heading(title):
    print(f"\n### {title}\n")
    print("| Work | grokview | Against | Ratio | Target | |\n|---|---|---|---|---|---|")


def compared(work, ours, peer_name, peer, most, unit="s"):
    cells = [
        _shown(ours, unit),
        f"{peer_name}: {_shown(peer, unit)}",
        f"{ours / peer:.2f}x",
        f"{most}x",
    ]
    _row(work, cells, ours / peer <= most)


def bounded(work, ours, most, unit="s"):
    _row(work, [_shown(ours, unit), "", "", _shown(most, unit)], ours <= most)


def _row(work, cells, holds):
    print(f"| {' | '.join([work, *cells, 'met' if holds else '**missed**'])} |", flush=True)
