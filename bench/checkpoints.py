"""What the hook costs, in CPU time, beside Python's own start and `git status`."""

import json
import os
import resource
import shutil
import subprocess
import sys
import time
from contextlib import closing

from bench.harness import compared, medians
from bench.trees import make_tree
from grokview.store.checkpoints.events import MODULE
from grokview.store.checkpoints.layout import total_bytes
from grokview.store.checkpoints.reader import Checkpoints

_PYTHON = (sys.executable, "-E", "-P")  # as the hook's file has it
_CHANGED_FILES = 10
_QUICK_RUNS = 3  # times as many as for the other parts, since these are so short
_FIRST_RUNS = {1000: 5, 10_000: 3}
_SETTLE_SECONDS = 0.05  # a file that is newer than a tick of the clock is read again next time


class Tree:
    def __init__(self, data, file_count):
        self.file_count = file_count
        self.home = data / f"tree{file_count}"
        self.top = self.home / "project"
        self.grok_home = self.home / ".grok"
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        make_tree(self.top, file_count, self.env)
        self.files = sorted(self.top.rglob("*.c"))
        self.edited = self.files[:: file_count // _CHANGED_FILES][:_CHANGED_FILES]

    def cpu(self, *argv, given=b""):
        """Return the CPU time of a whole process, with its children."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            argv, cwd=self.top, env=self.env, input=given, stdout=subprocess.DEVNULL, check=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def python(self):
        return self.cpu(*_PYTHON, "-c", "import json")

    def status(self):
        return self.cpu("git", "status")

    def hook(self, event):
        payload = {"hookEventName": event, "workspaceRoot": str(self.top), "toolUseId": "call"}
        return self.cpu(*_PYTHON, "-m", MODULE, self.grok_home, given=json.dumps(payload).encode())

    def first(self):
        shutil.rmtree(self.grok_home, ignore_errors=True)
        for path in self.files:
            path.read_bytes()  # into the system's cache, as for every other measurement
        return self.hook("session_start")

    def unchanged(self):
        return self.checkpoint(expected_changes=0)

    def changed(self):
        """Add a line to ten files, and put them back afterwards."""
        originals = {path: path.read_bytes() for path in self.edited}
        try:
            for path, original in originals.items():
                path.write_bytes(b"/* %d */\n" % time.time_ns() + original)
            return self.checkpoint(expected_changes=_CHANGED_FILES)
        finally:
            for path, original in originals.items():
                path.write_bytes(original)
            time.sleep(_SETTLE_SECONDS)
            self.hook("pre_tool_use")

    def checkpoint(self, expected_changes):
        with closing(Checkpoints(self.grok_home, str(self.top))) as checkpoints:
            last = checkpoints.marks()[-1]
            seconds = self.hook("post_tool_use")
            _, new = checkpoints.marks(start=last.number)
            if len(checkpoints.changes(last, new)) != expected_changes:
                raise RuntimeError("The checkpoint is wrong, so its time means nothing.")
        return seconds

    def packed_bytes(self):
        return sum(path.stat().st_size for path in (self.top / ".git/objects/pack").iterdir())


def against_git(data, file_count, runs):
    tree = Tree(data, file_count)
    name = f"{file_count:,} files"
    time.sleep(1)  # until then git, too, reads the newest files again each time
    tree.status()
    (first,) = medians(_FIRST_RUNS.get(file_count, 1), tree.first)
    stored = total_bytes(tree.grok_home)
    tree.hook("pre_tool_use")
    ours, python, status = medians(runs * _QUICK_RUNS, tree.unchanged, tree.python, tree.status)
    compared(f"{name}, nothing changed", ours, "P + 1.5 S", python + 1.5 * status, target=1)
    ours, python = medians(runs, tree.changed, tree.python)
    compared(f"{name}, ten changed", ours, "3 P + 2 S", 3 * python + 2 * status, target=1)
    compared(f"{name}, the first", first, "S", status, target=50)
    packed = tree.packed_bytes()
    compared(f"{name}, disk", stored / 1e6, "git's pack", packed / 1e6, target=1.1, unit="MB")
