"""The picker: its keys, and what it costs to leave it open while agents run."""

import contextlib
import json
import os
import statistics
import subprocess
import time

from bench.data import text, update_line
from bench.harness import bounded
from bench.response import key_times
from grokview.store import Store
from grokview.store.model.clock import rfc3339

_AGENTS = 8
_TICK = 0.1  # seconds between two chunks of a reply
_TICKS_A_STEP = 30  # a reply, then a command
_STEPS_A_TURN = 4
_SETTLING_SECONDS = 12  # in which the picker reads its first screen and this week's costs
_MEASURED_SECONDS = 30


class Agent:
    """Writes what a running grok does, while a process holds its session open."""

    def __init__(self, session, phase):
        self._session = session
        self._ticks = phase
        self._call = ""
        self._log = session.directory / "updates.jsonl"
        self._summary = session.directory / "summary.json"
        self._events = session.directory / "events.jsonl"
        self._log_size = self._log.stat().st_size
        self._old_summary = self._summary.read_text()
        with self._events.open("ab") as events:
            self._holder = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=events)

    def close(self):
        self._holder.communicate()
        self._events.unlink()
        os.truncate(self._log, self._log_size)
        self._summary.write_text(self._old_summary)

    def event(self, kind, **fields):
        with self._events.open("a") as events:
            events.write(json.dumps({"ts": rfc3339(time.time()), "type": kind, **fields}) + "\n")

    def _record(self, kind, **fields):
        meta = {"agentTimestampMs": int(time.time() * 1000) + 1}
        with self._log.open("a") as log:
            log.write(update_line(self._session.id, kind, meta=meta, **fields))

    def start_command(self, command):
        self._call = f"live{self._ticks}"
        tool = "run_terminal_command"
        self.event("tool_started", tool_name=tool)
        self._record("tool_call", toolCallId=self._call, title=tool, rawInput={"command": command})

    def tick(self):
        step, moment = divmod(self._ticks, _TICKS_A_STEP)
        self._ticks += 1
        if moment == 0:
            self._begin_step(is_new_turn=step % _STEPS_A_TURN == 0)
        elif moment < _TICKS_A_STEP // 2:
            self._record("agent_message_chunk", content=text("and so on "))
        elif moment == _TICKS_A_STEP // 2:
            self.start_command(f"pytest -q test_{step}.py")

    def _begin_step(self, is_new_turn):
        if self._call:
            self._record("tool_call_update", toolCallId=self._call, status="completed")
        if is_new_turn:
            self._record("turn_completed", stop_reason="end_turn")
            self._record("user_message_chunk", content=text("Go on"))
        self.event("loop_started")
        now = rfc3339(time.time())
        summary = json.loads(self._old_summary) | {"updated_at": now, "last_active_at": now}
        unfinished = self._summary.with_suffix(".tmp")
        unfinished.write_text(json.dumps(summary))
        unfinished.replace(self._summary)


def _run(agents, seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        for agent in agents:
            agent.tick()
        time.sleep(_TICK)


def _cpu_seconds(terminal):
    """Count the helpers too, whether they have ended or not."""
    times = [process.cpu_times() for process in terminal.processes()]
    return sum(one.user + one.system + one.children_user + one.children_system for one in times)


def keys(subject, terminal):
    subject.open(terminal, cwd=subject.home)
    terminal.wait_for("#7 promptmark")
    times = key_times(terminal, "j" * 90 + "k" * 30)
    bounded("Move in the picker, median", statistics.median(times), 0.016)
    terminal.stop()


def with_agents(subject, terminal):
    sessions = Store(subject.rig.env["GROK_HOME"]).sessions()[:_AGENTS]
    with contextlib.ExitStack() as stack:
        agents = [
            stack.enter_context(contextlib.closing(Agent(session, phase=4 * number)))
            for number, session in enumerate(sessions)
        ]
        subject.open(terminal, cwd=subject.home)
        _run(agents, _SETTLING_SECONDS)
        terminal.wait(lambda screen: screen.count("● ") == _AGENTS)
        before = _cpu_seconds(terminal)
        _run(agents, _MEASURED_SECONDS)
        share = 100 * (_cpu_seconds(terminal) - before) / _MEASURED_SECONDS
        bounded("An open picker with eight agents at work, share of a core", share, 3, "%")
        waits = []
        for number, agent in enumerate(agents, 1):
            time.sleep(0.05 * number)  # so that each falls at another moment between two polls
            began = time.perf_counter()
            agent.start_command("rm -rf build")
            agent.event("permission_requested", tool_name="run_terminal_command")
            waits.append(terminal.wait_for(f"◆ {number} need") - began)
        bounded("A permission asked, until on screen, longest", max(waits), 1)
        terminal.stop()
