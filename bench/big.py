"""One very long session."""

import contextlib
import json
import os
import shutil
import time

from bench.harness import compared, medians


def peak_memory(terminal):
    """Return the peak resident memory in MB of the program and its children."""
    kibibytes = 0
    for process in terminal.processes():
        with open(f"/proc/{process.pid}/status") as status:
            for line in status:
                if line.startswith("VmHWM"):
                    _name, amount, _unit = line.split()
                    kibibytes += int(amount)
    return kibibytes * 1024 / 1e6


@contextlib.contextmanager
def restored(subject):
    """Put the store back afterwards: grok rewrites a session by opening it, and forks add more."""
    folder = subject.session.folder
    spare = subject.home / "spare"
    shutil.rmtree(spare, ignore_errors=True)
    shutil.copytree(folder, spare)
    os.sync()
    try:
        yield
    finally:
        for session in folder.parent.glob("*/"):
            shutil.rmtree(session)
        spare.rename(folder)


class Big:
    """Each measure returns seconds."""

    def __init__(self, subject, terminal):
        self.subject = subject
        self.terminal = terminal
        self.id = subject.session.id
        # Both are in MB, from the last time that the session was opened.
        self.our_memory = None
        self.grok_memory = None

    def open(self):
        self.subject.clear_cache()
        began = self.subject.open(self.terminal, "open", self.id)
        elapsed = self.terminal.wait_for("replymark0") - began
        self.terminal.press("g")  # it reaches the top once the whole log is indexed
        self.terminal.wait_for("system prompt")
        self.our_memory = peak_memory(self.terminal)
        self.terminal.stop()
        return elapsed

    def open_in_grok(self):
        subject = self.subject
        with restored(subject):
            argv = [subject.rig.binary, "--resume", self.id]
            began = self.terminal.start(argv, subject.session.cwd, subject.env)
            elapsed = self.terminal.wait_for("replymark0") - began
            self.grok_memory = peak_memory(self.terminal)
            self.terminal.stop()
        return elapsed

    def fork(self):
        self.subject.clear_cache()
        os.sync()
        elapsed = self.subject.grokview("fork", self.id, "--json")
        fork_id = json.loads(self.subject.output)["id"]
        shutil.rmtree(self.subject.session.folder.with_name(fork_id))
        return elapsed

    def fork_in_grok(self):
        """Time only the request, to an agent that is already running."""
        with restored(self.subject), self.subject.rig.agent() as agent:
            began = time.perf_counter()
            agent.fork(self.id, self.subject.session.cwd)
            return time.perf_counter() - began

    def preview(self):
        self.subject.clear_cache()
        before = str(self.subject.turns - 1)
        return self.subject.grokview("rewind", self.id, "--before", before, expect="restore")

    def export(self):
        self.subject.clear_cache()
        return self.subject.grokview("export", self.id, expect="replymark0")

    def export_in_grok(self):
        return self.subject.run(self.subject.rig.binary, "export", self.id, expect="replymark0")

    def against_grok(self, runs):
        with self.subject.rig:
            opened, loaded, preview = medians(runs, self.open, self.open_in_grok, self.preview)
            compared(
                "Open, cold, until the last reply shows",
                opened,
                "`grok --resume`",
                loaded,
                target=0.15,
            )
            compared(
                "Peak memory, open and fully indexed",
                self.our_memory,
                "grok",
                self.grok_memory,
                target=0.25,
                unit="MB",
            )
            compared("Rewind preview, cold", preview, "`grok --resume`", loaded, target=0.3)
            ours, theirs = medians(runs, self.fork, self.fork_in_grok)
            compared("Fork, cold", ours, "grok's fork request", theirs, target=0.5)
            ours, theirs = medians(runs, self.export, self.export_in_grok)
            compared("Export as Markdown, cold", ours, "`grok export`", theirs, target=0.15)
