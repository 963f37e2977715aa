"""A pretend agent: it records what it is told to, and really edits the workspace."""

import time
from pathlib import Path

from grokview.store import Call, Recording, Store

_SYSTEM_PROMPT = (
    "You are a coding agent in the user's terminal.\n\nRead before you edit, make the smallest "
    "change that solves the problem, and run the project's tests before you say that it is done."
)
_SECONDS_PER_STEP = 0.9
_DOLLARS_PER_TOKEN = 2e-6


class Clock:
    """Starts in the past, and advances whenever it is read."""

    def __init__(self, minutes_ago: float) -> None:
        self._now = time.time() - 60 * minutes_ago

    def __call__(self) -> float:
        self._now += _SECONDS_PER_STEP
        return self._now


class Agent:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._root = Path(recording.session.cwd)
        self._tokens = 9_000

    @classmethod
    def begin(cls, store: Store, cwd: Path, title: str, clock: Clock | None) -> "Agent":
        agent = cls(
            store.record(cwd, title=title, system_prompt=_SYSTEM_PROMPT, clock=clock or time.time)
        )
        if (cwd / "AGENTS.md").exists():
            agent.recording.inject((cwd / "AGENTS.md").read_text(), "project_instructions")
        return agent

    def ask(self, text: str, reason: str | None = None) -> None:
        self.recording.prompt(text, reason=reason)

    def _call(self, tool: str, thought: str, **arguments: object) -> Call:
        call = Call.of(tool, **arguments)
        self._tokens += 1_300
        self.recording.respond(thought=thought, calls=[call])
        return call

    def read(self, path: str, thought: str = "") -> None:
        call = self._call("read_file", thought, target_file=path)
        self.recording.tool_result(call, self._text(path))

    def _text(self, path: str) -> str:
        return (self._root / path).read_text() if (self._root / path).exists() else ""

    def edit(self, path: str, old: str, new: str, thought: str = "") -> None:
        call = self._call("search_replace", thought, file_path=path, old_string=old, new_string=new)
        self._write(call, path, self._text(path).replace(old, new, 1))

    def create(self, path: str, content: str, thought: str = "") -> None:
        self._write(self._call("write", thought, file_path=path, content=content), path, content)

    def _write(self, call: Call, path: str, content: str) -> None:
        with self.recording.editing(call, path):
            (self._root / path).write_text(content)
        self.recording.tool_result(call, f"Wrote {path}.")

    def run(self, command: str, output: str | None, exit_code: int = 0, thought: str = "") -> None:
        """Nothing is run. Without an output, the command is left waiting."""
        call = self._call("run_terminal_command", thought, command=command)
        if output is not None:
            self.recording.tool_result(call, output, exit_code=exit_code)

    def plan(self, **todos: list[str]) -> None:
        entries = [
            {"content": text, "priority": "medium", "status": status}
            for status, texts in todos.items()
            for text in texts
        ]
        self.recording.log({"sessionUpdate": "plan", "entries": entries})

    def compact(self, summary: str) -> None:
        self.recording.compact(summary)
        self._tokens = 4_000

    def finish(self, reply: str = "", stop_reason: str = "end_turn") -> None:
        self.recording.respond(reply)
        spent, written = 3 * self._tokens, 200 + len(reply)
        cost = (spent + 5 * written) * _DOLLARS_PER_TOKEN
        self.recording.end_turn(stop_reason, input_tokens=spent, output_tokens=written, cost=cost)
