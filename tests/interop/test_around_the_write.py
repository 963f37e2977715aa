"""grok starts, or grokview is killed, while a rewind is being written."""

import contextlib
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.interop.steps import wait_until
from tests.interop.world import LINES, OK, edit_line_2
from tests.support import fake_program

GROKVIEW = [sys.executable, "-m", "grokview"]
EDITED = LINES.replace("line 2\n", "two\n")
REFUSED = 3

# Each moment is a pattern for the system call that grokview has just made.
TOO_EARLY_FOR_GROK = {
    "the first sync": r"fsync\(",
    "a new file is staged": r"fsync\(.*/work/[^/]*\.tmp>",
    "the log has its marker": r"fsync\(.*/updates\.jsonl>",
    "the file is replaced": r'rename.*/a\.py"',
    "the summary is replaced": r'rename.*/summary\.json"',
}
ALL_IS_REPLACED = {
    "the chat history is replaced": r'rename.*/chat_history\.jsonl"',
    "the workspace is synced": r"fsync\(.*/work>",
}


class SteppedRewind:
    """A rewind to before prompt 1. strace stops it after each sync and each rename."""

    def __init__(self, world, session):
        self._trace = world.home / "trace"
        self._trace.touch()
        self._stops_passed = 0
        # With -D, strace runs aside, and the process that we start is grokview itself.
        strace = ["strace", "-D", "-y", "-o", self._trace, "-e", "trace=fsync,/^rename"]
        strace += ["-e", "inject=fsync,/^rename:signal=STOP"]
        self._process = subprocess.Popen(
            [*strace, *GROKVIEW, "rewind", session, "--before", "1", "--yes"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run_until(self, pattern):
        """Leave grokview stopped after the first call that matches."""
        while self._wait_for_stop():
            if re.search(pattern, self._trace.read_text()):
                return
            self._go_on()
        pytest.fail(f"grokview made no call like {pattern}: {self._process.stderr.read()}")

    def finish(self):
        """Return the exit code and the messages."""
        while self._wait_for_stop():
            self._go_on()
        return self._process.returncode, self._process.stderr.read()

    def kill(self):
        self._process.kill()
        self._process.wait()
        self._process.stderr.close()

    def _wait_for_stop(self):
        """Return False if grokview has exited instead."""
        wait_until(lambda: self._is_stopped() or self._process.poll() is not None)
        return self._process.poll() is None

    def _is_stopped(self):
        return self._trace.read_text().count("stopped by SIGSTOP") > self._stops_passed

    def _go_on(self):
        self._stops_passed += 1
        self._process.send_signal(signal.SIGCONT)


@contextlib.contextmanager
def rewind_stopped_at(moment, world, session):
    """Yield the stopped rewind. If it has not finished by the end of the block, it is killed."""
    rewind = SteppedRewind(world, session)
    try:
        rewind.run_until(moment)
        yield rewind
    finally:
        rewind.kill()


def record(world, *names):
    """Record a turn to keep, and one that edits the files."""
    world.commit_project(dict.fromkeys(names, LINES))
    with world.new_session() as (agent, session):
        agent.prompt(session, "Kept", OK)
        agent.prompt(session, "DROPPED", [edit_line_2(name) for name in names], OK)
    return session


def waits_for_the_lock(agent):
    """grok opens a session's events, but cannot finish loading while the summary is locked."""
    names = {Path(file.path).name for file in psutil.Process(agent.process.pid).open_files()}
    return names >= {"events.jsonl", "summary.json.lock"}


def open_in_grok_at(moment, world, session):
    """Open the session during a rewind, then prompt. Return grokview's exit code and messages."""
    with world.rig.agent() as agent, rewind_stopped_at(moment, world, session) as rewind:
        cwd = str(world.workspace)
        finish_loading = agent.begin("session/load", sessionId=session, cwd=cwd, mcpServers=[])
        wait_until(lambda: waits_for_the_lock(agent))
        outcome = rewind.finish()
        finish_loading()
        agent.prompt(session, "Next", OK)
    return outcome


def model_has(prompt, rig):
    return prompt in json.dumps(rig.model.last_input())


@pytest.mark.parametrize("moment", TOO_EARLY_FOR_GROK)
def test_a_rewind_is_rolled_back_if_grok_opens_the_session(moment, world, rig, store):
    session = record(world, "a.py")
    edited = world.files()
    code, messages = open_in_grok_at(TOO_EARLY_FOR_GROK[moment], world, session)
    assert code == REFUSED, messages
    assert "grok opened the session" in messages
    assert world.files() == edited
    assert model_has("Kept", rig)
    assert model_has("DROPPED", rig)
    assert store.read(store.find(session)).prompt_count == 3


@pytest.mark.parametrize("moment", ALL_IS_REPLACED)
def test_a_rewind_stands_if_grok_opens_the_session_once_all_is_replaced(moment, world, rig, store):
    session = record(world, "a.py")
    code, messages = open_in_grok_at(ALL_IS_REPLACED[moment], world, session)
    assert code == 0, messages
    assert world.text("a.py") == LINES
    assert model_has("Kept", rig)
    assert not model_has("DROPPED", rig)
    assert store.read(store.find(session)).prompt_count == 2


def test_resume_rolls_back_a_killed_rewind_before_it_starts_grok(world, home):
    session = record(world, "a.py", "b.py")
    edited = world.files()
    with rewind_stopped_at(r'rename.*/[ab]\.py"', world, session) as rewind:
        rewind.kill()
    assert {world.text("a.py"), world.text("b.py")} == {LINES, EDITED}

    fake_program(home / "bin", "grok", "cat a.py b.py > ~/seen")
    subprocess.run([*GROKVIEW, "resume", session], stdin=subprocess.DEVNULL, check=True)
    assert (home / "seen").read_text() == EDITED + EDITED
    assert world.files() == edited
