"""The two programs of a trial: grok as an agent, and grokview as a command."""

import json
import os
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from tests.rig.grok import Agent, Rig
from tests.rig.model import Json
from tests.soak.findings import Kind, Report
from tests.soak.sessions import Session

_SECONDS_TO_LET_GO = 0.15  # grok answers a close before it has let go of the session
_SECONDS_FOR_GROKVIEW = 300
_PASSED_TO_GROKVIEW = ("HOME", "GROK_HOME", "PATH", "LANG", "TERM")


class Grok:
    """One grok process, which is started, and given sessions, as they are needed."""

    def __init__(self, rig: Rig, cwd: Path) -> None:
        self._rig = rig
        self._cwd = cwd
        self._agent: Agent | None = None
        self._loaded: set[str] = set()

    def new_session(self) -> str:
        session_id = self._running().new_session(self._cwd)
        self._loaded.add(session_id)
        return session_id

    def holding(self, session: Session) -> Agent:
        """Return the agent, with a session loaded."""
        agent = self._running()
        if session.id not in self._loaded:
            agent.load(session.id, self._cwd)
            self._loaded.add(session.id)
        return agent

    def close(self, session: Session) -> None:
        if session.id in self._loaded:
            self._running().request("session/close", sessionId=session.id)
            self._loaded.remove(session.id)
            time.sleep(_SECONDS_TO_LET_GO)

    def kill(self) -> None:
        if self._agent:
            self._agent.process.kill()
            self._agent.process.wait()
        self._agent = None
        self._loaded.clear()

    def _running(self) -> Agent:
        if self._agent is None:
            self._agent = self._rig.agent()
        return self._agent


@dataclass(frozen=True)
class Answer:
    """What a grokview command printed, and how it ended."""

    status: int
    json: Json
    errors: str

    @property
    def was_applied(self) -> bool:
        return bool(self.json.get("applied"))

    def warns_of(self, *phrases: str) -> bool:
        return any(phrase in warning for warning in self.json["warnings"] for phrase in phrases)


class Grokview:
    """grokview's command line. The variable GROKVIEW names another command to test."""

    def __init__(self, rig: Rig, cwd: Path, report: Report) -> None:
        self._cwd = cwd
        self._report = report
        self._env = {name: rig.env[name] for name in _PASSED_TO_GROKVIEW}
        override = shlex.split(os.environ.get("GROKVIEW", ""))
        self._command = override or [sys.executable, "-m", "grokview"]

    def rewind(self, session: Session, before: int, mode: str, on_conflict: str) -> Answer:
        options = ["--before", str(before), "--mode", mode, "--on-conflict", on_conflict]
        return self._run("rewind", session.id, *options, "--yes")

    def undo(self, session: Session) -> Answer:
        return self._run("undo", session.id, "--yes")

    def fork(self, session: Session, before: int, *options: str) -> Answer:
        return self._run("fork", session.id, "--before", str(before), *options)

    def checkpoints(self, action: str) -> Answer:
        return self._run("checkpoints", action)

    def _run(self, *arguments: str) -> Answer:
        done = subprocess.run(
            [*self._command, *arguments, "--json"],
            env=self._env,
            cwd=self._cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=_SECONDS_FOR_GROKVIEW,
        )
        if "Traceback" in done.stderr:
            self._report.find(Kind.CRASH, action=shlex.join(arguments), errors=done.stderr)
        return Answer(done.returncode, json.loads(done.stdout or "{}"), done.stderr)
